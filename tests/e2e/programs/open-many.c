/*
 * open-many make FOLDER COUNT: makes that many files.
 * open-many read FOLDER COUNT RATE: opens each, RATE a second at most. Prints the rate reached.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BURST 200

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	int reads = argc == 5 && !strcmp(argv[1], "read");

	if (!reads && (argc != 4 || strcmp(argv[1], "make") != 0))
		errx(2, "usage: open-many make FOLDER COUNT | read FOLDER COUNT RATE");
	if (chdir(argv[2]))
		err(1, "%s", argv[2]);

	long count = strtol(argv[3], NULL, 10);
	double rate = reads ? strtod(argv[4], NULL) : 0, start = seconds();
	for (long i = 0; i < count; i++) {
		char name[32];

		snprintf(name, sizeof(name), "file-%ld", i);
		int file = open(name, reads ? O_RDONLY : O_WRONLY | O_CREAT, 0644);
		/* An empty file holds nothing to read, and a hole takes no room. */
		if (file < 0 || (!reads && ftruncate(file, 1)) || close(file))
			err(1, "%s", name);
		while (reads && i % BURST == 0 && seconds() - start < (double)i / rate)
			usleep(100);
	}
	if (reads)
		printf("%.0f a second, in %.1f s of CPU\n", (double)count / (seconds() - start),
		       (double)clock() / CLOCKS_PER_SEC);
	return 0;
}
