#compdef driftgate
# driftgate itself knows the candidates.

local dashes=${words[(i)--]}
local -a found

if ((dashes < CURRENT)); then
	shift $dashes words
	((CURRENT -= dashes))
	_normal
	return
fi
found=(${(f)"$($words[1] --complete "$PREFIX" "${(@Q)words[2,CURRENT-1]}" 2>/dev/null)"})
found=(${${found//:/\\:}/$'\t'/:})
_describe driftgate found || _files
