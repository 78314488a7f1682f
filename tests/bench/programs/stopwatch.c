/* stopwatch COMMAND [ARG]...: runs it and, if it succeeds, prints its wall time. */
#include <err.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/timestamp.h"

int main(int argc, char **argv)
{
	pid_t child;
	int status;

	if (argc < 2)
		errx(2, "usage: stopwatch COMMAND [ARG]...");

	__u64 start = timestamp_now();
	errno = posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ);
	if (errno || waitpid(child, &status, 0) < 0)
		err(127, "%s", argv[1]);
	if (status)
		return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	printf("%.3f ms\n", (double)(timestamp_now() - start) / 1e6);
	return 0;
}
