# bash completion for driftgate, which itself knows the candidates.

_driftgate() {
	local word=${COMP_WORDS[COMP_CWORD]} before=("${COMP_WORDS[@]:1:COMP_CWORD-1}")

	if [[ " ${before[*]}" == *" --" ]]; then
		mapfile -t COMPREPLY < <(compgen -c -- "$word")
	elif [[ " ${before[*]} " != *" -- "* ]]; then
		mapfile -t COMPREPLY < <("$1" --complete "$word" "${before[@]}" 2>/dev/null | cut -f1)
	fi
}

complete -o default -F _driftgate driftgate
