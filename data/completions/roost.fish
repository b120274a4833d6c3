# Completion for roost in fish. `roost complete` answers `words`, `files` or `folders`, then one candidate a line.
function __roost_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -e words[1]
    set -l lines (command roost complete -- $words "$current" 2>/dev/null)
    switch "$lines[1]"
        case files
            __fish_complete_path "$current"
        case folders
            __fish_complete_directories "$current"
    end
    string join \n -- $lines[2..]
end
complete -c roost -f -a '(__roost_complete)'
