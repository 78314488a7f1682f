#include "base/log.h"

#include <stdarg.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/text.h"

__attribute__((format(printf, 2, 0))) static void print(const char *cause, const char *format,
							va_list arguments)
{
	cleanup_free char *message = text_vformat(format, arguments);
	cleanup_free char *shown = text_printable(message);

	dprintf(STDERR_FILENO, "driftgate: %s%s%s\n", shown, *cause ? ": " : "", cause);
}

void log_line(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print("", format, arguments);
	va_end(arguments);
}

void log_cause(int error, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print(strerror(-error), format, arguments);
	va_end(arguments);
}
