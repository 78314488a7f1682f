/*
 * path-swap TRIES HARMLESS FORBIDDEN: opens a path for writing again and again, while another
 * thread swaps it between the two. Prints how often each file was opened.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static volatile char path[4096];

static void *swap(void *data)
{
	char **paths = data;

	for (unsigned int turn = 0;; turn++) {
		const char *next = paths[turn % 2];

		for (size_t i = 0; i <= strlen(next); i++)
			path[i] = next[i];
		for (volatile int spin = 0; spin < 2000; spin++)
			;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long harmless = 0, forbidden = 0, refused = 0;
	struct stat wanted, opened;
	pthread_t thread;

	if (argc != 4 || stat(argv[3], &wanted) || pthread_create(&thread, NULL, swap, argv + 2))
		return fputs("usage: path-swap TRIES HARMLESS FORBIDDEN\n", stderr), 2;

	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		int fd = open((const char *)path, O_WRONLY);

		if (fd < 0 || fstat(fd, &opened))
			refused++;
		else if (opened.st_ino == wanted.st_ino)
			forbidden++;
		else
			harmless++;
		close(fd);
	}
	printf("{\"harmless\": %ld, \"forbidden\": %ld, \"refused\": %ld}\n", harmless, forbidden,
	       refused);
	return 0;
}
