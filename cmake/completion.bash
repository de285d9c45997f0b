# shellcheck shell=bash
# Completes tusk's commands, options and their choices from what it says to --help.

_tusk() {
  local tusk=$1 word=$2 before=$3 choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$tusk" --help | sed -n 's/^  tusk \([a-z]*\).*/\1/p')
  else
    local help
    help=$("$tusk" "${COMP_WORDS[1]}" --help 2>/dev/null)
    if [[ $word == -* ]]; then
      choices=$(sed -n 's/^  \(-[-A-Za-z]*\).*/\1/p' <<<"$help")
    elif [[ $before =~ ^--[-a-z]+$ ]]; then
      choices=$(sed -n "s/^  $before \([a-z]*|[a-z|]*\).*/\1/p" <<<"$help" | tr '|' ' ')
    elif ((COMP_CWORD == 2)); then
      choices=$(sed -n 's/^Subcommands://p' <<<"$help")
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _tusk tusk
