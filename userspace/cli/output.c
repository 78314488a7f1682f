#include "cli/output.h"

#include <time.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/verbs.h"

#define NANOSECONDS 1000000000ULL
#define TIME_LENGTH_MAX 64

json_t *json_of_time(__u64 time)
{
	time_t seconds = (time_t)(time / NANOSECONDS);
	char date[TIME_LENGTH_MAX];

	if (!time)
		return json_null();
	strftime(date, sizeof(date), "%FT%T", gmtime_r(&seconds, &(struct tm){ 0 }));
	return json_sprintf("%s.%09lluZ", date, time % NANOSECONDS);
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

char *local_time(__u64 time, bool with_date)
{
	time_t seconds = (time_t)(time / NANOSECONDS);
	char text[TIME_LENGTH_MAX] = "";

	strftime(text, sizeof(text), with_date ? "%F %T" : "%T",
		 localtime_r(&seconds, &(struct tm){ 0 }));
	return text_copy(text);
}

int exit_status(int error)
{
	if (fflush(stdout) || ferror(stdout))
		return log_error(EXIT_FAILURE, "cannot write to standard output");
	return error ? EXIT_USAGE : EXIT_SUCCESS;
}
