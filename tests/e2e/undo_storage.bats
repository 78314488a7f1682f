#!/usr/bin/env bats
# Copies outlast full disks, power cuts and pruning, and a damaged one is never used.
# shellcheck disable=SC2016 # scripts are expanded by the shell that runs them

load helpers
load files

teardown() {
	cd /
	stop_started "$WORLD/scene.started"
	in_client umount -q --lazy "$WORLD/disk" || true
	STATE=$WORLD/state scene_down
}

mount_disk() {
	in_client mount --mkdir -o loop "$WORLD/disk.img" "$WORLD/disk"
	cd "/proc/$CLIENT/root$WORLD/disk/project" 2>/dev/null || true
	PWD=$WORLD/disk/project
}

# own_disk MKFS SIZE: the workspace and the state folder lie on a file system of their own.
own_disk() {
	rm -f "$WORLD/disk.img"
	truncate -s "$2" "$WORLD/disk.img"
	$1 -q "$WORLD/disk.img"
	mount_disk
	in_client install -d -o "$TESTER_UID" -g "$TESTER_UID" "$WORLD/disk/project"
	STATE=$WORLD/disk/state
}

unmount_disk() {
	cd /
	eventually in_client umount -q "$WORLD/disk"
}

# Shuts the file system down without a flush of its log, and mounts it again.
cut_power() {
	in_client /usr/bin/python3 -c 'import fcntl, os, struct, sys
fcntl.ioctl(os.open(sys.argv[1], os.O_RDONLY), 0x8004587d, struct.pack("I", 2))' "$WORLD/disk"
	stop_started "$WORLD/scene.started"
	unmount_disk
	mount_disk
}

sums() {
	outside 'find . -type f | sort | xargs -r sha256sum'
}

@test "a deletion is restored on a disk with no room, and can be redone and undone there" {
	local before

	own_disk "mkfs.ext4 -m0" 64M
	outside 'head -c 35M /dev/urandom >large; echo small >small'
	before=$(sums)
	inside 'rm large small'
	run ! in_client sh -c "cat /dev/zero >'$WORLD/disk/filler'"

	driftgate undo last
	[[ $(sums) == "$before" ]]
	driftgate undo last --redo
	[[ ! $(sums) ]]
	driftgate undo last
	[[ $(sums) == "$before" && $(bare stat -c %h large) == 1 ]]
}

@test "so are folders, though the run itself has filled the disk and gone on trying" {
	local before

	own_disk "mkfs.ext4 -m0 -b4096" 64M
	outside 'for i in $(seq 30); do mkdir -p tree/$i; echo $i >tree/$i/file; done
		head -c 35M /dev/urandom >large'
	before=$(sums)
	run -0 inside 'touch -d yesterday large; rm -r tree large; exec 4>junk; cat /dev/zero >&4 || :
		mkdir more || :; cat /dev/zero >&4 || :; echo run >/tmp/file; sync /tmp/file'
	driftgate undo last
	[[ $(sums) == "$before" ]]
	run -0 driftgate undo last
	contains "$output" "nothing left to undo"
}

@test "a file for which there is no room is not replaced in part" {
	local before

	own_disk "mkfs.ext4 -m0" 64M
	STATE=$WORLD/state
	outside 'head -c 35M /dev/urandom >large; head -c 10M /dev/urandom >linked; ln linked twin'
	inside 'echo run >large; echo run >linked'
	in_client sh -c "sync -f '$WORLD/disk'; fallocate -l 48M '$WORLD/disk/filler'"
	before=$(sums)

	run -1 driftgate undo last
	contains "$output" "conflict: large is left as it is: No space left"
	contains "$output" "conflict: linked is left as it is: No space left"
	[[ $(sums) == "$before" ]]
	in_client rm "$WORLD/disk/filler"
	driftgate undo last
	[[ $(bare stat -c %s large twin) == $'36700160\n10485760' ]]
}

@test "an edit that the run has synced can be undone after a power cut" {
	local disk before

	for disk in "mkfs.ext4 64M" "mkfs.xfs 320M"; do
		own_disk "${disk% *}" "${disk#* }"
		outside 'echo older | tee small synced-open unsynced gone; head -c 1M /dev/urandom >large; sync -f .'
		before=$(sums)
		start_agent
		agent 'echo run | tee small large unsynced made; rm gone; sync small large made .'
		agent 'echo run | dd of=synced-open oflag=dsync status=none'
		cut_power
		[[ $(bare cat small large synced-open) == $'run\nrun\nrun' ]]

		in_client sh -c "rm '$STATE'/*/runs/*/record.db*"
		driftgate undo last
		[[ $(sums) == "$before" ]]
		unmount_disk
	done
}

# Above, the synchronous open would bring the copies to the disk even if fsync did not.
@test "so it can when fsync is the last call before the power cut" {
	own_disk mkfs.ext4 64M
	outside 'echo older >small; sync -f .'
	start_agent
	agent 'echo run >small; sync small'
	cut_power
	[[ $(bare cat small) == run ]]

	driftgate undo last
	[[ $(bare cat small) == older ]]
}

@test "a deleted file that another program still writes to comes back as it was" {
	user_file log older
	head -c 1M /dev/urandom | bare tee large >/dev/null
	outside 'mkfifo ../go'
	remember
	background bare /usr/bin/python3 -c 'files = [open(name, "r+") for name in ("log", "large")]
open("../ready", "w"); open("../go").read()
for file in files: file.truncate(0)'
	eventually test -e ../ready
	inside 'rm log large'
	outside ': >../go'
	wait $!
	driftgate undo last
	as_remembered
}

@test "one that is reached through a reader's descriptor is said to have changed" {
	exec 4<notes.txt
	inside 'rm notes.txt' 4<&-
	: >/proc/$BASHPID/fd/4
	exec 4<&-
	run -1 driftgate undo last
	contains "$output" "has changed since it was kept"
	[[ ! -e notes.txt ]]
}

@test "with a damaged copy nothing is touched, until that is forced" {
	local damage copy

	head -c 1M /dev/urandom | bare tee large >/dev/null
	inside 'echo run | tee large notes.txt made'
	copy=$(find "$(store)" -type f -size 1024k)
	cp -p "$copy" "$BATS_TEST_TMPDIR/copy"
	remember
	for damage in 'truncate -s 0' 'shred -xn1 -s 1' 'truncate -s +1' rm; do
		$damage "$copy"
		[[ ! -e $copy ]] || touch -r "$BATS_TEST_TMPDIR/copy" "$copy"
		run -1 driftgate undo last
		contains "$output" "conflict: large is left as it is: its copy is damaged or missing"
		as_remembered
		cp -p "$BATS_TEST_TMPDIR/copy" "$copy"
	done

	rm "$copy"
	run -1 driftgate undo last --force
	[[ $(cat large notes.txt) == $'run\nordinary notes' && ! -e made ]]
}

@test "a journal that is cut or changed anywhere is refused" {
	local journal size offset

	inside 'echo run >notes.txt; mkdir made; mv .env made'
	journal=$(store)/journal
	size=$(stat -c %s "$journal")
	cp -p "$journal" "$BATS_TEST_TMPDIR"
	remember
	for offset in $(seq 32 23 $((size - 1))) $((size - 1)); do
		truncate -s "$offset" "$journal"
		run -2 driftgate undo last
		cp "$BATS_TEST_TMPDIR/journal" "$journal"
		dd if="$journal" bs=1 skip="$offset" count=1 status=none | tr '\000-\377' '\001-\377\000' |
			dd of="$journal" bs=1 seek="$offset" conv=notrunc status=none
		run -2 driftgate undo last
		contains "$output" "cut short or damaged"
		cp "$BATS_TEST_TMPDIR/journal" "$journal"
	done
	as_remembered
}

@test "the holes of a sparse file are never read or filled" {
	local sparse='for name in edited deleted linked; do echo start >$name; truncate -s 1T $name
		echo end >>$name; done; ln linked twin'

	outside "$sparse"
	inside 'echo RUN 1<>edited; echo RUN 1<>linked; rm deleted; truncate -s 1T made; sh -c "echo x >>made"'
	bare strace -fo ../calls -e trace=read,pread64,sendfile sh -c \
		'driftgate diff --state-dir "$1" last && driftgate undo --state-dir "$1" last' - "$STATE"
	(($(wc -l <../calls) < 1000))
	[[ $(head -qn1 edited deleted twin; tail -qc4 edited deleted twin) == $'start\nstart\nstart\nend\nend\nend' ]]
	(($(du -sk . | cut -f1) < 1000)) && [[ ! -e made ]]
}

# The header has the size of the copies, in mebibytes.
claim_21_gibibytes() {
	printf '\x00\x54' | dd of="$(store)/journal" bs=1 seek=20 conv=notrunc status=none
}

@test "recent copies are never pruned for size, and older ones not in silence" {
	user_file one one
	user_file two two
	inside --name older 'rm one'
	claim_21_gibibytes
	touch -d '8 days ago' "$(store)/journal"
	run -0 inside --name recent 'rm two'
	contains "$output" "those of 1 run older than 7 days were removed"
	claim_21_gibibytes
	touch -d '6 days ago' "$(store)/journal"
	inside 'touch new'

	run -2 driftgate undo older
	contains "$output" pruned
	driftgate undo recent
	[[ $(<two) == two ]]
}

@test "when space is short, versions between steps go first, and the user is told" {
	head -c 900K /dev/urandom | bare tee older >/dev/null
	remember
	run -0 inside --keep-quota 2M 'for i in $(seq 30); do sh -c "yes $i | head -c 100K >work"; done
		sh -c "echo run >older"; sh -c ": last; rm work"'
	contains "$output" "versions between steps are dropped"
	(($(kept_bytes) < 2300000))

	driftgate diff last --steps --json | jq -se '.[0].reachable and (.[4].reachable | not) and .[-1].reachable'
	run -1 driftgate undo last --before 5
	contains "$output" "not kept, for lack of space"
	[[ $(<older) == run ]]
	driftgate undo last --before "$(step_with 'yes 30')"
	[[ $(head -n1 work) == 29 ]]
	driftgate undo last
	as_remembered
}

@test "versions between steps leave the run its disk" {
	own_disk "mkfs.ext4 -m0" 64M
	run -0 inside 'for i in $(seq 20); do sh -ec "rm -f work; head -c 10M /dev/zero >work"; done'
	contains "$output" "versions between steps are dropped"
}
