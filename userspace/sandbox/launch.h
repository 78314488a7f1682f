/* Starts the command in its cgroup and namespaces, under a first process that only waits. */
#pragma once

#include <seccomp.h>
#include <signal.h>
#include <sys/resource.h>

#include "sandbox/view.h"

/* What the caller gave this process, and the command is to find as it was. */
struct heritage {
	sigset_t signal_mask;
	struct sigaction on_child;
	struct rlimit files;
	mode_t umask;
};

struct launch {
	const struct view *view;
	const struct heritage *heritage;
	const char *workspace;
	char *const *command;
	char **environment;
	int cgroup;
	bool host_processes; /* it gets no PID namespace */
	int (*hold_calls)(scmp_filter_ctx filter);
};

struct launched {
	pid_t init;
	pid_t pid;    /* of the command */
	int command;  /* a pidfd */
	int listener; /* for its held calls */
	int channel;  /* carries each wait status of the command, as an int */
};

/* Notes the heritage, then blocks all signals and raises the limits, as a monitor needs. */
void heritage_take(struct heritage *heritage);

/* This process must have one thread. */
int launch_start(const struct launch *launch, struct launched *launched);
/* Until the command is ready, and waits for `launch_release`. */
int launch_await(struct launched *launched);
int launch_release(const struct launched *launched);
/* Passes on a signal that the monitor got, unless it went to the whole group and so to the command.
 */
void launch_signal(const struct launched *launched, int signal);

/* The last two steps of a launch, which a delegation takes too. The second returns an exit status.
 */
int launch_close_ways_out(void);
int launch_execute(char *const *command);

/* Becomes the user, with no capability and no way to gain one. */
int launch_drop_privileges(const struct user *user);
