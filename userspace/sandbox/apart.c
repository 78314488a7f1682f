#include "sandbox/apart.h"

#include <linux/landlock.h>
#include <sys/pidfd.h>
#include <sys/syscall.h>

#include "base/process.h"
#include "sandbox/cgroup.h"

/* Linux 6.12 */
#define SCOPES_VERSION 6
#define SCOPE_SIGNAL (1ULL << 1)

struct ruleset {
	__u64 files, network, scopes;
};

/*
 * Any Landlock domain keeps tracing inside itself, but it has to restrict something too. Before
 * there were scopes that is a right which the run lacks anyway, and then it cannot mount.
 */
int apart_shut_in(void)
{
	long version =
		syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	struct ruleset ruleset =
		version >= SCOPES_VERSION
			? (struct ruleset){ .scopes = SCOPE_SIGNAL }
			: (struct ruleset){ .files = LANDLOCK_ACCESS_FS_MAKE_BLOCK };
	cleanup_fd int domain =
		(int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof(ruleset), 0);

	if (domain < 0 || syscall(SYS_landlock_restrict_self, domain, 0))
		return log_errno(-errno, "the task's `processes` needs Landlock among the kernel's "
					 "security modules");
	return 0;
}

/* Outside the run, which may be frozen, and outside the group that a shell would kill. */
static _Noreturn void keep(int init, int cgroup)
{
	int fds[] = { init, cgroup };

	process_detach(KEEPER_NAME, fds, ARRAY_SIZE(fds));
	process_await(fds[0]);
	_exit(cgroup_kill(fds[1]) != 0);
}

int apart_start_keeper(pid_t init, int cgroup)
{
	cleanup_fd int process = pidfd_open(init, 0);
	pid_t keeper = process < 0 ? -1 : fork();

	if (keeper == 0)
		keep(process, cgroup);
	return keeper < 0 ? log_errno(-errno, "cannot start the run's keeper") : 0;
}
