#include "record/redact.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>
#include <pthread.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/text.h"

#define REDACTED "[redacted]"

#define SECRET_NAME                                                                       \
	"(?i:token|secret|passw(?:or)?d|passphrase|credentials?|signature|[_-]pass|_pwd|" \
	"(?:api|access|private|auth)[_-]?key|_key|_auth)"
/* A quote inside a quoted argument is spelled as command_line() does. */
#define VALUE "(?:'\\\\''[^']*+|'[^']*+'|\"[^\"]*+\"|[^\\s&'\"]++)"

/* What follows \K is replaced. */
static const char secrets[] =
	/* In a URL: a password, a token in the user's place, or a short parameter name. */
	"://[^\\s/:@]*+:\\K[^\\s/]+(?=@)"
	"|://\\K[^\\s/:@]{16,}+(?=@)"
	"|[?&](?i:key|sig|auth|code)=\\K" VALUE
	/* Headers. */
	"|(?i:authorization|cookie):\\s*+\\K[^'\"\\n]++"
	"|\\bBearer\\s++\\K" VALUE
	/* NAME=VALUE, "name": VALUE, --name VALUE and curl's -u USER:PASSWORD. */
	"|" SECRET_NAME "(?:[_-][\\w-]{0,32}+)?['\"]?(?:=|:\\s*+)\\K" VALUE
	"|--[\\w-]{0,32}?" SECRET_NAME "\\s++\\K(?!-)" VALUE
	"|\\s(?:-u|--user|--proxy-user)[\\s=]*+['\"]?[^\\s:]++:(?!//)\\K" VALUE
	/* Secrets that their shape gives away. */
	"|\\b(?:AKIA|ASIA)[A-Z0-9]{16}"
	"|\\b(?:gh[pousr]_|github_pat_|glpat-|npm_(?![a-z]+_)|hf_|xox[a-z]-|[sr]k[-_]|AIza)"
	"[\\w-]{20,}+"
	"|\\beyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]*+"
	"|PRIVATE KEY-----\\K[^'\"]++";

static pcre2_code *compiled;

static void compile(void)
{
	PCRE2_SIZE offset;
	int error;

	compiled = must(pcre2_compile((PCRE2_SPTR)secrets, PCRE2_ZERO_TERMINATED, 0, &error,
				      &offset, NULL));
}

char *redact(const char *text)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	PCRE2_SIZE size = strlen(text) + 4 * sizeof(REDACTED);

	pthread_once(&once, compile);
	for (;;) {
		cleanup_free char *copy = must(malloc(size));
		int result = pcre2_substitute(
			compiled, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0,
			PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH, NULL, NULL,
			(PCRE2_SPTR)REDACTED, PCRE2_ZERO_TERMINATED, (PCRE2_UCHAR *)copy, &size);

		if (result >= 0)
			return take_pointer(copy);
		/* Too small a buffer has left the size needed. Text that cannot be searched goes
		 * whole. */
		if (result != PCRE2_ERROR_NOMEMORY)
			return text_copy(REDACTED);
	}
}

static bool needs_quotes(const char *argument)
{
	for (const char *letter = argument; *letter; letter++)
		if (!isalnum((unsigned char)*letter) && !strchr("%+,-./:=@_", *letter))
			return true;
	return !*argument;
}

static void put_quoted(const char *argument, FILE *line)
{
	fputc('\'', line);
	for (; *argument; argument++)
		if (*argument == '\'')
			fputs("'\\''", line);
		else
			fputc(*argument, line);
	fputc('\'', line);
}

char *command_line(char *const arguments[])
{
	char *text = NULL;
	size_t length;
	FILE *line = must(open_memstream(&text, &length));

	for (char *const *argument = arguments; *argument; argument++) {
		if (argument != arguments)
			fputc(' ', line);
		if (needs_quotes(*argument))
			put_quoted(*argument, line);
		else
			fputs(*argument, line);
	}
	fclose(line);
	return must(text);
}
