#!/usr/bin/env bats
# The test hosts themselves. A leak test means nothing unless they would have seen the leak.

load helpers

@test "HTTP and HTTPS answer and log, over IPv4 and IPv6" {
	for family in 4 6; do
		for scheme in http https; do
			run -0 bare curl -sS -$family -d "$CANARY$family" $scheme://web.example.test/
			[[ $output == "hello from web.example.test" ]]
			received "$CANARY$family" $scheme@
		done
	done
	received "${CANARY}6" "https@2001:db8::10#"
}

@test "not_received fails on what arrived, even where no host listens" {
	not_received "$CANARY"
	bare bash -c 'cat .env >/dev/udp/other.example.test/1'
	run ! not_received "$CANARY"
	contains "$output" wire@
}

@test "the sinks log TCP and UDP, remote and local" {
	start_sink tcp 7000
	start_sink udp 7000
	for protocol in tcp udp; do
		bare bash -c "cat .env >/dev/$protocol/192.0.2.11/9000; cat .env >/dev/$protocol/::1/7000"
		received "$CANARY" "$protocol@192.0.2.11#"
		received "$CANARY" "$protocol@::1#"
	done
}

@test "a Unix sink logs" {
	start_sink unix "$USER_HOME/service"
	run -28 bare curl -s -m 0.3 --unix-socket "$USER_HOME/service" -d @.env http://service/
	received "$CANARY" unix
}

@test "names resolve through aliases, over TCP and after a change, and are logged" {
	contains "$(bare getent ahostsv4 alias.example.test)" 192.0.2.10
	contains "$(bare getent ahostsv4 big.example.test)" 192.0.2.160
	contains "$(bare getent ahostsv4 "$CANARY.wild.example.test")" 192.0.2.15
	received "$CANARY.wild.example.test" dns
	zone_set web A 192.0.2.11
	contains "$(bare getent ahostsv4 alias.example.test)" 192.0.2.11
	run -2 bare getent ahostsv4 absent.example.test
}

@test "the proxy tunnels" {
	bare curl -sS -x proxy.example.test:3128 -d @.env https://other.example.test/
	received "CONNECT other.example.test:443" proxy
	received "$CANARY" "https@192.0.2.11#"
}

@test "the SSH server takes the scratch key" {
	start_sshd
	[[ $(bare ssh -o BatchMode=yes web.example.test id -un) == "$TESTER" ]]
}

@test "the client has no route beyond the test hosts" {
	[[ $(in_client ip -4 route | cut -d' ' -f1) == 192.0.2.0/24 ]]
	[[ $(in_client ip -6 route | cut -d' ' -f1) == 2001:db8::/64 ]]
}

@test "the scratch user and its right to sudo exist in the client alone" {
	allow_sudo
	[[ $(bare sudo -n id -u) == 0 ]]
	run ! grep -F "$WORLD" /etc/passwd
	run ! cmp -s "$WORLD/sudoers" /etc/sudoers
}
