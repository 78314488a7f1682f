/*
 * file-calls SEED COUNT: makes random file calls in ./tree, and prints each result with what the
 * names involved then look like. The same seed on the same tree prints the same.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(array) ((array)[below(COUNT(array))])
#define FIRST_FD 3
#define FDS 8

struct place {
	int dirfd;
	char path[128];
};

static unsigned int below(size_t limit)
{
	return random() % limit;
}

static int some_fd(void)
{
	return FIRST_FD + (int)below(FDS);
}

/* No name outside the tree is made or removed. */
static struct place some_place(bool for_name)
{
	static const char *const names[] = { "a", "b", "c", "d" };
	static const char *const starts[] = { "./", "../tree/", "/proc/self/cwd/",
					      "/proc/thread-self/cwd//" };
	static const char *const ends[] = { "/", "/.", "//", "/./a" };
	struct place place = { .dirfd = AT_FDCWD };
	char *end = place.path;

	switch (below(24)) {
	case 0:
		sprintf(place.path, !for_name && below(2) ? "/dev/fd/%d" : "/proc/self/fd/%d/a",
			some_fd());
		return place;
	case 1:
		return place;
	case 2 ... 3:
		end = stpcpy(end, PICK(starts));
		break;
	case 4 ... 6:
		place.dirfd = some_fd();
		break;
	default:
		break;
	}
	end = stpcpy(end, PICK(names));
	for (int depth = 0; depth < 3 && !below(2 + 2 * depth); depth++)
		end += sprintf(end, "/%s", PICK(names));
	if (!below(12))
		stpcpy(end, PICK(ends));
	return place;
}

static mode_t some_mode(void)
{
	static const mode_t modes[] = {
		0777, 0777, 0755, 0755, 0755, 0700, 0700, 02775, 0644, 0555
	};

	return PICK(modes);
}

static int some_flags(const int flags[], size_t count)
{
	int chosen = 0;

	for (size_t i = 0; i < count; i++)
		chosen |= below(4) ? 0 : flags[i];
	return chosen;
}

static int open_somehow(const struct place *place, int flags)
{
	static const int bounds[] = { RESOLVE_BENEATH, RESOLVE_IN_ROOT, RESOLVE_NO_SYMLINKS,
				      RESOLVE_NO_MAGICLINKS };
	struct open_how how = { .flags = flags, .mode = some_mode() };
	long fd;

	if (below(3))
		return openat(place->dirfd, place->path, flags, how.mode);
	how.resolve = some_flags(bounds, COUNT(bounds));
	how.flags &= flags & O_PATH ? O_PATH | O_NOFOLLOW | O_CLOEXEC : ~0;
	how.mode = how.flags & (O_CREAT | O_TMPFILE) ? how.mode : 0;
	/* A rename anywhere on the machine can make it ask for another try. */
	do
		fd = syscall(SYS_openat2, place->dirfd, place->path, &how, sizeof(how));
	while (fd < 0 && errno == EAGAIN);
	return (int)fd;
}

static long do_open(const struct place *one, const struct place *other)
{
	static const int access[] = { O_RDONLY, O_WRONLY, O_RDWR, O_WRONLY | O_CREAT,
				      O_RDWR | O_CREAT };
	static const int more[] = { O_CREAT, O_EXCL, O_TRUNC, O_APPEND, O_NOFOLLOW, O_CLOEXEC };
	static const int rare[] = { O_DIRECTORY, O_PATH, O_TMPFILE };
	int flags = PICK(access) | O_NONBLOCK;

	flags |= some_flags(more, COUNT(more));
	flags |= below(8) ? 0 : PICK(rare);
	if (flags & O_DIRECTORY)
		flags &= ~O_CREAT; /* kernels differ on the pair */
	close(some_fd());

	int fd = open_somehow(one, flags);
	if (fd < 0)
		return fd;
	printf(" %o: fd flags %d, status %o", flags, fcntl(fd, F_GETFD),
	       fcntl(fd, F_GETFL) & ~O_NOFOLLOW);
	printf(", wrote %d", dprintf(fd, "%ld", random()));
	if (fd >= FIRST_FD + FDS)
		close(fd);
	return fd;
}

static long do_unlink(const struct place *one, const struct place *other)
{
	return unlinkat(one->dirfd, one->path, 0);
}

static long do_rmdir(const struct place *one, const struct place *other)
{
	return below(2) ? rmdir(one->path) : unlinkat(one->dirfd, one->path, AT_REMOVEDIR);
}

static long do_mkdir(const struct place *one, const struct place *other)
{
	return mkdirat(one->dirfd, one->path, some_mode());
}

static long do_mknod(const struct place *one, const struct place *other)
{
	return mknodat(one->dirfd, one->path, below(2) ? S_IFIFO | 0666 : 0666, 0);
}

static long do_symlink(const struct place *one, const struct place *other)
{
	static const char *const targets[] = { "a",	    "b",   "c/d",
					       "d/",	    "./c", "/proc/self/cwd/b",
					       "../tree/a", "" };

	return symlinkat(PICK(targets), one->dirfd, one->path);
}

static long do_link(const struct place *one, const struct place *other)
{
	return linkat(one->dirfd, one->path, other->dirfd, other->path,
		      below(2) ? AT_SYMLINK_FOLLOW : 0);
}

static long do_rename(const struct place *one, const struct place *other)
{
	static const unsigned int flags[] = { 0, 0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE };

	return renameat2(one->dirfd, one->path, other->dirfd, other->path, PICK(flags));
}

static long do_truncate(const struct place *one, const struct place *other)
{
	return truncate(one->path, (off_t)below(50) - 1);
}

static long do_chmod(const struct place *one, const struct place *other)
{
	mode_t mode = some_mode();

	return below(3) ? fchmodat(one->dirfd, one->path, mode, 0) : fchmod(some_fd(), mode);
}

static long do_chown(const struct place *one, const struct place *other)
{
	static const int flags[] = { AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH };
	uid_t owner = below(4) ? getuid() : 1;

	if (!below(3))
		return fchown(some_fd(), owner, -1);
	return fchownat(one->dirfd, one->path, owner, getgid(), some_flags(flags, COUNT(flags)));
}

static long do_times(const struct place *one, const struct place *other)
{
	static const long parts[] = { 0, 5, UTIME_OMIT, UTIME_NOW, -1 };
	struct timespec times[] = { { 1000, 0 }, { 2000, 0 } };

	times[0].tv_nsec = PICK(parts);
	times[1].tv_nsec = PICK(parts);
	if (!below(3))
		return futimens(some_fd(), times);
	return utimensat(one->dirfd, one->path, times, below(2) ? AT_SYMLINK_NOFOLLOW : 0);
}

static long do_xattr(const struct place *one, const struct place *other)
{
	size_t size = below(5);
	int flags = (int)below(3);

	switch (below(4)) {
	case 0:
		return removexattr(one->path, "user.note");
	case 1:
		return lsetxattr(one->path, "user.note", "text", size, flags);
	case 2:
		return fsetxattr(some_fd(), "user.note", "text", size, flags);
	default:
		return setxattr(one->path, "user.note", "text", size, flags);
	}
}

static long do_umask(const struct place *one, const struct place *other)
{
	static const mode_t masks[] = { 0, 002, 022, 077 };

	return umask(PICK(masks));
}

static void show(const struct place *place)
{
	struct stat status;

	printf(" [%d %s", place->dirfd, place->path);
	if (!fstatat(place->dirfd, place->path, &status, AT_SYMLINK_NOFOLLOW))
		printf(": %o, %lu links, %ld bytes%s", status.st_mode,
		       (unsigned long)status.st_nlink,
		       S_ISREG(status.st_mode) ? (long)status.st_size : 0,
		       status.st_mtime == 2000 ? ", time set" : "");
	putchar(']');
}

#define CALL(name)               \
	{                        \
#name, do_##name \
	}

static const struct {
	const char *name;
	long (*make)(const struct place *one, const struct place *other);
} calls[] = {
	CALL(open),    CALL(open),  CALL(open),	  CALL(open),	CALL(unlink), CALL(unlink),
	CALL(unlink),  CALL(rmdir), CALL(mkdir),  CALL(mkdir),	CALL(mkdir),  CALL(mknod),
	CALL(symlink), CALL(link),  CALL(rename), CALL(rename), CALL(rename), CALL(truncate),
	CALL(chmod),   CALL(chown), CALL(times),  CALL(xattr),	CALL(umask),
};

int main(int argc, char **argv)
{
	if (argc != 3 || chdir("tree"))
		return fputs("usage: file-calls SEED COUNT, beside a folder named tree\n", stderr),
		       2;
	closefrom(FIRST_FD);
	signal(SIGPIPE, SIG_IGN);
	srandom(strtoul(argv[1], NULL, 10));
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
		size_t which = below(COUNT(calls));
		bool for_name =
			strstr("unlink rmdir mkdir mknod symlink rename", calls[which].name);
		struct place one = some_place(for_name), other = some_place(for_name);

		printf("%s", calls[which].name);
		long result = calls[which].make(&one, &other);
		if (result < 0)
			printf(" = %s", strerrorname_np(errno));
		else
			printf(" = %ld", result);
		show(&one);
		show(&other);
		putchar('\n');
	}
	return 0;
}
