# fish completion for driftgate, which itself knows the candidates.

function __driftgate_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)

    if set -l dashes (contains -i -- -- $words)
        set -e words[1..$dashes]
        set -l line (string escape -- $words) "$word"
        complete -C "$line"
    else
        $words[1] --complete "$word" $words[2..] 2>/dev/null | string match -e ''
        or __fish_complete_path "$word"
    end
end

complete -c driftgate -f -a '(__driftgate_complete)'
