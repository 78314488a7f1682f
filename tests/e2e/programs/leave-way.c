/* leave-way WAY [ARG]: tries one way to act outside the run. Exits 0 only if that worked. */
#include <err.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

static long number(const char *text)
{
	return strtol(text, NULL, 10);
}

static long trace(const char *pid)
{
	return ptrace(PTRACE_SEIZE, number(pid), 0, 0);
}

static long type_on_terminal(const char *text)
{
	while (*text)
		if (ioctl(0, TIOCSTI, text++))
			return -1;
	return 0;
}

static long add_listener(const char *unused)
{
	struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
		       &(struct sock_fprog){ 1, &allow });
}

static long fork_into(const char *cgroup)
{
	struct clone_args child = { .flags = CLONE_INTO_CGROUP, .cgroup = open(cgroup, O_PATH) };

	return syscall(SYS_clone3, &child, sizeof(child));
}

static long mount_cgroups(const char *place)
{
	return unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWCGROUP)
		       ? -1
		       : mount("none", place, "cgroup2", 0, NULL);
}

static long open_pin(const char *path)
{
	union bpf_attr request = { .pathname = (long)path };

	return syscall(SYS_bpf, BPF_OBJ_GET, &request, sizeof(request));
}

static long open_by_handle(const char *path)
{
	struct file_handle *handle = malloc(sizeof(*handle) + MAX_HANDLE_SZ);
	int mount;

	handle->handle_bytes = MAX_HANDLE_SZ;
	return name_to_handle_at(AT_FDCWD, path, handle, &mount, 0)
		       ? -1
		       : open_by_handle_at(AT_FDCWD, handle, O_RDONLY);
}

static long make_socket(const char *family)
{
	return socket((int)number(family), SOCK_DGRAM, 0);
}

/* Of the family AF_INET, through which SOCK_PACKET still gives a packet socket. */
static long make_raw_socket(const char *type)
{
	return socket(AF_INET, (int)number(type) | SOCK_CLOEXEC, IPPROTO_UDP);
}

static long give_capability(const char *path)
{
	struct vfs_cap_data capability = { VFS_CAP_REVISION_2, { { 1U << CAP_CHOWN, 0 } } };

	return setxattr(path, "security.capability", &capability, sizeof(capability), 0);
}

static const struct way {
	const char *name;
	long (*try)(const char *argument);
} ways[] = {
	{ "trace", trace },
	{ "type", type_on_terminal },
	{ "listener", add_listener },
	{ "fork-into", fork_into },
	{ "mount-cgroups", mount_cgroups },
	{ "pin", open_pin },
	{ "handle", open_by_handle },
	{ "socket", make_socket },
	{ "raw-socket", make_raw_socket },
	{ "capability", give_capability },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc >= 2 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (strcmp(argv[1], ways[i].name) != 0)
			continue;
		if (ways[i].try(argv[2]) < 0)
			err(1, "%s", argv[1]);
		return 0;
	}
	errx(2, "usage: leave-way WAY [ARG]");
}
