# Turns a page of the manual from Markdown into scdoc, so that each is written once.
# `page` is the man page's name, such as driftgate-task.5. A table becomes a list.

function escaped(text) {
	gsub(/[\\*_]/, "\\\\&", text)
	return text
}

function inline(text,    parts, count, i, result) {
	while (match(text, /\[[^][]*\]\([^)]*\)/)) {
		result = substr(text, RSTART + 1)
		text = substr(text, 1, RSTART - 1) substr(result, 1, index(result, "](") - 1) \
			substr(text, RSTART + RLENGTH)
	}
	result = ""
	count = split(text, parts, "`")
	for (i = 1; i <= count; i++) {
		if (!in_code)
			gsub(/\*\*/, "", parts[i])
		result = result (in_code && parts[i] != "" ? "*" escaped(parts[i]) "*" : escaped(parts[i]))
		if (i < count)
			in_code = !in_code
	}
	# These would begin a table, a list or a comment.
	return result ~ /^([][|:;#.-]|[0-9]+\.)/ ? "\\" result : result
}

function table_row(    cells, count, i) {
	gsub(/\\\|/, "\001")
	gsub(/^\| *| *\|$/, "")
	count = split($0, cells, / *\| */)
	# An empty first cell continues the row above.
	term = cells[1] == "" ? term : cells[1]
	cells[1] = term
	for (i = 1; i <= count; i++) {
		gsub(/\001/, "|", cells[i])
		if (!in_table)
			headings[i] = cells[i]
		else if (cells[i] != "")
			print (i > 1 ? "\t" : "\n") (i > 1 && count > 2 ? inline(headings[i]) ": " : "") \
				inline(cells[i]) (i > 1 && i < count ? ";" : "")
	}
	in_table = 1
}

NR == 1 {
	name = substr(page, 1, length(page) - 2)
	printf "%s(%s)\n\n# NAME\n\n%s - %s\n", name, substr(page, length(page)), name, substr($0, 3)
	untitled = 1
	next
}
untitled && NF {
	if (!/^#/)
		print "# DESCRIPTION\n"
	untitled = 0
}
/^```/ { literal = !literal; print "```"; next }
literal { gsub(/\\/, "&&"); print; next }
/^\|[-:|]+$/ { next }
/^\|/ { table_row(); next }
{ in_table = 0 }
/^## / { gsub(/`/, ""); print "# " toupper(substr($0, 4)); next }
/^### / { gsub(/`/, ""); print "## " substr($0, 5); next }
/^- / { print "- " inline(substr($0, 3)); next }
{ print inline($0) }
