#include "cli/colour.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *styled(const char *style)
{
	const char *declined = getenv("NO_COLOR") ?: "";
	const char *terminal = getenv("TERM") ?: "dumb";

	return !*declined && strcmp(terminal, "dumb") != 0 && isatty(STDOUT_FILENO) ? style : "";
}
