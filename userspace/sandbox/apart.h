/* What a PID namespace does for other runs, for one that shares the host's process ids. */
#pragma once

#include <sys/types.h>

/* From now on this process and its children cannot trace any other, nor look into one in /proc. */
int apart_shut_in(void);

/* Starts a process that kills all in the cgroup once `init` has ended. Needs a single thread. */
int apart_start_keeper(pid_t init, int cgroup);
