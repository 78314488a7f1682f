#include "gate/call.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>
#include <sys/uio.h>

#include "base/process.h"
#include "gate/gate.h"

#define PAGE_BYTES 4096

/* A thread's id can pass to another process once it is dead, so look after each use of it. */
static bool still_waits(const struct call *call)
{
	return !TEMP_FAILURE_RETRY(
		ioctl(call->gate->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call->id));
}

static int fd_of_caller(const struct call *call, int fd)
{
	if (fd < 0 || still_waits(call))
		return fd;
	close(fd);
	return -ESRCH;
}

int call_open_proc(const struct call *call, const char *entry, int flags)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%d/%s", call->tid, entry);
	return fd_of_caller(call, with_ptrace(open(path, flags | O_CLOEXEC)));
}

static unsigned long long status_field(const char *status, const char *name, int base)
{
	const char *line = strstr(status, name);

	return line ? strtoull(line + strlen(name), NULL, base) : 0;
}

/* The file stays open for the thread's next call. Once its thread is dead, it cannot be read. */
static ssize_t read_status(const struct call *call, char *status, size_t capacity)
{
	static __thread int file = -EBADF;
	static __thread pid_t tid;

	ssize_t size = tid == call->tid ? pread(file, status, capacity, 0) : -1;
	if (size >= 0)
		return still_waits(call) ? size : -ESRCH;

	close_fd(&file);
	tid = call->tid;
	file = call_open_proc(call, "status", O_RDONLY);
	return file < 0 ? file : or_errno(read(file, status, capacity));
}

int call_caller(const struct call *call, struct caller *caller)
{
	char status[8192];

	ssize_t size = read_status(call, status, sizeof(status) - 1);
	if (size < 0)
		return (int)size;
	status[size] = '\0';

	unsigned long long open_to = ~status_field(status, "\nSigBlk:", 16);
	*caller = (struct caller){
		.pid = (pid_t)status_field(status, "\nTgid:", 10),
		.threads = status_field(status, "\nThreads:", 10),
		.umask = status_field(status, "\nUmask:", 8),
	};
	/* The kernel gives a process's signal to its first thread, unless that blocks it. */
	if (status_field(status, "\nShdPnd:", 16) & open_to)
		caller->signalled = caller->pid == call->tid ? SIGNALLED : SIGNALLED_PERHAPS;
	if (status_field(status, "\nSigPnd:", 16) & open_to)
		caller->signalled = SIGNALLED;
	return 0;
}

static int copied(const struct call *call, ssize_t count, size_t size)
{
	if (count >= 0 && !still_waits(call))
		return -ESRCH;
	return count < 0 ? (int)count : (size_t)count == size ? 0 : -EFAULT;
}

int call_read(const struct call *call, __u64 address, void *buffer, size_t size)
{
	struct iovec here = { buffer, size }, there = { (void *)address, size };

	return copied(call, with_ptrace(process_vm_readv(call->tid, &here, 1, &there, 1, 0)), size);
}

int call_write(const struct call *call, __u64 address, const void *buffer, size_t size)
{
	struct iovec here = { (void *)buffer, size }, there = { (void *)address, size };

	if (!still_waits(call))
		return -ESRCH;
	return copied(call, with_ptrace(process_vm_writev(call->tid, &here, 1, &there, 1, 0)),
		      size);
}

int call_read_string(const struct call *call, __u64 address, char *buffer, size_t size)
{
	/* The page after the string's last may not be there. */
	for (size_t done = 0, part; done < size; done += part) {
		part = PAGE_BYTES - (address + done) % PAGE_BYTES;
		if (part > size - done)
			part = size - done;

		int error = call_read(call, address + done, buffer + done, part);
		if (error || memchr(buffer + done, '\0', part))
			return error;
	}
	return -ENAMETOOLONG;
}

int call_take_fd(const struct call *call, int fd)
{
	if (fd == AT_FDCWD)
		return call_open_proc(call, "cwd", O_PATH);

	/* Before Linux 6.9 this fails unless the caller is its process's first thread. */
	int taken = process_take_fd(call->tid, fd);
	struct caller caller;

	if (taken < 0 && taken != -EBADF && !call_caller(call, &caller))
		taken = process_take_fd(caller.pid, fd);
	return fd_of_caller(call, taken);
}

static int add_fd(const struct call *call, int fd, bool close_on_exec, __u32 flags)
{
	struct seccomp_notif_addfd addition = {
		.id = call->id,
		.flags = flags,
		.srcfd = fd,
		.newfd_flags = close_on_exec ? O_CLOEXEC : 0,
	};

	return or_errno(ioctl(call->gate->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &addition));
}

int call_give_fd(const struct call *call, int fd, bool close_on_exec)
{
	return add_fd(call, fd, close_on_exec, 0);
}

long call_return_fd(const struct call *call, int fd, bool close_on_exec)
{
	int result = add_fd(call, fd, close_on_exec, SECCOMP_ADDFD_FLAG_SEND);

	return result < 0 ? result : CALL_ANSWERED;
}

int call_answer(const struct call *call, long result)
{
	struct seccomp_notif_resp response = { .id = call->id };

	if (result == CALL_ANSWERED)
		return 0;
	if (result == CALL_CONTINUE)
		response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
	else if (result < 0)
		response.error = (__s32)result;
	else
		response.val = result;
	return or_errno(TEMP_FAILURE_RETRY(
		ioctl(call->gate->listener, SECCOMP_IOCTL_NOTIF_SEND, &response)));
}
