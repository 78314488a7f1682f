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
