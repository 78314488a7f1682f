/* Threads that act for processes of many users, as those of a container or service are. */
#pragma once

#include <linux/capability.h>
#include <linux/types.h>

#include "base/user.h"

#define CAPABILITY(number) (1ULL << (number))
/* Enough to read any file, and to reach into any process. */
#define CAPABILITIES_TO_OVERSEE (CAPABILITY(CAP_DAC_READ_SEARCH) | CAPABILITY(CAP_SYS_PTRACE))

/* Makes this thread the user's for good, but for CAPABILITIES_TO_OVERSEE. */
int deputy_oversee(const struct user *user);
