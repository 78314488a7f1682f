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

int content_copy(int source, int target)
{
	struct stat status;

	if (!ioctl(target, FICLONE, source))
		return 0;
	if (fstat(source, &status))
		return -errno;
	if (status.st_blocks * 512 >= status.st_size)
		return copy_range(source, target, 0, status.st_size);

	for (off_t start, end = 0; (start = lseek(source, end, SEEK_DATA)) >= 0;) {
		end = lseek(source, start, SEEK_HOLE);

		int error = end < 0 ? -errno : copy_range(source, target, start, end);
		if (error)
			return error;
	}
	return errno == ENXIO ? or_errno(ftruncate(target, status.st_size)) : -errno;
}

enum likeness content_compare(int file, int model)
{
	char ours[CHUNK_SIZE], theirs[CHUNK_SIZE];

	for (off_t offset = 0;; offset += CHUNK_SIZE) {
		ssize_t have = pread(file, ours, CHUNK_SIZE, offset);
		ssize_t want = pread(model, theirs, CHUNK_SIZE, offset);

		if (have < 0 || want < have || memcmp(ours, theirs, have) != 0)
			return CONTENT_DIFFERENT;
		if (have < CHUNK_SIZE)
			return have == want ? CONTENT_SAME : CONTENT_BEGUN;
	}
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
