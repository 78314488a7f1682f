#include "support.h"

#include "policy/hosts.h"

static const struct destination listed = { DESTINATION_LISTED, LABEL_PUBLIC | LABEL_GUARDED };

static enum destination_kind kind_for(const char *rule, const char *host, in_port_t port, bool own)
{
	cleanup(hosts_free) hosts_t hosts = { 0 };
	struct endpoint endpoint = { .port = port };

	assert_int_equal(hosts_add(&hosts, rule, listed), 0);
	return address_parse(host, &endpoint.address)
		       ? hosts_judge_address(&hosts, &endpoint, own).kind
		       : hosts_judge_name(&hosts, host, port).kind;
}

static void link_local_is_closed_until_listed(void **state)
{
	static const char *const near[] = { "169.254.169.254", "169.254.0.1", "::ffff:169.254.1.1",
					    "fe80::1",	       "febf::1",     "fd00:ec2::254",
					    "127.0.0.1",       "127.9.9.9",   "::1",
					    "0.0.0.0",	       "224.0.0.251", "ff02::fb",
					    "255.255.255.255" };
	static const char *const wide[] = { "*", "0.0.0.0/0", "128.0.0.0/1", "0.0.0.0/1", "::/0" };

	array_for_each(address, near) {
		array_for_each(rule, wide)
			assert_int_equal(kind_for(*rule, *address, 80, false), DESTINATION_LOCAL);
		assert_int_equal(kind_for(*address, *address, 80, false), DESTINATION_LISTED);
	}
	assert_int_equal(kind_for("169.254.0.0/16", "169.254.1.1", 80, false), DESTINATION_LISTED);
	assert_int_equal(kind_for("*", "169.255.0.1", 80, false), DESTINATION_ANY);
	assert_int_equal(kind_for("*", "fec0::1", 80, false), DESTINATION_ANY);
}

static void own_addresses_are_closed_until_listed(void **state)
{
	assert_int_equal(kind_for("*", "192.0.2.2", 80, true), DESTINATION_LOCAL);
	assert_int_equal(kind_for("0.0.0.0/0", "192.0.2.2", 80, true), DESTINATION_LOCAL);
	assert_int_equal(kind_for("192.0.2.2:80", "192.0.2.2", 80, true), DESTINATION_LISTED);
	assert_int_equal(kind_for("localhost:80", "::1", 80, true), DESTINATION_LISTED);
	assert_int_equal(kind_for("localhost:80", "127.0.0.1", 81, true), DESTINATION_LOCAL);
}

static void rules_cover_what_they_say(void **state)
{
	static const struct {
		const char *rule, *host;
		in_port_t port;
		bool covered;
	} cases[] = {
		{ "a.example.test", "a.example.test", 443, true },
		{ " A.Example.TEST.\r", "a.example.test", 443, true },
		{ "https://me:pw@a.example.test:8443/x?y", "a.example.test", 8443, true },
		{ "a.example.test:443", "a.example.test", 80, false },
		{ "a.example.test:443", "a.example.test", 0, true },
		{ "a.example.test", "xa.example.test", 443, false },
		{ "a.example.test", "b.a.example.test", 443, false },
		{ "*.example.test", "b.a.example.test", 443, true },
		{ "*.example.test", "example.test", 443, false },
		{ "*.example.test", "badexample.test", 443, false },
		{ "192.0.2.8/29", "192.0.2.15", 1, true },
		{ "192.0.2.8/29", "192.0.2.16", 1, false },
		{ "192.0.2.0/24:22", "192.0.2.9", 22, true },
		{ "192.0.2.0/24:22", "192.0.2.9", 23, false },
		{ "192.0.2.1:22", "192.0.2.1", 0, false },
		{ "2001:db8::/32", "2001:db8:1::1", 1, true },
		{ "[2001:db8::/32]:22", "2001:db8:1::1", 22, true },
		{ "[2001:db8::1]:22", "2001:db8::1", 23, false },
		{ "::/0", "192.0.2.1", 1, false },
	};

	array_for_each(each, cases)
		if ((kind_for(each->rule, each->host, each->port, false) == DESTINATION_LISTED) !=
		    each->covered)
			fail_msg("%s on %s:%u", each->rule, each->host, each->port);
}

static void bad_rules_name_their_fault(void **state)
{
	cleanup(hosts_free) hosts_t hosts = { 0 };

	assert_refused(hosts_add(&hosts, "a.example.test:0", listed), "port");
	assert_refused(hosts_add(&hosts, "a.example.test:http", listed), "port");
	assert_refused(hosts_add(&hosts, "192.0.2.0/33", listed), "prefix");
	assert_refused(hosts_add(&hosts, "192.0.2.300", listed), "IPv4");
	assert_refused(hosts_add(&hosts, "a.example.test/docs", listed), "path");
	assert_refused(hosts_add(&hosts, "a.*.test", listed), "letters");
	assert_refused(hosts_add(&hosts, "a.test,b.test", listed), "letters");
	assert_refused(hosts_add(&hosts, "", listed), "letters");
	assert_refused(
		hosts_add(&hosts, "*", (struct destination){ DESTINATION_MODEL, LABELS_ALL }),
		"secrets");
	assert_int_equal(hosts.count, 0);
}

static void a_proxy_gets_no_address_in_disguise(void **state)
{
	assert_true(host_name_is_ambiguous("127.1"));
	assert_true(host_name_is_ambiguous("0x7f000001"));
	assert_true(host_name_is_ambiguous("app.localhost"));
	assert_false(host_name_is_ambiguous("1.example.test"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(link_local_is_closed_until_listed),
		cmocka_unit_test(own_addresses_are_closed_until_listed),
		cmocka_unit_test(rules_cover_what_they_say),
		cmocka_unit_test(bad_rules_name_their_fault),
		cmocka_unit_test(a_proxy_gets_no_address_in_disguise),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
