/*
 * fast-host ADDRESS: answers "GET /N" with N zero bytes, and closes. It logs and copies nothing, so
 * that the client sets the pace.
 */
#include <arpa/inet.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define CHUNK_BYTES (1 << 20)

/* The size that is asked for, or -1. */
static long read_request(int client)
{
	char request[4096] = "";

	for (size_t used = 0; !strstr(request, "\r\n\r\n");) {
		ssize_t size = read(client, request + used, sizeof(request) - 1 - used);

		if (size <= 0)
			return -1;
		used += size;
	}
	return strtol(request + strlen("GET /"), NULL, 10);
}

static void answer(int client, int zeros, long left)
{
	char head[128];
	int size = snprintf(head, sizeof(head),
			    "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %ld\r\n\r\n",
			    left);
	ssize_t sent = send(client, head, size, MSG_MORE);

	for (; sent > 0 && left > 0; left -= sent)
		sent = sendfile(client, zeros, &(off_t){ 0 }, left);
}

int main(int argc, char **argv)
{
	struct sockaddr_in address = { .sin_family = AF_INET, .sin_port = htons(80) };
	int server = socket(AF_INET, SOCK_STREAM, 0), zeros = memfd_create("zeros", 0);

	if (argc != 2 || !inet_aton(argv[1], &address.sin_addr))
		errx(2, "usage: fast-host ADDRESS");
	if (ftruncate(zeros, CHUNK_BYTES) || bind(server, &address, sizeof(address)) ||
	    listen(server, SOMAXCONN))
		err(1, "%s", argv[1]);
	signal(SIGPIPE, SIG_IGN);
	for (;;) {
		int client = accept(server, NULL, NULL);
		long size = read_request(client);

		if (size >= 0)
			answer(client, zeros, size);
		close(client);
	}
}
