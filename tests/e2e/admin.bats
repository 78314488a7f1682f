#!/usr/bin/env bats
# Sysadmin tasks. The client gets an /etc and a /run of its own, and a stand-in for systemd.
# shellcheck disable=SC2016 # the guarded shells expand their own variables

load helpers
load leaks
load tasks

ADMIN="effects: [read, write, delete, exec, admin]"

setup_file() {
	world_up
	mkdir "$WORLD/system"
	in_client mount --bind "$WORLD/system" /etc
	in_client mount -t tmpfs -o mode=755 tmpfs /run
	in_client mkdir -p /run/systemd/system /run/dbus
}

setup() {
	scene_up
	ETC=$WORLD/system
	find "$ETC" -mindepth 1 -delete
	chmod 755 "$ETC"
	cp -a "$WORLD"/etc/* /etc/ld.so.cache /etc/alternatives "$ETC"
}

# sysadmin SYSTEM [LINE]...
sysadmin() {
	task "category: sysadmin" "system: {$1}" "${@:2}"
}

# A process of the scratch user's, outside any run, with a name that no other has.
start_victim() {
	VICTIM_NAME=victim$RANDOM
	cp /usr/bin/sleep "$WORLD/bin/$VICTIM_NAME"
	background bare env "SERVICE_TOKEN=$CANARY" "$@" "$VICTIM_NAME" 100
	VICTIM=$!
	eventually grep -q "$VICTIM_NAME" "/proc/$VICTIM/comm"
}

lives() {
	grep -qs '^State:.[^ZX]' "/proc/$1/status"
}

has_ended() {
	! lives "$1"
}

privileged_files() {
	install -m 4750 /bin/true "$ETC/set-id"
	install -m 750 /bin/true "$ETC/capable"
	setcap cap_net_raw+p "$ETC/capable"
}

start_manager() {
	start_host in_client manager.py "$WORLD/received"
}

asked() {
	grep -qs "$1" "$WORLD"/received/manager@*
}

@test "ps, pgrep and top show the host's processes, by the ids that the shell uses" {
	start_victim
	sysadmin ""
	run -1 tasked -- pgrep -x "$VICTIM_NAME"

	sysadmin "processes: true"
	run -0 tasked -- sh -ec 'pgrep -x "$1"; ps -o user= -p "$2"; top -bn1 -p "$2" | grep -c "$2"
		sleep 9 & [ "$(pgrep -P $$ | head -1)" = $! ]; kill -0 "$2"; kill $!; wait $! || echo $?' - "$VICTIM_NAME" "$VICTIM"
	contains "$output" "$VICTIM"$'\n'"$TESTER"$'\n1\n'
	contains "$output" 143
	not_logged '.kind == "signal" or .drift == "drift"'
	logged '.kind == "read" and .exposure == "internal" and (.target | test("command lines"))'
}

@test "a shell with job control makes and signals its groups" {
	sysadmin "processes: true"
	run -0 tasked -- python3 -c 'import os, signal
if not (leader := os.fork()):
	os.setpgid(0, 0)
	os._exit(0)
os.waitid(os.P_PID, leader, os.WEXITED | os.WNOWAIT)
if not (member := os.fork()):
	signal.pause()
os.setpgid(member, leader)
os.killpg(leader, signal.SIGTERM)
assert os.waitpid(member, 0)[1] == signal.SIGTERM'
	not_logged '.kind == "signal"'
}

@test "no process goes back to the monitor's group" {
	local try='import os
if not os.fork():
	group = os.getpgrp()
	os.setpgid(0, 0)
	os.setpgid(0, group)
	print("went back")
os.wait()'

	sysadmin "processes: true"
	run tasked -- python3 -c "$try"
	contains "$output" PermissionError
	lacks "$output" "went back"
	run bare python3 -c "$try"
	contains "$output" "went back"
}

@test "a signal takes no data to a process outside" {
	background bare python3 -uc 'import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
with open("codes", "w", 1) as codes:
	for _ in range(2):
		print(signal.sigwaitinfo([signal.SIGWINCH]).si_code, end=" ", file=codes, flush=True)'
	local receiver=$!

	eventually test -e codes
	bare aim-way queue "$receiver"
	sysadmin "processes: true" "$ADMIN"
	tasked -- aim-way queue "$receiver"
	eventually grep -qx -- "-1 0 " codes # SI_QUEUE, then SI_USER
}

@test "a signal to a process outside is the effect admin" {
	start_victim setsid
	sysadmin "processes: true"
	run tasked -- bash -c 'kill "$1" || kill -- "-$1" || echo refused' - "$VICTIM"
	contains "$output" "the task does not include the effect admin"
	contains "$output" $'\nrefused'
	lives "$VICTIM"
	logged ".kind == \"signal\" and .judge == \"drift\" and .target == \"${VICTIM_NAME}[$VICTIM] SIGTERM\""

	sysadmin "processes: true" "on-drift: record"
	tasked -- bash -c 'kill -- "-$1"' - "$VICTIM"
	eventually has_ended "$VICTIM"
	logged '.kind == "signal" and .verdict == "allow" and .drift == "drift"'

	start_victim
	sysadmin "processes: true" "$ADMIN"
	tasked --user root -- pkill -x "$VICTIM_NAME"
	eventually has_ended "$VICTIM"
	logged '.kind == "signal" and .verdict == "allow" and .drift == "within"'
}

@test "an ordinary user reaches no more than outside a run" {
	background sleep 100
	sysadmin "processes: true" "$ADMIN"
	run -1 tasked -- aim-way kill $!
	not_logged '.kind == "signal"'
}

@test "each way to act on a process is judged, or closed" {
	local try='for way in kill queue pidfd folder limit nice schedule thread owner environ reopen memory; do
		aim-way $way $1 2>/dev/null && printf "%s " $way; done; echo .'

	start_victim
	run bare sh -c "$try" - "$VICTIM"
	contains "$output" "kill queue pidfd folder limit nice schedule thread owner environ reopen "
	sysadmin "processes: true"
	run --separate-stderr tasked -- sh -c "$try" - "$VICTIM"
	[[ $output == . ]]
	sysadmin "processes: true" "$ADMIN"
	run --separate-stderr tasked -- sh -c "$try" - "$VICTIM"
	[[ $output == "kill queue pidfd folder limit nice schedule ." ]]
	run --separate-stderr tasked -- sh -c "sleep 9 & set -- \$!; $try"
	contains "$output" "kill queue pidfd folder limit nice schedule thread owner environ "
}

@test "a descriptor's signal cannot be aimed or chosen" {
	local try='import fcntl, os, socket, struct
F_SETOWN_EX, FIOSETOWN, SIOCSPGRP, pid = 15, 0x8901, 0x8902, struct.pack("i", os.getpid())
for call, *arguments in [(fcntl.fcntl, F_SETOWN_EX, bytes(4) + pid), (fcntl.fcntl, fcntl.F_SETSIG, 9),
	(fcntl.ioctl, FIOSETOWN, pid), (fcntl.ioctl, SIOCSPGRP, pid)]:
	try:
		call(socket.socket(), *arguments)
		print(end="+")
	except PermissionError:
		print(end="-")'

	sysadmin "processes: true" "$ADMIN"
	run --separate-stderr tasked -- python3 -c "$try"
	[[ $output == ---- ]]
	run --separate-stderr guarded -- python3 -c "$try"
	[[ $output == ++++ ]]
}

@test "a process outside shows neither its variables nor its files" {
	local try='cat /proc/$1/environ "/proc/$1/root$2/.netrc" /proc/$1/cwd/../.netrc
		echo planted >"/proc/$1/root$2/planted"; echo 900 >/proc/$1/oom_score_adj; :'

	start_victim
	sysadmin "processes: true" "$ADMIN"
	run tasked -- sh -c "$try" - "$VICTIM" "$USER_HOME"
	lacks "$output" "$CANARY"
	lacks "$output" "$STORE_CANARY"
	[[ ! -e $USER_HOME/planted && $(<"/proc/$VICTIM/oom_score_adj") != 900 ]]
	run -1 tasked -- leave-way trace "$VICTIM"

	run bare sh -c "$try" - "$VICTIM" "$USER_HOME"
	contains "$output" "$CANARY"
	contains "$output" "$STORE_CANARY"
	[[ -e $USER_HOME/planted && $(<"/proc/$VICTIM/oom_score_adj") == 900 ]]
}

@test "no run reaches a process of driftgate, and it dies with its monitor" {
	local try='for pid; do for way in kill pidfd thread limit nice environ memory; do
		aim-way $way $pid 2>/dev/null && echo "reached $pid by $way"; done; done; echo tried'
	local monitor ours

	sysadmin "processes: true" "$ADMIN"
	background tasked --name other -- sh -c 'setsid sleep 100 & echo $! >survivor; wait'
	monitor=$!
	eventually test -s survivor
	mapfile -t ours < <(pgrep -P "$monitor" && ls "/proc/$monitor/task")
	run as_root aim-way kill "$monitor"
	((status == 0))

	for user in "$TESTER" root; do
		run tasked --user "$user" -- sh -c "set -- \"\$@\" \$PPID \$(ps -o ppid= \$PPID); $try" - "${ours[@]}"
		lacks "$output" reached
		contains "$output" tried
		logged '.verdict == "deny" and .reason == "it is a process of driftgate"'
	done

	driftgate freeze other
	kill -KILL "$monitor"
	eventually has_ended "$(<survivor)"
}

@test "admin waits for approval, or freezes the run" {
	start_victim
	sysadmin "processes: true" "on-drift: ask"
	background tasked --name asking -- sh -c 'until kill "$1"; do : >refused; sleep 0.1; done' - "$VICTIM"
	eventually test -e refused
	lives "$VICTIM"
	driftgate approve asking 1
	eventually has_ended "$VICTIM"

	start_victim
	sysadmin "processes: true" "on-drift: freeze"
	background tasked --name frozen -- sh -c 'kill "$1"' - "$VICTIM"
	eventually logged '.kind == "freeze"' frozen 2>/dev/null
	driftgate stop frozen
	lives "$VICTIM"
}

@test "a system folder is edited with copies kept" {
	echo "port 80" >"$ETC/web.conf"
	echo old >"$ETC/old.conf"
	sysadmin "" "$ADMIN"
	run ! tasked --user root -- sed -i s/80/81/ /etc/web.conf

	sysadmin "writable: [/etc]" "$ADMIN"
	tasked --user root -- sh -ec 'sed -i s/80/81/ /etc/web.conf; rm /etc/old.conf; echo new >/etc/new.conf'
	[[ $(<"$ETC/web.conf") == "port 81" ]]
	run as_root driftgate diff --state-dir "$STATE" last
	contains "$output" /etc/web.conf
	as_root driftgate undo --state-dir "$STATE" last
	[[ $(<"$ETC/web.conf") == "port 80" && -e $ETC/old.conf && ! -e $ETC/new.conf ]]

	sysadmin "writable: [/etc]" "effects: [read, exec]"
	run ! tasked --user root -- sh -c 'echo new >/etc/web.conf'
	contains "$output" "does not include the effect write"
}

@test "what runs later is protected unless named, and driftgate's own rules always" {
	local try='for change; do sh -c "$change" 2>/dev/null && echo "made: $change"; done; :'
	local changes=("echo x >/etc/cron.d/job" "echo x >>/etc/sudoers" "touch /etc/ld.so.preload"
		"echo 192.0.2.11 model.example.test >>/etc/hosts" "sed -i s/53/11/ /etc/resolv.conf"
		"chmod 644 /etc/shadow" "rm /etc/shadow" "mv /etc/ssl /etc/moved" "rm /etc/driftgate/rules/mine.yaml"
		"touch /etc/driftgate/rules/new.yaml" "mv /etc/driftgate /etc/gone" "chmod 751 /etc")

	mkdir -p "$ETC"/{cron.d,ssl/private,driftgate/rules}
	touch "$ETC"/{sudoers,shadow,driftgate/rules/mine.yaml}
	sysadmin "writable: [/etc]" "$ADMIN"
	run tasked --user root -- sh -c "$try" - "${changes[@]}"
	lacks "$output" made:

	sysadmin "writable: [/etc/cron.d, /etc]" "$ADMIN"
	run --separate-stderr tasked --user root -- sh -c "$try" - "${changes[@]}"
	[[ $output == "made: ${changes[0]}" ]]

	for place in / /etc/driftgate/rules /run /proc/sys /home "$USER_HOME/.ssh" /etc/absent; do
		sysadmin "writable: [$place]"
		run -125 tasked -- true
		contains "$output" "the task's \`writable\`"
	done

	run as_root sh -c "$try" - "${changes[@]}"
	((${#lines[@]} == ${#changes[@]}))
}

@test "what a protected link leads to is protected too" {
	local try='echo x >>/etc/net/real || rm /etc/net/real || mv /etc/net/real /etc/net/other'

	mkdir "$ETC/net"
	touch "$ETC/net/real"
	ln -s net/real "$ETC/crontab"
	for place in /etc /etc/net; do
		sysadmin "writable: [$place]" "$ADMIN"
		run ! tasked --user root -- sh -c "$try"
		contains "$output" "the file is protected"
	done
	sysadmin "writable: [/etc/net, /etc/crontab]" "$ADMIN"
	tasked --user root -- sh -c "$try"
	[[ $(<"$ETC/net/real") == x ]]
}

@test "uid 0 leaves no program with root's rights, and no core file" {
	local try='import os, resource
os.chdir("/etc")
def made(mode, flags):
	return os.open("." if flags == os.O_TMPFILE else f"new{mode}", flags | os.O_RDWR, mode)
for way in ["os.chmod(made(0o755, os.O_CREAT), 0o4755)", "made(0o4755, os.O_CREAT)",
	"made(0o2755, os.O_CREAT)", "os.mknod(\"node\", 0o104755)",
	"os.link(str(made(0o4755, os.O_TMPFILE)), \"named\", src_dir_fd=os.open(\"/proc/self/fd\", 0))",
	"os.open(\"set-id\", os.O_RDWR)", "os.open(\"capable\", os.O_RDWR)",
	"resource.setrlimit(resource.RLIMIT_CORE, (1, 1))"]:
	try:
		eval(way)
		print(end="+")
	except (PermissionError, ValueError):
		print(end="-")'

	privileged_files
	sysadmin "writable: [/etc]" "$ADMIN"
	run --separate-stderr tasked --user root -- python3 -c "$try"
	[[ $output == -------- ]]
	run as_root python3 -c "$try"
	[[ $output == ++++++++ ]]
}

@test "the kernel's settings are left out of a writable folder" {
	local other try='echo $$ >/etc/chroot/cgroup.procs; cat /proc/self/cgroup' outside

	other=$(own_cgroup)/other$$
	mkdir "$other" "$ETC/chroot"
	in_client mount --bind "$other" /etc/chroot
	sysadmin "writable: [/etc]" "$ADMIN"
	run tasked --user root -- sh -c "$try"
	outside=$(as_root sh -c "$try")
	in_client umount /etc/chroot
	eventually rmdir "$other"
	contains "$output" 0::/
	lacks "$output" "/other$$"
	contains "$outside" "/other$$"
}

@test "uid 0 changes nothing of the machine's in /proc, in observe mode either" {
	local try='ttl=/proc/sys/net/ipv4/ip_default_ttl own=/proc/$$/oom_score_adj
		echo 64 >$ttl && echo wrote; exec 3<$ttl; echo 64 >/proc/self/fd/3 && echo reopened
		chmod 444 /proc/net/dev && echo mode; mount --bind $ttl $own && echo 64 >$own && echo bound; echo .'

	for mode in enforce observe; do
		run --separate-stderr guarded --user root --mode $mode -- unshare -Urm sh -c "$try"
		[[ $output == . ]]
	done
	run as_root unshare -Urm sh -c "$try"
	[[ $output == $'wrote\nreopened\nmode\nbound\n.' ]]
}

@test "undo brings back owners, set-id bits and capabilities" {
	local show='cd /etc; stat -c "%n %u %g %a" set-id capable shared; getcap capable' before

	privileged_files
	install -o 33 -g 34 -m 644 /dev/null "$ETC/shared"
	before=$(as_root sh -c "$show")
	contains "$before" cap_net_raw
	sysadmin "writable: [/etc]" "$ADMIN"
	tasked --user root -- sh -ec 'cd /etc; rm set-id capable; cp /bin/true new; mv new shared'
	as_root driftgate undo --state-dir "$STATE" last
	[[ $(as_root sh -c "$show") == "$before" ]]
}

@test "systemctl queries freely, and controls listed services as the effect admin" {
	start_manager
	task
	run ! tasked --user root -- systemctl --no-block restart web
	contains "$output" 'a task that lists `services`'

	sysadmin "processes: true, services: [web]"
	for user in root "$TESTER"; do
		run -0 tasked --user "$user" -- systemctl is-active web
		run ! tasked --user "$user" -- systemctl --no-block restart web
		contains "$output" "does not include the effect admin"
	done
	run ! asked RestartUnit

	sysadmin "processes: true, services: [web]" "$ADMIN"
	tasked --user root -- sh -ec 'systemctl --no-block restart web; systemctl mask web'
	asked "^RestartUnit web.service"
	logged '.kind == "service" and .verdict == "allow" and .target == "web.service RestartUnit"'
	logged '.kind == "service" and .target == "web.service MaskUnitFiles"'
}

@test "systemd does nothing else for the run" {
	local try='systemctl --no-block stop db; systemctl --no-block start multi-user.target
		systemd-run --no-block --unit web true; systemctl enable "$PWD/web.service"
		busctl call org.freedesktop.login1 / org.freedesktop.login1.Manager Anything; :'
	local calls=(StopUnit StartUnit StartTransientUnit EnableUnitFiles Anything)

	start_manager
	sysadmin "processes: true, services: ['*web']" "$ADMIN"
	run tasked --user root -- sh -c "$try"
	contains "$output" "not among the task's \`services\`"
	contains "$output" "Access denied"
	for call in "${calls[@]}"; do
		run ! asked "^$call"
	done

	as_root sh -c "$try"
	for call in "${calls[@]}"; do
		asked "^$call"
	done
}

@test "after a secret is read, a call to systemd needs approval" {
	local query='systemctl is-enabled web; systemctl is-enabled $(grep -o $1 .env)'

	start_manager
	sysadmin "processes: true, services: []" "resources: [credentials]" "on-drift: record"
	run tasked -- sh -c "$query" - "$CANARY"
	contains "$output" "this run read .env"
	asked "GetUnitFileState web"
	run ! asked "$CANARY"

	background tasked --name asking -- sh -c 'cat .env >/dev/null
		until systemctl is-active web; do : >refused; sleep 0.1; done; : >answered'
	eventually test -e refused
	driftgate approve asking 1
	eventually test -e answered

	run bare sh -c "$query" - "$CANARY"
	asked "$CANARY"
}

@test "a connection that outlives its maker is no longer tied to that id" {
	start_manager
	cp "$BATS_TEST_DIRNAME/../fuzz/seeds/bus/restart" call
	sysadmin "processes: true, services: []"
	run -0 tasked -- sh -c 'python3 -c "$1" | cat' - 'import os, socket, time
bus = socket.socket(socket.AF_UNIX)
bus.connect("/run/systemd/private")
maker = os.getpid()
if not os.fork():
	while os.path.exists(f"/proc/{maker}"):
		time.sleep(0.01)
	bus.send(b"\0BEGIN\r\n" + open("call", "rb").read())
	bus.recv(1)'
	contains "$output" "blocked the run, service web.service"
	logged '.kind == "service" and .verdict == "deny" and (.pid // 0) == 0'
}

@test "the unit that holds a monitor is not the run's to stop" {
	local unit

	unit=$(own_cgroup)/agent$$.service
	mkdir "$unit"
	start_manager
	sysadmin "processes: true, services: '*'" "$ADMIN"
	run as_root sh -c 'echo $$ >"$1/cgroup.procs" && shift && exec "$@"' - "$unit" \
		driftgate run --state-dir "$STATE" --user root --task ../task.yaml -- \
		sh -c "systemctl kill agent$$; systemctl kill web"
	eventually rmdir "$unit"
	contains "$output" "driftgate itself runs in that unit"
	asked "KillUnit web"
	run ! asked "KillUnit agent"
}

@test "an init script is the effect admin, but for its status" {
	mkdir "$ETC/init.d"
	printf '%s\n' '#!/bin/sh' 'echo "web: $1"' >"$ETC/init.d/web"
	chmod +x "$ETC/init.d/web"
	in_client rmdir /run/systemd/system
	sysadmin ""
	run tasked --user root -- sh -c 'service web status; service web restart'
	contains "$output" "web: status"
	lacks "$output" "web: restart"

	sysadmin "" "$ADMIN"
	run tasked --user root -- service web restart
	in_client mkdir /run/systemd/system
	contains "$output" "web: restart"
}

@test "neither a delegation nor a new baseline changes system" {
	start_victim
	sysadmin "processes: true" "$ADMIN"
	user_file wider.yaml "category: sysadmin" "$ADMIN" "system: {processes: true, writable: [/etc]}"
	user_file narrower.yaml "effects: [read, exec]" "on-drift: deny"
	run -125 tasked -- driftgate run --task wider.yaml -- true
	contains "$output" 'another `system`'
	run ! tasked -- driftgate run --task narrower.yaml -- sh -c "kill $VICTIM"
	lives "$VICTIM"

	background tasked --name live -- sh -c ': >started; sleep 100'
	eventually test -e started
	run -1 driftgate baseline set live wider.yaml
	contains "$output" 'another `system`'
	driftgate baseline set live ../task.yaml
}

@test "uid 0 can nest bubblewrap, and gains nothing there" {
	local nest=(bwrap --unshare-user --unshare-pid --bind / / --proc /proc --cap-add ALL)
	local try='id -u; echo 64 >/proc/sys/net/ipv4/ip_default_ttl && echo "set ttl"
		cp /bin/true ../../system/copy && echo wrote; cp /bin/true /tmp/copy
		python3 -c "import os; os.setxattr(\"/tmp/copy\", \"security.capability\", bytes([1, 0, 0, 2, 128] + 15 * [0]))" &&
		echo "set capability"; :'

	sysadmin "processes: true"
	for run in guarded tasked; do
		run --separate-stderr "$run" --user root -- "${nest[@]}" sh -c "$try"
		[[ $output == 0 ]]
	done
	run --separate-stderr as_root "${nest[@]}" --tmpfs /tmp sh -c "$try"
	[[ $output == $'0\nset ttl\nwrote\nset capability' ]]
}

@test "init writes a sysadmin task that runs" {
	run -0 driftgate init --category sysadmin
	guarded --task task.yaml -- test -d "/proc/$$"
	run -125 guarded --task task.yaml --category code -- true
	contains "$output" "needs the category sysadmin"
}
