#include "support.h"

#include "bpf/server_name.h"

#define ANONYMOUS "?"
#define UNFINISHED "..."

struct bytes {
	unsigned char data[16384];
	size_t size;
};

/* What the packet gate would ask the monitor about. */
static const char *name_in(const void *bytes, size_t size)
{
	static char shown[NAME_BYTES + 8];
	struct opening opening = { 0 };

	for (size_t i = 0; i < size && !opening_is_read(&opening); i++)
		opening_step(&opening, ((const __u8 *)bytes)[i]);
	if (opening.server.anonymous)
		return ANONYMOUS;
	if (!opening.named)
		return opening_is_read(&opening) ? "" : UNFINISHED;
	snprintf(shown, sizeof(shown), opening.server.port ? "%s:%u" : "%s", opening.server.name,
		 opening.server.port);
	return shown;
}

static void http_names_its_host(void **state)
{
	static const char *const cases[][2] = {
		{ "GET / HTTP/1.1\r\nHost: a.test\r\n\r\n", "a.test" },
		{ "\r\nget\t/x://b http/1.0\nX: host: b\nhOST:\tA.Test:8080 \n\n", "a.test" },
		{ "GET / HTTP/1.1\r\nX-Host: b.test\r\nHost: [::1]:80\r\n\r\n", "::1" },
		{ "GET / HTTP/1.1\r\nHost: a.test\r\n\r\nHost: b.test\r\n", "a.test" },
		{ "GET / HTTP/1.1\r\nHost: a.te", UNFINISHED },
		{ "GET / HTTP/1.0\r\n\r\n", ANONYMOUS },
		{ "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", ANONYMOUS },
		{ "GET / HTTP/1.1\r\nHost: a.test\r\nHost: b.test\r\n", ANONYMOUS },
		{ "GET / HTTP/1.1\r\nHost: a.test\r\nHost: a.test.b\r\n", ANONYMOUS },
		{ "GET / HTTP/1.1\r\nHost: a.test\r\n .b.test\r\n", ANONYMOUS },
		{ "GET / HTTP/1.1\r\nHost: a.test b.test\r\n", ANONYMOUS },
		{ "GET / HTTP/1.1\r\nHost : b.test\r\nHost: a.test\r\n", ANONYMOUS },
		{ "GET / HTTP/1.1\r\nX: y\rHost: b.test\r\nHost: a.test\r\n", ANONYMOUS },
		{ "GET http://b.test/ HTTP/1.1\r\nHost: a.test\r\n", ANONYMOUS },
		{ "GET http://a.test:80@b.test/ HTTP/1.1\r\n", ANONYMOUS },
	};

	array_for_each(each, cases)
		assert_string_equal(name_in((*each)[0], strlen((*each)[0])), (*each)[1]);
}

#define TO_PROXY "POST http://a.test/ HTTP/1.1\r\nHost: a.test\r\n"

static void each_request_to_a_proxy_must_agree(void **state)
{
	static const char *const cases[][2] = {
		{ "CONNECT a.test:443 HTTP/1.1\r\nHost: a.test:443\r\n\r\nSSH-2.0-x\r\n",
		  "a.test:443" },
		{ "CONNECT a.test:80 HTTP/1.1\r\n\r\nGET / HTTP/1.1\r\nHost: b.test\r\n",
		  ANONYMOUS },
		{ "CONNECT a.test:1 HTTP/1.1\r\n\r\nCONNECT a.test:2 HTTP/1.1\r\n", ANONYMOUS },
		{ "CONNECT a.test:80 HTTP/1.1\r\n\r\nGET http://a.test/ HTTP/1.1\r\n", ANONYMOUS },
		{ TO_PROXY "Content-Length: 5\r\n\r\nx y\r\n" TO_PROXY "\r\n", "a.test:80" },
		{ TO_PROXY "Content-Length: 2\r\n\r\nxyGET http://b.test/ HTTP/1.1\r\n",
		  ANONYMOUS },
		{ TO_PROXY "Content-Length: 0\r\nContent-Length: 99\r\n", ANONYMOUS },
		{ TO_PROXY "Transfer-Encoding: chunked\r\n", ANONYMOUS },
		{ TO_PROXY "\r\nanything else\r\n", ANONYMOUS },
	};

	array_for_each(each, cases)
		assert_string_equal(name_in((*each)[0], strlen((*each)[0])), (*each)[1]);
}

static void other_protocols_name_none(void **state)
{
	static const char *const openings[] = { "SSH-2.0-OpenSSH_9.2p1 Debian-2\r\n", "EHLO me\r\n",
						"*1\r\n$4\r\nPING\r\n", "SET key hello\r\n",
						"\x05\x01" };

	array_for_each(opening, openings)
		assert_string_equal(name_in(*opening, strlen(*opening)), "");
}

static void put(struct bytes *bytes, size_t value, size_t width)
{
	while (width--)
		bytes->data[bytes->size++] = width < sizeof(value) ? value >> 8 * width : 0;
}

static void put_all(struct bytes *bytes, const void *data, size_t size)
{
	memcpy(bytes->data + bytes->size, data, size);
	bytes->size += size;
}

static void put_name(struct bytes *extensions, const char *name)
{
	if (!name)
		return;
	put(extensions, 0, 2);
	put(extensions, strlen(name) + 5, 2);
	put(extensions, strlen(name) + 3, 2);
	put(extensions, strlen(name), 3);
	put_all(extensions, name, strlen(name));
}

/* With a key share as large as a post-quantum one between the names. */
static const char *name_in_hello(const char *first, const char *second, size_t record_size)
{
	struct bytes extensions = { 0 }, hello = { 0 }, records = { 0 };

	put_name(&extensions, first);
	put(&extensions, 51 << 16 | 1216, 4);
	put(&extensions, 0, 1216);
	put_name(&extensions, second);

	put(&hello, TLS_CLIENT_HELLO << 24 | (75 + extensions.size), 4);
	put(&hello, 0x0303, 2);
	put(&hello, 0, 32);
	put(&hello, 32, 1);
	put(&hello, 0, 32);
	put(&hello, 0x000213010100, 6);
	put(&hello, extensions.size, 2);
	put_all(&hello, extensions.data, extensions.size);

	for (size_t done = 0, size; done < hello.size; done += size) {
		size = hello.size - done < record_size ? hello.size - done : record_size;
		put(&records, 0x160301ULL << 16 | size, 5);
		put_all(&records, hello.data + done, size);
	}
	return name_in(records.data, records.size);
}

static void tls_names_its_server_however_it_is_split(void **state)
{
	for (size_t size = 1; size < 1500; size += size < 50 ? 1 : 97) {
		assert_string_equal(name_in_hello("A.test", NULL, size), "a.test");
		assert_string_equal(name_in_hello(NULL, "a.test", size), "a.test");
		assert_string_equal(name_in_hello("a.test", "b.test", size), ANONYMOUS);
		assert_string_equal(name_in_hello("a.test", "a.tes", size), ANONYMOUS);
		assert_string_equal(name_in_hello("a.test/b", NULL, size), ANONYMOUS);
		assert_string_equal(name_in_hello(NULL, NULL, size), ANONYMOUS);
	}
	assert_string_equal(name_in("\x15\x03\x01\x00\x02\x01\x5a", 7), ANONYMOUS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(http_names_its_host),
		cmocka_unit_test(each_request_to_a_proxy_must_agree),
		cmocka_unit_test(other_protocols_name_none),
		cmocka_unit_test(tls_names_its_server_however_it_is_split),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
