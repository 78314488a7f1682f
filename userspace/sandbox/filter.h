/* The seccomp filter: refuses the calls that would go around the probes and the gates. */
#pragma once

#include <seccomp.h>
#include <sys/types.h>

/* Loads it on this process, with the calls that `hold` adds. Returns the listener for those. */
int filter_load(uid_t uid, int (*hold)(scmp_filter_ctx filter));
/* Before that, for a run that shares the host's process ids. */
int filter_load_on_host(void);
