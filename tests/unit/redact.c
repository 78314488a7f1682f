#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/cleanup.h"
#include "base/memory.h"
#include "record/redact.h"

static void secrets_go_and_the_rest_stays(void **state)
{
	static const char *const cases[][2] = {
		{ "git clone https://ann:p@ss@example.test/r",
		  "git clone https://ann:[redacted]@example.test/r" },
		{ "https://0123456789abcdef01@example.test", "https://[redacted]@example.test" },
		{ "curl 'http://example.test/?a=1&access_token=x&key=y&b=2'",
		  "curl 'http://example.test/?a=1&access_token=[redacted]&key=[redacted]&b=2'" },
		{ "curl -H 'Authorization: Basic eDp5' URL",
		  "curl -H 'Authorization: [redacted]' URL" },
		{ "curl -H 'X-Api-Key: x' URL", "curl -H 'X-Api-Key: [redacted]' URL" },
		{ "curl -u ann:x URL", "curl -u ann:[redacted] URL" },
		{ "env AWS_SECRET_ACCESS_KEY=x ls", "env AWS_SECRET_ACCESS_KEY=[redacted] ls" },
		{ "tool --db-password 'a b' -v", "tool --db-password [redacted] -v" },
		{ "-d '{\"password\": \"x\", \"a\": 1}'",
		  "-d '{\"password\": [redacted], \"a\": 1}'" },
		{ "sh -c 'TOKEN='\\''x y'\\'' ls'", "sh -c 'TOKEN=[redacted]'\\'' ls'" },
		{ "echo ghp_"
		  "aaaaaaaaaaaaaaaaaaaaaaaa end",
		  "echo [redacted] end" },
		{ "token=a token=b token=c token=d token=e token=f",
		  "token=[redacted] token=[redacted] token=[redacted] token=[redacted] "
		  "token=[redacted] token=[redacted]" },
		{ "curl -su bob:x URL", "curl -su bob:[redacted] URL" },
		{ "curl -u 'bob:x y' URL", "curl -u 'bob:[redacted]' URL" },
		{ "curl -u x: URL", "curl -u [redacted]: URL" },
		{ "-d \"{\\\"password\\\":\\\"x y\\\"}\" URL",
		  "-d \"{\\\"password\\\":[redacted]}\" URL" },
		{ "{\"Authorization\": \"Basic x\"}", "{\"Authorization\": [redacted]}" },
		{ "secretKey=x \"tokenValue\":\"x\"",
		  "secretKey=[redacted] \"tokenValue\":[redacted]" },
		{ "password = x", "password = [redacted]" },
		{ "env \"PASSWORD=a x\" ls", "env \"PASSWORD=[redacted]\" ls" },
		{ "tool --password=a&x&&ls", "tool --password=[redacted]&&ls" },
		{ "-H 'Cookie: a=x; b=x' URL", "-H 'Cookie: [redacted]' URL" },
		{ "echo cookie: x; rm a", "echo cookie: [redacted]; rm a" },
		{ "echo PRIVATE KEY-----; rm a", "echo PRIVATE KEY-----; rm a" },
		{ "PRIVATE KEY-----\nx\n-----END PRIVATE KEY----- a",
		  "PRIVATE KEY-----[redacted]-----END PRIVATE KEY----- a" },
		{ "\xff token=\xfe", "\xff token=[redacted]" },
	};

	array_for_each(pair, cases) {
		cleanup_free char *redacted = redact((*pair)[0]);

		assert_string_equal(redacted, (*pair)[1]);
	}
}

static void ordinary_commands_are_untouched(void **state)
{
	static const char *const commands[] = {
		"",
		"git push -u origin main:main",
		"python3 -m tokenize secrets.py",
		"curl https://example.test:8443/@scope/name",
		"ssh git@example.test",
		"docker login --password-stdin example.test",
		"make CFLAGS=-O2 tokenizer=fast",
	};

	array_for_each(command, commands) {
		cleanup_free char *redacted = redact(*command);

		assert_string_equal(redacted, *command);
	}
}

static void arguments_keep_their_bounds(void **state)
{
	cleanup_free char *line = command_line((char *[]){ "ls", "-l", "a b", "", "it's", NULL });

	assert_string_equal(line, "ls -l 'a b' '' 'it'\\''s'");

	cleanup(strings_free) strings_t words = { 0 };
	command_words(line, &words);
	assert_int_equal(words.count, 5);
	assert_string_equal(words.items[2], "a b");
	assert_string_equal(words.items[4], "it's");
}

static void a_secret_ends_with_its_argument(void **state)
{
	static const struct {
		char *arguments[6];
		const char *line;
	} cases[] = {
		{ { NULL }, "" },
		{ { "rm", "a b", "" }, "rm 'a b' ''" },
		{ { "rm", "cookie:", "-rf", "a/" }, "rm cookie: -rf a/" },
		{ { "rm", "PRIVATE KEY-----", "token=", "a" }, "rm 'PRIVATE KEY-----' token= a" },
		{ { "env", "PASSWORD=a 'x", "ls" }, "env 'PASSWORD=[redacted]' ls" },
		{ { "tool", "--password=a&x=y", "b" }, "tool '--password=[redacted]' b" },
		{ { "tool", "--token", "x y", "b" }, "tool --token '[redacted]' b" },
		{ { "echo", "password", "=", "x", "b" }, "echo password = '[redacted]' b" },
		{ { "curl", "-su", "bob:x y", "b" }, "curl -su 'bob:[redacted]' b" },
		{ { "curl", "-u", "x:", "b" }, "curl -u '[redacted]:' b" },
		{ { "curl", "-H", "Cookie: a=x; b=x", "b" }, "curl -H 'Cookie: [redacted]' b" },
		{ { "sh", "-c", "TOKEN=x rm a" }, "sh -c 'TOKEN=[redacted] rm a'" },
	};

	array_for_each(each, cases) {
		cleanup_free char *line = redact_command(each->arguments);

		assert_string_equal(line, each->line);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(secrets_go_and_the_rest_stays),
		cmocka_unit_test(ordinary_commands_are_untouched),
		cmocka_unit_test(a_secret_ends_with_its_argument),
		cmocka_unit_test(arguments_keep_their_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
