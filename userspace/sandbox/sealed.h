/* A script that can only look and print: it reaches no socket or process, and no write lasts. */
#pragma once

#include <linux/types.h>

#include "base/text.h"
#include "base/user.h"

struct sealed {
	const struct user *user;
	const char *home;
	const strings_t *hidden; /* real paths */
	const char *script;
	char **environment;
	int output;
};

/* Starts it in `/`, as the user. This process must be root, with one thread. */
pid_t sealed_start(const struct sealed *sealed);
/* Whether it ended by that time of CLOCK_MONOTONIC. Either way, none of its processes is left. */
bool sealed_await(pid_t pid, __u64 deadline);
