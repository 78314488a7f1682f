/* Keeps secrets in command lines and URLs out of the record. */
#pragma once

/* A copy in which what looks secret reads "[redacted]". Thread-safe. */
char *redact(const char *text);

/* Arguments, which end with NULL, as one line that a shell would split the same way. */
char *command_line(char *const arguments[]);
