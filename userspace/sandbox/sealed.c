#include "sandbox/sealed.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <poll.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/timestamp.h"
#include "sandbox/filter.h"
#include "sandbox/launch.h"

/* A pair of sockets stays possible, as programs use those for pipes. It can name no other. */
static int refuse_sockets(scmp_filter_ctx filter)
{
	static const int calls[] = { SCMP_SYS(socket), SCMP_SYS(connect), SCMP_SYS(sendmsg),
				     SCMP_SYS(sendmmsg) };

	int error = seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(sendto), 1,
				     SCMP_A4(SCMP_CMP_NE, 0, 0));
	array_for_each(call, calls)
		error = error ?: seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), *call, 0);
	return error;
}

static int enter_view(const struct sealed *sealed)
{
	struct view view = { .user = sealed->user };

	list_for_each(path, sealed->hidden)
		if (!paths_hold(&view.hidden, *path))
			list_add(&view.hidden, *path);
	/* A FIFO takes writes on a read-only mount too, and services keep theirs there. */
	list_add(&view.hidden, "/run");
	if (view_is_scratch(sealed->home))
		list_add(&view.revealed, (char *)sealed->home);

	/* The caller may have taken the user's rights, and mounting needs root's. */
	with_rights_of(&superuser);
	return view_enter(&view);
}

static _Noreturn void run_script(const struct sealed *sealed)
{
	int nothing = open("/dev/null", O_RDWR);

	if (setsid() > 0 && dup2(sealed->output, STDOUT_FILENO) >= 0 &&
	    dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDERR_FILENO) >= 0 &&
	    !enter_view(sealed) && !launch_drop_privileges(sealed->user) && !chdir("/") &&
	    filter_load(sealed->user->uid, refuse_sockets) >= 0 &&
	    !close_range(STDERR_FILENO + 1, ~0U, 0) && !prctl(PR_SET_PDEATHSIG, SIGKILL))
		execle("/bin/sh", "sh", "-c", sealed->script, NULL, sealed->environment);
	_exit(EXIT_FAILURE);
}

pid_t sealed_start(const struct sealed *sealed)
{
	struct clone_args arguments = { .flags = CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC,
					.exit_signal = SIGCHLD };
	pid_t pid = (pid_t)syscall(SYS_clone3, &arguments, sizeof(arguments));

	if (pid == 0)
		run_script(sealed);
	return pid;
}

bool sealed_await(pid_t pid, __u64 deadline)
{
	cleanup_fd int process = pidfd_open(pid, 0);
	__u64 now = clock_now(CLOCK_MONOTONIC);
	int milliseconds = now < deadline ? (int)((deadline - now) / (NANOSECONDS / 1000)) : 0;
	bool ended = poll(&(struct pollfd){ process, POLLIN, 0 }, 1, milliseconds) > 0;

	/* It is the first of its PID namespace, so the rest go with it. */
	pidfd_send_signal(process, SIGKILL, NULL, 0);
	waitpid(pid, NULL, 0);
	return ended;
}
