#include "undo/content.h"

#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/log.h"

#define CHUNK_SIZE 32768

static int copy_range(int source, int target, off_t start, off_t end)
{
	if (lseek(target, start, SEEK_SET) < 0)
		return -errno;
	while (start < end) {
		ssize_t count = TEMP_FAILURE_RETRY(sendfile(target, source, &start, end - start));

		if (count <= 0)
			return count ? -errno : 0;
	}
	return 0;
}

/* The target holds the source's first `kept` bytes, and no more. */
static int copy_rest(int source, int target, off_t kept)
{
	struct stat status;

	if (!ioctl(target, FICLONE, source))
		return 0;
	if (fstat(source, &status))
		return -errno;
	if (status.st_blocks * 512 >= status.st_size)
		return copy_range(source, target, kept, status.st_size);

	for (off_t start, end = kept; (start = lseek(source, end, SEEK_DATA)) >= 0;) {
		end = lseek(source, start, SEEK_HOLE);

		int error = end < 0 ? -errno : copy_range(source, target, start, end);
		if (error)
			return error;
	}
	return errno == ENXIO ? or_errno(ftruncate(target, status.st_size)) : -errno;
}

int content_copy(int source, int target)
{
	return copy_rest(source, target, 0);
}

/* `common` gets the number of first bytes that agree. */
static enum likeness compare(int file, int model, off_t *common)
{
	char ours[CHUNK_SIZE], theirs[CHUNK_SIZE];

	for (*common = 0;;) {
		ssize_t have = pread(file, ours, CHUNK_SIZE, *common);
		ssize_t want = pread(model, theirs, CHUNK_SIZE, *common);

		if (have < 0 || want < have || memcmp(ours, theirs, have) != 0) {
			for (ssize_t i = 0; i < have && i < want && ours[i] == theirs[i]; i++)
				++*common;
			return CONTENT_DIFFERENT;
		}
		*common += have;
		if (have < CHUNK_SIZE)
			return have == want ? CONTENT_SAME : CONTENT_BEGUN;
	}
}

enum likeness content_compare(int file, int model)
{
	return compare(file, model, &(off_t){ 0 });
}

/* It keeps the beginning that agrees: to free blocks and take new ones costs ten times as much. */
int content_restore(int source, int file)
{
	cleanup_fd int present = file_reopen(file, O_RDONLY);
	off_t kept;

	if (compare(present, source, &kept) == CONTENT_SAME)
		return 0;

	cleanup_fd int target = file_reopen(file, O_WRONLY);
	if (target < 0)
		return target;

	int error = or_errno(ftruncate(target, kept)) ?: copy_rest(source, target, kept);
	/* On its way to the disk at once, as ext4 and XFS have it for a file that was emptied. */
	if (!error && lseek(target, 0, SEEK_END) > kept)
		(void)sync_file_range(target, kept, 0, SYNC_FILE_RANGE_WRITE);
	return error;
}

uint64_t content_checksum(int file)
{
	cleanup_fd int fd = file_reopen(file, O_RDONLY | O_NONBLOCK | O_NOATIME);
	unsigned char chunk[CHUNK_SIZE];
	uint64_t sum = 0;
	ssize_t count;

	if (fd == -EPERM)
		fd = file_reopen(file, O_RDONLY | O_NONBLOCK);
	while ((count = read(fd, chunk, sizeof(chunk))) > 0)
		sum = crc32(sum, chunk, count);
	return count ? 0 : sum + 1;
}
