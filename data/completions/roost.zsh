#compdef roost
# Completion for roost in zsh. `roost complete` answers `words`, `files` or `folders`, then one candidate a line.
_roost() {
    local -a lines candidates
    lines=("${(@f)$(${(Q)~words[1]} complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
    candidates=("${(@)${(@)lines[2,-1]//:/\\:}/$'\t'/:}")
    _describe roost candidates && return
    compset -P '--*='
    case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *) return 1 ;;
    esac
}
if [[ $funcstack[1] == _roost ]]; then _roost "$@"; else compdef _roost roost; fi
