#!/usr/bin/env bash
# The tmux plugin: reads its options, binds its keys, and leaves the rest to the binary.
set -u

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")

option() {
    local value
    value=$(tmux show-option -gqv "$1")
    printf '%s' "${value:-$2}"
}

find_binary() {
    local chosen candidate
    chosen=$(option @roost-bin '')
    if [ -n "$chosen" ]; then
        chosen=${chosen/#\~\//$HOME/}
        # tmux 3.4 prints $a as \$a.
        command -v "$chosen" || command -v "${chosen//\\\$/\$}"
        return
    fi
    for candidate in roost "$here/../build/roost" "$here/../../bin/roost"; do
        command -v "$candidate" && return
    done
    return 1
}

# Binds a key unless something else has it. Our own bindings carry a note, so loading again replaces them.
bind() {
    local key=$1 note=$2
    shift 2
    [ "$key" != none ] || return 0
    if ! tmux list-keys -T prefix "$key" >/dev/null 2>&1 || tmux list-keys -N -T prefix "$key" 2>/dev/null | grep -q 'roost: '; then
        tmux bind-key -N "roost: $note" -T prefix "$key" "$@"
    else
        tmux set-environment -gh roost_taken_key "$key"
        tmux display-message 'roost: prefix #{roost_taken_key} is taken; set @roost-key or @roost-key-waiting' 2>/dev/null
    fi
}

menu_key=$(option @roost-key G)
waiting_key=$(option @roost-key-waiting A)

# Paths reach commands only as variables: tmux fills in $name after it has parsed the line, and #{q:name} quotes.
tmux set-environment -gh roost_plugin "$here"

if ! binary=$(find_binary); then
    if [ -x "$here/../scripts/build" ] && [ -z "$(option @roost-bin '')" ]; then
        # shellcheck disable=SC2016
        offer=(confirm-before -p 'roost is not built yet. Build it now? (y/n)'
            'display-popup -E -w 80% -h 70% -T " Building roost " "$roost_plugin/build-and-load" --')
        advice="press prefix $menu_key to build it"
    else
        advice='put it on PATH, or correct @roost-bin'
        offer=(display-message "roost: its program was not found; $advice")
    fi
    bind "$menu_key" 'build roost' "${offer[@]}"
    bind "$waiting_key" 'build roost' "${offer[@]}"
    tmux set-environment -gh roost_status "roost: $advice"
    tmux display-message "roost: its program was not found; $advice" 2>/dev/null
    exit 0
fi
tmux set-environment -gh roost_bin "$binary"

# A menu expands its commands once as it opens, so ## keeps a format for the command itself.
viewer='#{client_name} #{pane_id}'
key() { printf 'run-shell -b "##{q:roost_bin} key %s %s"' "$1" "$viewer"; }
popup() { printf 'display-popup -E -d "##{pane_current_path}" -e "SHELL=#{q:default-shell}" %s "%s" %s' "$1" "\$roost_bin" "$2"; }
removal() { popup "-w 85% -h 70% -T ' roost $1 '" "key $1"; }

# tmux passes in silence over a menu that does not fit.
bind "$menu_key" 'the menu' \
    if-shell -F '#{e|<:#{client_height},15}' 'display-message "roost: the menu needs a terminal of 15 rows"' '\;' \
    display-menu -T '#[align=centre] roost ' -x C -y C \
    'New agent' n "$(popup "-w 80% -h 10 -T ' roost '" 'key new "#{client_name}" "#{pane_id}"')" \
    'Dashboard' d "$(popup '-B -w 100% -h 100%' 'dashboard --popup --client "#{client_name}"')" \
    '' \
    'Next waiting agent' w "$(key waiting)" \
    'Last agent' l "$(key last)" \
    '' \
    'Park this agent' p "$(key park)" \
    'Park all idle' P "$(key park-idle)" \
    'Kill this agent' k "confirm-before -p 'Kill this agent? Its files and branch stay. (y/n)' '$(key kill)'" \
    '' \
    'Sweep landed work' s "$(removal sweep)" \
    'Clear finished agents' c "$(removal clear)" \
    'Undo the last removal' u "$(removal undo)"
bind "$waiting_key" 'go to the agent that has waited longest' run-shell -b "#{q:roost_bin} key waiting $viewer"

tmux run-shell -b '#{q:roost_bin} key loaded'
