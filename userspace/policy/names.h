/* Lists of allowed words, which end with NULL. */
#pragma once

#include <stdbool.h>

/* The index of `word`, in any case, or -1. */
int names_find(const char *const names[], const char *word);

/* Whether `word` is one of them but for a slip of the finger. */
bool names_resemble(const char *const names[], const char *word);

/* The first that begins with `word`, or else the one that is the fewest edits away. */
const char *names_nearest(const char *const names[], const char *word);

/* "one, two or three" */
char *names_join(const char *const names[]);

/* Says that `word` is an unknown `what`, which name is nearest, and what was expected. */
char *names_complaint(const char *const names[], const char *what, const char *word);
