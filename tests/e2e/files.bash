# What the tests of the file gate and of undo share.

# All that undo promises to bring back: names, types, modes, times, links, attributes and bytes.
snapshot() {
	find "${1:-.}" -printf '%p %y %m %U:%G %l ' \( -type p -o -printf %T@ \) -printf '\n' | sort
	tar -c --sort=name --xattrs --acls --sparse --warning=none "${1:-.}" |
		tar -t -vv --xattrs --xattrs-include='*' | grep -E ' link to |^ +[ax]: ' || true
	find "${1:-.}" -type f -print0 | sort -z | xargs -0r sha256sum
}

remember() {
	snapshot "$@" >"$BATS_TEST_TMPDIR/before"
}

as_remembered() {
	snapshot "$@" | diff "$BATS_TEST_TMPDIR/before" -
}

not_as_remembered() {
	! as_remembered "$@" >/dev/null || fail "nothing has changed"
}

# These run a script, which stops at its first error.
outside() {
	bare bash -ec "$1"
}

inside() {
	guarded "${@:1:$#-1}" -- bash -ec "${*: -1}"
}

be_known_to_git() {
	ENVIRONMENT+=(GIT_{AUTHOR,COMMITTER}_{NAME=Tester,EMAIL=tester@example.test})
}

make_repository() {
	rm -f .env
	be_known_to_git
	outside 'git init -q -b main; mkdir -p src; echo one >src/a.c; echo two >src/b.c
		git add .; git commit -qm first'
}

# The folder of the latest run's journal and copies.
store() {
	find "$STATE" -type d -name undo | sort | tail -n 1
}

# start_agent [OPTION]...: a live run, whose agent is a shell that reads its commands from `agent`.
start_agent() {
	local folder

	folder=$(mktemp -d "$BATS_TEST_TMPDIR/agent.XXXXXX")
	mkfifo "$folder"/{in,out}
	exec {TO_AGENT}<>"$folder/in" {FROM_AGENT}<>"$folder/out"
	background guarded "$@" -- bash -c 'exec bash <&8' 8<&"$TO_AGENT" >&"$FROM_AGENT"
	AGENT=$!
	agent :
}

# agent LINE: returns once the live run has done that. What it printed is in $output.
agent() {
	local line

	output=
	echo "$1; echo \"finished \$?\"" >&"$TO_AGENT"
	while read -rt 30 -u "$FROM_AGENT" line && [[ $line != finished* ]]; do
		output+=$line$'\n'
	done
	[[ $line == "finished 0" ]] || fail "the agent's \"$1\" ended with: $line"
}

end_agent() {
	echo exit >&"$TO_AGENT"
	wait "$AGENT"
}

# step_with TEXT: the number of the last run's step whose command holds the text.
step_with() {
	driftgate diff last --steps --json | jq -se --arg text "$1" 'map(select(.command | contains($text)))[0].step'
}

# The bytes that the latest run's journal and copies take on the disk.
kept_bytes() {
	du -sB1 "$(store)" | cut -f1
}
