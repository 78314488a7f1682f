/*
 * signal-storm ROUNDS restart|interrupt: makes and removes a folder under a 1 kHz timer. Prints how
 * many calls were interrupted, and how many had any other surprise, as a call made twice would.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void count_signal(int signal)
{
	signals++;
}

int main(int argc, char **argv)
{
	long interrupted = 0, surprises = 0;

	if (argc != 3)
		return fputs("usage: signal-storm ROUNDS restart|interrupt\n", stderr), 2;

	struct sigaction action = { .sa_handler = count_signal,
				    .sa_flags = strcmp(argv[2], "restart") ? 0 : SA_RESTART };
	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 1000 }, { 0, 1000 } }, NULL);

	for (long done = 0, calls = 2 * strtol(argv[1], NULL, 10); done < calls;) {
		int failed = done % 2 ? rmdir("storm") : mkdir("storm", 0700);

		if (failed && errno == EINTR) {
			interrupted++;
			continue;
		}
		surprises += failed != 0;
		done++;
	}
	printf("{\"signals\": %d, \"interrupted\": %ld, \"surprises\": %ld}\n", signals,
	       interrupted, surprises);
	return 0;
}
