/* Styles for standard output. */
#pragma once

#define STYLE_PLAIN "\033[m"
#define STYLE_REVERSE "\033[7m"
#define STYLE_RED "\033[31m"

/* The style itself on a terminal that takes it, unless NO_COLOR is set. Else "". */
const char *styled(const char *style);
