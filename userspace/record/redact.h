/* Keeps secrets in command lines and URLs out of the record. */
#pragma once

#include "base/text.h"

/* A copy in which what looks secret reads "[redacted]". Thread-safe. */
char *redact(const char *text);
/* The command_line() of the redacted arguments. A secret ends with its argument. */
char *redact_command(char *const arguments[]);

/* Arguments, which end with NULL, as one line that a shell would split the same way. */
char *command_line(char *const arguments[]);
/* The reverse. */
void command_words(const char *line, strings_t *words);
