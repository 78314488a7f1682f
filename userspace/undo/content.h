/* Copies, compares and sums the bytes of regular files. None of this reads a file's holes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define BLOCK_BYTES 512
#define CHECKSUM_MARK (1ULL << 63) /* every checksum has this bit */

/* A checksum in the making. Blocks of zeros add nothing to it, so holes make no difference. */
struct digest {
	uint64_t sum;
	uint64_t *blocks; /* if set, gets the hash of each block below `block_count` */
	size_t block_count;
};

/* 0 for a block of zeros. */
uint64_t block_hash(const char *bytes, size_t size);
/* `offset` is that of a block. */
void digest_add(struct digest *digest, off_t offset, const char *bytes, size_t size);
uint64_t digest_checksum(const struct digest *digest, uint64_t size);

/* Of the file's first `size` bytes. 0 if they cannot be read. `digest` may be NULL. */
uint64_t content_checksum(int fd, uint64_t size, struct digest *digest);
/* What cannot be read is different. */
bool content_same(int one, int other);

/* Into an empty file: by reflink where the file system can, and keeping holes. */
int content_copy(int source, int target);
/* In place. It claims the room first, so a full disk leaves the target as it was. */
int content_overwrite(int source, int target);

enum writers {
	WRITERS_NONE,
	WRITERS_SOME,
	WRITERS_UNKNOWN, /* its file system does not tell, or not this process */
};

/* Whether any process has it open or mapped for writing. `fd` is open for reading only. */
enum writers content_writers(int fd);
/* Opens a file that may be O_PATH, and leaves its time of access alone if it can. */
int content_open(int file);
