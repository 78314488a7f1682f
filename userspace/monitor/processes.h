/* The run's processes: what each is called, and the command that it works for. Needs the lock. */
#pragma once

#include "monitor/state.h"

void processes_handle(struct monitor *monitor, const struct event *event, __u64 time);

/* NULL when it is not known. */
const char *process_name(struct monitor *monitor, pid_t pid);
struct command_match process_command(struct monitor *monitor, pid_t pid);
