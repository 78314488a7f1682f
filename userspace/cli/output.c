#include "cli/output.h"

#include "base/cleanup.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/verbs.h"

void print_in_bulk(void)
{
	static char buffer[BULK_BYTES];

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
}

void print_json(json_t *object)
{
	cleanup_free char *line = must(json_dumps(object, JSON_COMPACT | JSON_ENSURE_ASCII));

	puts(line);
	json_decref(object);
}

void print_line(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	cleanup_free char *line = text_vformat(format, arguments);
	va_end(arguments);

	cleanup_free char *shown = text_printable(line);
	puts(shown);
}

int exit_status(int error)
{
	if (fflush(stdout) || ferror(stdout))
		return log_error(EXIT_FAILURE, "cannot write to standard output");
	return error ? EXIT_USAGE : EXIT_SUCCESS;
}
