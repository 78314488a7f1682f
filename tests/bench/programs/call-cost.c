/*
 * call-cost CALL COUNT [TARGET]: prints the wall time of one call, or fails if any does.
 * The target of first-open is a folder that open-many has filled.
 */
#include <err.h>
#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/memory.h"
#include "base/timestamp.h"

static const char *target;

static bool ask_parent(long number)
{
	return getppid() >= 0;
}

static bool open_again(long number)
{
	return !close(open(target, O_RDONLY));
}

static bool open_next(long number)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/file-%ld", target, number);
	return !close(open(path, O_RDONLY));
}

static bool read_byte(long number)
{
	static int file;
	char byte;

	if (!number)
		file = open(target, O_RDONLY);
	return pread(file, &byte, 1, 0) == 1;
}

static bool create_and_delete(long number)
{
	return !close(open(target, O_WRONLY | O_CREAT | O_EXCL, 0600)) && !unlink(target);
}

/* Reads to the end, so that the server closes first and the client runs out of no ports. */
static bool fetch_byte(long number)
{
	static struct addrinfo *server;
	char reply[256];

	if (!server && getaddrinfo(target, "80", NULL, &server))
		return false;

	cleanup_fd int client = socket(server->ai_family, SOCK_STREAM, 0);
	return !connect(client, server->ai_addr, server->ai_addrlen) &&
	       dprintf(client, "GET /1 HTTP/1.1\r\nHost: %s\r\n\r\n", target) > 0 &&
	       recv(client, reply, sizeof(reply), MSG_WAITALL) > 0;
}

static bool start_process(long number)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(execl(target, target, NULL));
	return child > 0 && waitpid(child, &status, 0) > 0 && !status;
}

static const struct call {
	const char *name;
	bool (*make)(long number);
} calls[] = {
	{ "getppid", ask_parent },	 { "open", open_again },    { "first-open", open_next },
	{ "read", read_byte },		 { "connect", fetch_byte }, { "spawn", start_process },
	{ "create", create_and_delete },
};

int main(int argc, char **argv)
{
	long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	target = count > 0 && argv[3] ? argv[3] : "";
	array_for_each(call, calls) {
		if (count <= 0 || strcmp(call->name, argv[1]) != 0)
			continue;

		__u64 start = timestamp_now();
		for (long number = 0; number < count; number++)
			if (!call->make(number))
				err(1, "%s number %ld", call->name, number);
		printf("%.4f µs\n", (double)(timestamp_now() - start) / 1e3 / (double)count);
		return 0;
	}
	errx(2, "usage: call-cost CALL COUNT [TARGET]");
}
