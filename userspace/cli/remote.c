#include "cli/remote.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/log.h"
#include "monitor/control.h"

#define REPLY_BYTES_MAX (64 << 20)

bool remote_is_inside(void)
{
	return !access(INSIDE_SOCKET, F_OK);
}

/* By way of a descriptor, since a socket's address is short. */
static int connect_to(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	cleanup_fd int file = open(path, O_PATH | O_CLOEXEC);
	cleanup_fd int fd = file < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	fd_link_format(address.sun_path, file);
	return fd < 0 || connect(fd, (void *)&address, sizeof(address)) ? -errno : take_fd(fd);
}

int remote_connect_inside(void)
{
	int fd = connect_to(INSIDE_SOCKET);

	return fd < 0 ? log_errno(fd, "cannot reach the run at " INSIDE_SOCKET) : fd;
}

int remote_connect_folder(const char *folder)
{
	cleanup_free char *path = text_format("%s/" CONTROL_SOCKET, folder);

	return connect_to(path);
}

int remote_connect(const char *state_dir, const char *which, struct run *run)
{
	if (remote_is_inside())
		return log_error(-EPERM, "a run cannot be steered from inside a run");

	int error = run_find(state_dir, which, run);
	if (error)
		return error;
	if (!run->live)
		return log_error(-ESRCH, "%s has ended", run->name);

	int fd = remote_connect_folder(run->folder);
	return fd < 0 ? log_errno(fd, "cannot reach %s", run->name) : fd;
}

int remote_connect_either(const char *state_dir, const char *which)
{
	cleanup(run_close) struct run run = { 0 };

	return remote_is_inside() ? remote_connect_inside()
				  : remote_connect(state_dir, which, &run);
}

json_t *remote_ask(int socket, json_t *request)
{
	cleanup_json json_t *reply =
		json_send(socket, request) ? NULL : json_receive(socket, REPLY_BYTES_MAX);
	const char *error = json_string_value(json_object_get(reply, "error"));

	if (reply && !error)
		return take_pointer(reply);
	log_line("%s", error ?: "the run has ended");
	return NULL;
}
