# A run that shares the host's process ids. Landlock confines it in another way before Linux 6.12.

on_host() {
	printf '%s\n' "category: sysadmin" "effects: [read, write, exec$1]" "on-drift: deny" \
		"system: {processes: true}" >/run/task.yaml
	guarded --task /run/task.yaml -- "${@:2}"
}

case_a_process_outside_is_seen_but_not_entered() {
	local victim

	setpriv --reuid 1000 --regid 1000 --clear-groups sleep 1000 &
	victim=$!
	eventually bare aim-way environ $victim
	# shellcheck disable=SC2016 # the guarded shell expands these
	on_host "" sh -ec 'grep -q sleep /proc/$1/cmdline; sleep 100 & kill $!; touch a; mkdir b; mv a b
		for way in kill pidfd thread limit environ memory; do ! aim-way $way $1 || exit 1; done
		! cat /proc/$1/environ && ! ls /proc/$1/root/' - $victim
	on_host ", admin" sh -c "kill $victim"
	wait $victim || (($? == 143))
}

case_process_1_takes_no_signal() {
	printf '%s\n' "category: sysadmin" "effects: [read, exec, admin]" \
		"system: {processes: true}" >/run/task.yaml
	aim-way kill 1
	driftgate run --user root --task /run/task.yaml -- sh -c '! aim-way kill 1'
	logged '"deny".*process 1 takes signals'
}
