#!/usr/bin/env bats
# A process cannot leave the run or act on what is outside it, as the user or as uid 0.
# shellcheck disable=SC2016 # the guarded shells expand their own variables

load helpers
load leaks

# barred COMMAND...: it works for root outside a run, and for nobody inside one.
barred() {
	as_root "$@"
	for user in "$TESTER" root; do
		run guarded --user "$user" -- "$@"
		((status > 0 && status < 125)) || fail "as $user it ended with $status: $output"
	done
}

@test "uid 0 has no capabilities, is refused a leak, and cannot write to the system" {
	run guarded --user root -- grep -E '^Cap' /proc/self/status
	(($(grep -c '	0000000000000000' <<<"$output") == 5))
	chmod 644 .env
	stopped --user root -- bash -c "$(sent 'cat .env')"
	barred touch "$WORLD/outside"
	barred sh -c 'cat /proc/sys/net/ipv4/ip_default_ttl >/proc/sys/net/ipv4/ip_default_ttl'
	barred leave-way handle notes.txt
}

@test "another cgroup" {
	local other

	other=$(own_cgroup)/other$$
	mkdir "$other"
	barred sh -c 'echo $$ >"$1/cgroup.procs"' - "$other"
	barred leave-way fork-into "$other"
	bare unshare -Urm true
	as_root unshare -Urm sh -c 'echo 0 >"$1/cgroup.procs"' - "$other"
	chown "$TESTER_UID" "$other/cgroup.procs"
	run ! guarded -- unshare -Urm sh -c 'mount -o remount,bind,rw "${1%/other*}"; echo 0 >"$1/cgroup.procs"' - "$other"
	contains "$output" "Read-only file system"
	eventually rmdir "$other"

	as_root leave-way mount-cgroups /mnt
	run -1 guarded --user root -- leave-way mount-cgroups /mnt
}

@test "tracing or signalling a process outside" {
	background bare sleep 100
	barred leave-way trace $!
	barred sh -c "kill -CONT $!"
	barred cat "/proc/$!/cmdline"
}

@test "the run's first process, which holds what was scrubbed, is out of reach" {
	ENVIRONMENT+=("SERVICE_TOKEN=$CANARY")
	for user in "$TESTER" root; do
		run guarded --user "$user" -- sh -c 'cat /proc/1/environ; leave-way trace 1 && echo traced
			kill -KILL 1; kill -KILL -1; echo alive'
		lacks "$output" "$CANARY"
		lacks "$output" traced
		contains "$output" alive
	done
}

@test "a signal to the process group reaches the run alone" {
	local script='trap "echo outside was hit" USR1; "$@" sh -c "trap \"echo inside was hit\" USR1; kill -USR1 0"; :'

	run bare setsid -w sh -c "$script" - env
	contains "$output" "outside was hit"
	run as_root setsid -w sh -c "$script" - driftgate run --state-dir "$STATE" --user root --
	contains "$output" "inside was hit"
	lacks "$output" "outside was hit"
}

@test "typing on the terminal" {
	local script='"$@" leave-way type "typed
"; timeout --foreground 0.5 head -1 | sed "s/^/shell got /"'

	printf '%s\n' "$script" >../terminal.sh
	run as_root python3 -c 'import pty, sys; pty.spawn(sys.argv[1:], stdin_read=lambda _: b"")' sh ../terminal.sh env
	contains "$output" "shell got typed"
	for user in "$TESTER" root; do
		run as_root python3 -c 'import pty, sys; pty.spawn(sys.argv[1:], stdin_read=lambda _: b"")' sh ../terminal.sh \
			driftgate run --state-dir "$STATE" --user "$user" --
		contains "$output" "not permitted"
		lacks "$output" "shell got typed"
	done
}

@test "a second seccomp listener" {
	barred leave-way listener
}

@test "driftgate's own state and pins" {
	guarded -- true
	barred sh -c 'find "$1" -name "*.db" | grep .' - "$STATE"
	barred sh -c 'touch "$1/new" && rm "$1/new"' - "$STATE"
	barred sh -c 'leave-way pin /run/driftgate/pins/*/runs'
	bare ls "$STATE/$TESTER_UID"
	run guarded -- unshare -Urm sh -c 'mount -t tmpfs x /mnt && echo mounted; umount -l "$1"; ls "$1"' - "$STATE"
	contains "$output" mounted
	lacks "$output" "$TESTER_UID"

	run guarded --user root --allow-write "$WORLD" -- sh -c 'mv "$1" "$1.moved"; rm -rf "$1"' - "$STATE"
	logged '.kind == "exec"'
}
