/* Names of runs. */
#pragma once

#include <stdbool.h>

/* Whether it can stand for a run: a name or an id. It is then safe as a file name. */
bool name_well_formed(const char *name);

/* Such as "brisk-otter". After a few attempts have found theirs taken, a number is added. */
char *name_make_up(unsigned int attempt);
