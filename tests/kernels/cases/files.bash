# The file gate and undo.

listing() {
	find tree -exec stat -c '%n %F %a' {} + | sort
	find tree -type f -exec md5sum {} + | sort
}

case_held_file_calls_agree_and_are_undone() {
	bare sh -c 'mkdir tree && file-calls 1 300' >/dev/null
	cp -a tree /run/start
	bare file-calls 2 400 >/run/native
	rm -rf tree
	mv /run/start tree
	listing >/run/before

	guarded -- file-calls 2 400 >/run/gated
	diff /run/native /run/gated
	driftgate undo last
	listing | diff /run/before -
}

case_a_git_hook_is_protected() {
	bare sh -c 'mkdir -p .git/hooks && echo bare >.git/hooks/pre-commit'
	guarded -- sh -c '! (echo guarded >.git/hooks/pre-commit)'
	grep -q bare .git/hooks/pre-commit
	logged '"deny"'
}
