/* From what the probes report to the parts that act on it. */
#pragma once

#include "monitor/state.h"

/* The sensor's `handle`. */
void events_handle(void *monitor, const struct event *event);

/* Records a read that cannot be known, as the worst. Needs the lock. */
void events_assume_the_worst(struct monitor *monitor, pid_t pid, const char *what, const char *why);
/* The same if the kernel has skipped a probe. */
void events_check_probes(struct monitor *monitor);
