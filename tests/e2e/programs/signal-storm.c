/*
 * signal-storm ROUNDS restart|interrupt: makes and removes a folder and a file under a 1 kHz
 * timer. Prints how many calls were interrupted, and how many had any other surprise, as a call
 * made twice would.
 */
#include <errno.h>
#include <fcntl.h>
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

static int take_step(long step)
{
	if (step % 2)
		return step % 4 == 1 ? rmdir("storm") : unlink("storm");
	if (step % 4 == 0)
		return mkdir("storm", 0700);

	int file = open("storm", O_WRONLY | O_CREAT | O_EXCL, 0600);
	return file < 0 ? file : close(file);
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
		int failed = take_step(done);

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
