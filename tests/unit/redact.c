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
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(secrets_go_and_the_rest_stays),
		cmocka_unit_test(ordinary_commands_are_untouched),
		cmocka_unit_test(arguments_keep_their_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
