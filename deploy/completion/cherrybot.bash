# shellcheck shell=bash
# Completion for cherrybot. Commands and flags are read from its --help, so they cannot fall behind.

_cherrybot() {
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices='' choice
  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\).*/\1/p')$'\n--help\n--version'
  elif [[ $previous == --format ]]; then
    choices=$'table\njson\nmarkdown'
  elif [[ $previous == --log-format ]]; then
    choices=$'text\njson'
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^  -[^ ]+' | tr -d ' ' | tr , '\n')
  elif [[ ${COMP_WORDS[1]} == pick && $previous != -C && $previous != --directory ]]; then
    choices=$(git for-each-ref --format='%(refname:short)' 2>/dev/null)
  fi
  # Not compgen -W, which would expand a $(...) in a branch's name.
  COMPREPLY=()
  while IFS= read -r choice; do
    if [[ $choice && $choice == "$word"* ]]; then COMPREPLY+=("$(printf %q "$choice")"); fi
  done <<<"$choices"
}

complete -o default -F _cherrybot cherrybot
