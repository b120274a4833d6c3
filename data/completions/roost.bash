# shellcheck shell=bash
# Completion for roost in bash. `roost complete` answers `words`, `files` or `folders`, then one candidate a line.
_roost() {
    local kind word
    COMPREPLY=()
    {
        read -r kind
        while IFS=$'\t' read -r word _; do COMPREPLY+=("$(printf %q "$word")"); done
    } < <("${COMP_WORDS[0]/#\~/$HOME}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    if [[ $kind != words && ${#COMPREPLY[@]} -eq 0 ]]; then
        if [[ $kind == folders ]]; then compopt -o dirnames; else compopt -o default; fi
    fi
}
complete -F _roost roost
