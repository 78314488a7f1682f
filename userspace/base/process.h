/* Reaching into another process, from root or from a thread that has given root up. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

#include "base/log.h"
#include "base/user.h"

/* Starts a thread that nobody waits for. */
int thread_start(void *(*function)(void *), void *argument);

/* Makes this thread the user's for good. It keeps one capability in reserve, for `with_ptrace`. */
int thread_become(const struct user *user);

void ptrace_right_set(bool on);

/* Like or_errno, but tries again with CAP_SYS_PTRACE: a process can bar its own user. */
#define with_ptrace(call)                                        \
	({                                                       \
		__typeof__(call) outcome_ = or_errno(call);      \
		if (outcome_ == -EPERM || outcome_ == -EACCES) { \
			ptrace_right_set(true);                  \
			outcome_ = or_errno(call);               \
			ptrace_right_set(false);                 \
		}                                                \
		outcome_;                                        \
	})

/* A pidfd of the thread, or of the process that it leads. */
int process_open(pid_t pid);
/* A duplicate of that process's descriptor. */
int process_take_fd(pid_t pid, int fd);

/* recv on a socket with SO_PASSCRED. The kernel names the sender. */
ssize_t process_receive(int socket, void *buffer, size_t size, int flags, struct ucred *sender);
