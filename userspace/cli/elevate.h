/* Getting root, through sudo, without letting the caller's environment act on root's process. */
#pragma once

#include "base/text.h"
#include "base/user.h"

/* The option through which the elevated process is told where the caller's environment is. */
#define ENVIRONMENT_OPTION "environment-from"

/* Runs this verb again as root. Returns only on failure, or if this process is root already. */
int elevate(int argc, char **argv);

/* Reads that environment. `variables` ends with NULL. */
int elevate_read_environment(const char *path, strings_t *variables);
