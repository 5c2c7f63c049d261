// Keeps the page current, filters as one types, and adds the keys. Every page works without it.
'use strict';

const refreshEveryMs = 5000;
const filter = document.querySelector('input[name=q]');
const statusLine = document.getElementById('status');
const live = () => document.getElementById('live');
const controls = () => [...live().querySelectorAll('a, summary, [tabindex]')];
const identity = (control) =>
  `${control.tagName} ${control.getAttribute('href') ?? control.closest('details')?.dataset.key}`;

let shown = live().innerHTML;
let latestRequest = 0;

// Puts `fresh` in place, and keeps what was unfolded, scrolled and focused.
function show(fresh) {
  if (fresh.innerHTML === shown) return;
  shown = fresh.innerHTML;
  const unfolded = new Set([...live().querySelectorAll('details[open]')].map((it) => it.dataset.key));
  const scrolled = live().querySelector('.scrolls')?.scrollLeft;
  const focused = live().contains(document.activeElement) && identity(document.activeElement);
  for (const details of fresh.querySelectorAll('details')) details.open = unfolded.has(details.dataset.key);
  live().replaceWith(fresh);
  live().querySelector('.scrolls')?.scrollTo(scrolled, 0);
  controls().find((it) => identity(it) === focused)?.focus({preventScroll: true});
}

async function refresh() {
  const request = ++latestRequest;
  try {
    const reply = await fetch(location.origin + location.pathname + location.search);
    const fresh = new DOMParser().parseFromString(await reply.text(), 'text/html').getElementById('live');
    if (request !== latestRequest) return;
    if (!fresh) throw new Error(`status ${reply.status}`);
    show(fresh);
    statusLine.textContent = '';
  } catch {
    statusLine.textContent = 'Out of date: trying again';
  }
}

async function keepCurrent() {
  if (!document.hidden && getSelection().isCollapsed) await refresh();
  setTimeout(keepCurrent, refreshEveryMs);
}
setTimeout(keepCurrent, refreshEveryMs);

let typing;
function applyFilter() {
  const query = new URLSearchParams([...new FormData(filter.form)].filter(([, value]) => value)).toString();
  history.replaceState(null, '', location.pathname + (query && `?${query}`));
  clearTimeout(typing);
  typing = setTimeout(refresh, 150);
}
filter.addEventListener('input', applyFilter);

function move(step) {
  const rows = [...live().querySelectorAll('[data-row]')];
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = rows.filter((row) => document.activeElement.compareDocumentPosition(row) & side);
  ahead.at(step > 0 ? 0 : -1)?.focus();
}

document.addEventListener('keydown', (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const inFilter = event.target === filter;
  if (event.key === 'Escape') {
    filter.value = '';
    filter.blur();
    applyFilter();
  } else if (event.key === (inFilter ? 'ArrowDown' : 'j')) {
    move(1);
  } else if (!inFilter && event.key === 'k') {
    move(-1);
  } else if (!inFilter && event.key === '/') {
    filter.focus();
  } else {
    return;
  }
  event.preventDefault();
});
