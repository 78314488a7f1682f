/* A file's content as the pieces in which it differs from an earlier version. */
#pragma once

#include "undo/content.h"

/* What has to be known of the earlier version. Its bytes need not be at hand. */
struct delta_base {
	const uint64_t *blocks;
	uint64_t size;
};

/*
 * Reads the file's first `size` bytes into the digest. Returns the size of `*pieces`, or -EFBIG if
 * that would pass `limit`.
 */
ssize_t delta_make(int fd, uint64_t size, const struct delta_base *base, size_t limit,
		   struct digest *digest, char **pieces);
/* To a file that holds the earlier version. */
int delta_apply(int fd, uint64_t size, const char *pieces, size_t pieces_size);
