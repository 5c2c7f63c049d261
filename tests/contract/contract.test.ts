// The contract test. $TRAFFIC_DIRECTORY has the traffic that the C++ tests have recorded.
import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { type Exchange, listExchangeErrors, listWebhookErrors, type Webhook } from "./traffic.ts";

const entries: (Exchange | Webhook)[] = globSync(`${process.env.TRAFFIC_DIRECTORY}/*.jsonl`).flatMap((file) =>
  readFileSync(file, "utf8")
    .split("\n")
    .filter((line) => line !== "")
    .map((line) => JSON.parse(line)),
);

/** What GitHub sends although its description does not allow it. The fake server does the same. */
const descriptionErrata = [
  /\/head\/repo must be object$/, // It is null once the fork is deleted.
  /\/actor must be object$/, // It is null once the account is deleted.
  /\/check_runs\/conclusion must be /, // GitHub sets `stale` after 14 days.
  /\/author\/email must match format/, // An App's address contains `[bot]`.
  /^webhook .*\/(has_pull_requests|stack) is not declared$/, // Only the newer REST description has them.
  /^webhook pull-request-(de)?milestoned: \/installation is not declared$/, // Every delivery to an App has it.
];

function assertNoErrors<Entry>(selected: Entry[], listErrors: (entry: Entry) => string[]): void {
  assert.ok(selected.length > 0, "no traffic was recorded");
  const errors = [...new Set(selected.flatMap(listErrors))].toSorted();
  assert.equal(errors.filter((error) => !descriptionErrata.some((erratum) => erratum.test(error))).join("\n"), "");
}

test("REST requests and responses match GitHub's description", (context) => {
  const exchanges = entries.filter((entry) => "method" in entry);
  context.diagnostic(`${exchanges.length} exchanges`);
  assertNoErrors(exchanges, listExchangeErrors);
});

test("webhooks match GitHub's description", (context) => {
  const webhooks = entries.filter((entry) => "event" in entry);
  context.diagnostic(`${webhooks.length} webhooks`);
  assertNoErrors(webhooks, listWebhookErrors);
});

test("each kind of mismatch is detected", () => {
  const valid: Exchange = { method: "GET", target: "/repos/a/b/pulls?per_page=9", isFromService: true, body: "" };
  assert.deepEqual(listExchangeErrors(valid), []);
  const rows: [Partial<Exchange>, RegExp][] = [
    [{ target: "/repos/a/b/pullz" }, /is not an endpoint/],
    [{ target: "/repos/a/b/pulls?since=1" }, /\?since is not declared/],
    [{ target: "/repos/a/b/pulls?state=merged" }, /allowed values/],
    [{ method: "POST", body: '{"head": "a"}' }, /required property 'base'/],
    [{ response: { status: 201, body: "[]" } }, /201 is not declared/],
    [{ response: { status: 200, body: '[{"number": "1"}]' } }, /number must be integer/],
    [{ response: { status: 200, body: '[{"merged": true}]' } }, /merged is not declared/],
  ];
  for (const [change, expected] of rows) assert.match(listExchangeErrors({ ...valid, ...change }).join(), expected);
  assert.match(listWebhookErrors({ event: "push", body: '{"forced": 1}' }).join(), /forced must be boolean/);
});
