#!/usr/bin/env bats
# A repository is sound after any undo, and the user's commits stay.
# shellcheck disable=SC2016 # scripts are expanded by the shell that runs them

load helpers
load files

RUN_COMMITS='echo run >>src/a.c; echo new >new; git add -A; git commit -qm run'

setup() {
	scene_up
	make_repository
}

is_sound() {
	run -0 bare git fsck --no-dangling
	[[ ! $output ]]
}

subjects() {
	bare git log --format=%s "$@" | paste -sd' '
}

@test "a commit is taken back although the user has run git status" {
	inside "$RUN_COMMITS"
	outside 'touch -d tomorrow src/b.c; git status'
	driftgate undo last
	is_sound
	[[ $(subjects) == first && ! $(bare git status --porcelain) ]]
}

@test "so is what the run only staged, but not once the user has staged work of their own" {
	inside 'echo run >>src/a.c; git add -A'
	outside 'touch -d tomorrow src/b.c; git status'
	driftgate undo last
	[[ ! $(bare git status --porcelain) ]]

	inside "$RUN_COMMITS"
	outside 'echo own >own; git add own; rm own'
	run -1 driftgate undo last
	is_sound
	[[ $(bare git show :own) == own ]]
}

@test "the user's commit stays on its branch, after the run or during it, and with --force too" {
	local force

	inside "$RUN_COMMITS"
	outside 'echo own >own; git add own; git commit -qm own'
	for force in "" --force; do
		run -1 driftgate undo last $force
		contains "$output" "conflict: .git is left as it is"
		is_sound
		[[ $(subjects) == "own run first" && $(<src/a.c) == one && -e own ]]
	done

	outside 'git reset -q --hard'
	start_agent
	agent 'git commit -q --allow-empty -m before'
	outside 'git commit -q --allow-empty -m between'
	agent 'git commit -q --allow-empty -m after'
	end_agent
	run -1 driftgate undo last
	is_sound
	contains "$(subjects)" between
}

@test "objects stay for a branch, tag or stash that the run never knew" {
	local keep

	for keep in 'branch mine' 'tag mine' 'update-ref refs/stash HEAD' 'worktree add -q --detach ../tree'; do
		inside "$RUN_COMMITS; git commit -q --allow-empty -m '$keep'"
		outside "git $keep"
		driftgate undo last
		is_sound
		[[ $(subjects) == first ]]
		contains "$(subjects --all)" "$keep"
	done
}

@test "no ref goes back to a commit that has been pruned since" {
	outside 'git checkout -qb topic; echo x >x; git add x; git commit -qm topic; git checkout -q main
		git reflog expire --expire=now --all'
	inside 'git branch -D topic'
	outside 'git prune --expire=now'
	run -1 driftgate undo last
	contains "$output" pruned
	is_sound
}

@test "a repository that the run made stays whole once the user has used it" {
	inside 'git init -q -b main inner; cd inner; echo run >file; git add .; git commit -qm run'
	outside 'cd inner; git branch mine'
	run -1 driftgate undo last --force
	cd inner
	is_sound
	[[ $(subjects mine) == run ]]
}

@test "a path in a git folder takes all that belongs with it" {
	local path

	inside "$RUN_COMMITS"
	for path in .git/objects .git/refs .git/index; do
		driftgate undo last $path
		is_sound
		[[ $(subjects) == first && -e new ]]
		driftgate undo last --redo
		is_sound
		[[ $(subjects) == "run first" ]]
	done
}

@test "diff sums a git folder up in a line, unless it is asked" {
	local before after

	outside 'git branch old; git pack-refs --all'
	before=$(bare git rev-parse --short=7 HEAD)
	inside "$RUN_COMMITS; git branch -D old; git checkout -qb topic; git config user.name Run"
	after=$(bare git rev-parse --short=7 HEAD)

	run -0 --separate-stderr driftgate diff last --brief
	contains "$output" "modified   .git/  (HEAD main -> topic, main $before -> $after, old deleted at $before, topic created at $after;"
	contains "$output" "modified   .git/config"
	lacks "$output" objects
	driftgate diff last --json | jq -se 'map(select(.type == "repository").refs[].name) | length == 4'
	contains "$(driftgate diff last --brief --git)" "created    .git/objects/"
	contains "$(driftgate diff last .git/HEAD)" "+ref: refs/heads/topic"
}

@test "a run's commit is not half undone once the user has packed its ref" {
	outside 'git pack-refs --all'
	inside "$RUN_COMMITS"
	outside 'git pack-refs --all'
	run -1 driftgate undo last
	contains "$output" "conflict: .git is left as it is"
	is_sound
	[[ ! $(bare git diff --cached) ]]
}

@test "a commit stays in a nested repository while the outer one names it" {
	outside 'git init -q inner; git -C inner commit -q --allow-empty -m first'
	inside 'git -C inner commit -q --allow-empty -m run'
	outside 'git add inner 2>/dev/null; git commit -qm own'
	driftgate undo last
	bare git -C inner cat-file -e "$(bare git rev-parse HEAD:inner)"
}

@test "looking around with git does not keep a reset from being undone, or an undo from being redone" {
	local look

	for look in 'git status' 'git reset -q' 'git checkout -qb rescue; git checkout -q main'; do
		inside "$RUN_COMMITS; git reset -q --hard HEAD~"
		outside "touch -d tomorrow src/b.c; $look"
		driftgate undo last --before "$(step_with reset)"
		[[ $(subjects) == "run first" && ! $(bare git status --porcelain) ]]
		outside 'touch -d "2 days" src/b.c; git status'
		driftgate undo last
		driftgate undo last --redo
		driftgate undo last --redo
		is_sound
		[[ $(subjects) == first && ! $(bare git status --porcelain) ]]
	done
}

@test "the index stays with a commit that the user has made or checked out" {
	inside 'echo run >>src/a.c; git add -A'
	outside 'echo own >own; git add own; git commit -qm own'
	run -1 driftgate undo last
	[[ ! $(bare git diff --cached) ]]

	outside 'git reset -q --hard'
	inside "$RUN_COMMITS"
	outside 'git checkout -qb mine'
	run -1 driftgate undo last
	[[ ! $(bare git diff --cached) ]]
}

@test "a deleted git folder comes back with the commit that the user made during the run" {
	start_agent
	agent 'echo run >>src/b.c'
	outside 'echo own >>src/a.c; git commit -qm own src/a.c'
	agent 'rm -rf .git'
	driftgate undo last
	is_sound
	[[ $(subjects) == "own first" ]]

	agent "$RUN_COMMITS"
	outside 'git commit -q --allow-empty -m later'
	agent 'rm -rf .git/'
	end_agent
	run -1 driftgate undo last
	contains "$output" "\`--before $(step_with .git/)\` brings it back"
	driftgate undo last --before "$(step_with .git/)"
	is_sound
	[[ $(subjects) == "later run own first" ]]
}

@test "a worktree that the run made stays one once the user has committed in it" {
	inside 'git worktree add -q --detach tree'
	outside 'git -C tree commit -q --allow-empty -m own'
	run -1 driftgate undo last
	outside 'git worktree prune'
	contains "$(subjects --all)" own
}

@test "objects stay that the redo of another run needs" {
	inside --name one 'git checkout -qb one; echo same >same; git add same; git commit -qm one; git checkout -q main'
	driftgate undo one
	inside --name two 'echo same | git hash-object -w --stdin'
	driftgate undo one --redo
	driftgate undo two
	is_sound
}
