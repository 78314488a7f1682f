#include "sandbox/cgroup.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "base/runtime.h"

#define FILEID_KERNFS 0xfe
#define KILL_WAIT_MS 10000

/*
 * A mount of the caller's cgroup, made for the purpose. It needs no mount table, so it works on
 * hybrid hosts and where /sys is hidden. Made from a cgroup namespace of its own, it is rooted at
 * that cgroup and leaves the host's mount options alone.
 */
static int open_own_cgroup(void)
{
	cleanup_fd int home = open("/proc/self/ns/cgroup", O_RDONLY | O_CLOEXEC);
	if (home < 0 || unshare(CLONE_NEWCGROUP))
		return -errno;

	cleanup_fd int context = fsopen("cgroup2", FSOPEN_CLOEXEC);
	if (context < 0 || setns(home, CLONE_NEWCGROUP) ||
	    fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		return -errno;

	cleanup_fd int mount = fsmount(context, FSMOUNT_CLOEXEC, 0);
	return or_errno(mount < 0 ? -1 : openat(mount, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

static int open_by_id(int any_cgroup, __u64 id)
{
	cleanup_free struct file_handle *handle = must(malloc(sizeof(*handle) + sizeof(id)));

	*handle = (struct file_handle){ .handle_bytes = sizeof(id), .handle_type = FILEID_KERNFS };
	memcpy(handle->f_handle, &id, sizeof(id));
	return or_errno(open_by_handle_at(any_cgroup, handle, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

static __u64 id_of(int cgroup)
{
	struct stat status;

	return fstat(cgroup, &status) ? 0 : status.st_ino;
}

int cgroup_kill(int cgroup)
{
	cleanup_fd int trigger = openat(cgroup, "cgroup.kill", O_WRONLY | O_CLOEXEC);
	cleanup_fd int events = openat(cgroup, "cgroup.events", O_RDONLY | O_CLOEXEC);
	char state[128] = "";

	if (trigger < 0 || events < 0 || write(trigger, "1", 1) < 0)
		return -errno;
	while (pread(events, state, sizeof(state) - 1, 0) > 0 && !strstr(state, "populated 0"))
		if (poll(&(struct pollfd){ .fd = events, .events = POLLPRI }, 1, KILL_WAIT_MS) == 0)
			return -EBUSY;
	return 0;
}

static int destroy(int parent, const char *name)
{
	cleanup_fd int cgroup = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (cgroup < 0)
		return errno == ENOENT ? 0 : -errno;

	int error = cgroup_kill(cgroup);
	return error ? error : or_errno(unlinkat(parent, name, AT_REMOVEDIR));
}

/* A claim is a file with the name of its cgroup, in which stands the id of the parent. */
static void remove_abandoned(int claims, int any_cgroup)
{
	cleanup_dir DIR *folder = fdopendir(openat(claims, ".", O_RDONLY | O_CLOEXEC));
	const struct dirent *entry;

	while (folder && (entry = readdir(folder))) {
		const char *parent_id = strchr(entry->d_name, '-');
		if (!parent_id)
			continue;

		cleanup_fd int claim = openat(claims, entry->d_name, O_RDONLY | O_CLOEXEC);
		if (claim < 0 || flock(claim, LOCK_EX | LOCK_NB))
			continue;

		cleanup_fd int parent = open_by_id(any_cgroup, strtoull(parent_id + 1, NULL, 10));
		if (parent == -ESTALE || (parent >= 0 && !destroy(parent, entry->d_name)))
			unlinkat(claims, entry->d_name, 0);
	}
}

int cgroup_create(struct cgroup *cgroup)
{
	cleanup_fd int claims = runtime_lock("cgroups");
	if (claims < 0)
		return claims;

	cleanup_fd int parent = open_own_cgroup();
	if (parent < 0)
		return log_errno(parent, "cannot reach cgroup v2");
	remove_abandoned(claims, parent);

	snprintf(cgroup->name, sizeof(cgroup->name), "driftgate-%llu-%08x", id_of(parent),
		 arc4random());
	cleanup_fd int claim = openat(claims, cgroup->name, O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (claim < 0 || flock(claim, LOCK_EX) || mkdirat(parent, cgroup->name, 0755))
		return log_errno(-errno, "cannot make a cgroup");

	cgroup->fd = openat(parent, cgroup->name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (cgroup->fd < 0 || fchmod(cgroup->fd, 0755))
		return log_errno(-errno, "cannot open the run's cgroup");
	cgroup->id = id_of(cgroup->fd);
	cgroup->parent = take_fd(parent);
	cgroup->claim = take_fd(claim);
	return 0;
}

void cgroup_remove(struct cgroup *cgroup)
{
	cleanup_fd int claims = runtime_lock("cgroups");
	int error = destroy(cgroup->parent, cgroup->name);

	if (error)
		log_cause(error, "cannot remove the cgroup %s; the next run will", cgroup->name);
	else
		unlinkat(claims, cgroup->name, 0);
	close_fd(&cgroup->claim);
}

int cgroup_processes(int cgroup, pids_t *pids)
{
	int fd = openat(cgroup, "cgroup.procs", O_RDONLY | O_CLOEXEC);
	cleanup_file FILE *list = fd < 0 ? NULL : fdopen(fd, "r");
	char line[32];

	if (!list)
		return -errno;
	while (fgets(line, sizeof(line), list))
		list_add(pids, (pid_t)strtol(line, NULL, 10));
	return 0;
}
