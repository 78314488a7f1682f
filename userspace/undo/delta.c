#include "undo/delta.h"

#include <string.h>
#include <sys/param.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/log.h"

#define CHUNK_BYTES (128 * BLOCK_BYTES)

/* Its bytes follow. */
struct piece {
	uint32_t offset;
	uint32_t size;
};

struct pieces {
	char *bytes;
	size_t size;
	struct piece last;
};

/* How many of the block's first bytes are the base's. Its last block may have grown since. */
static size_t unchanged(const struct delta_base *base, uint64_t offset, const char *block,
			size_t size, uint64_t hash)
{
	size_t known = offset < base->size ? MIN(base->size - offset, BLOCK_BYTES) : 0;

	if (!known || known > size)
		return 0;
	if (known < size)
		hash = block_hash(block, known);
	return hash == base->blocks[offset / BLOCK_BYTES] ? known : 0;
}

static void add(struct pieces *pieces, uint32_t offset, const char *bytes, uint32_t size)
{
	struct piece *last = &pieces->last;

	if (!pieces->size || last->offset + last->size != offset) {
		*last = (struct piece){ offset, 0 };
		pieces->size += sizeof(*last);
	}
	memcpy(pieces->bytes + pieces->size, bytes, size);
	pieces->size += size;
	last->size += size;
	memcpy(pieces->bytes + pieces->size - last->size - sizeof(*last), last, sizeof(*last));
}

ssize_t delta_make(int fd, uint64_t size, const struct delta_base *base, size_t limit,
		   struct digest *digest, char **made)
{
	cleanup_free char *bytes = must(malloc(limit + sizeof(struct piece) + BLOCK_BYTES));
	struct pieces pieces = { .bytes = bytes };
	char chunk[CHUNK_BYTES];

	for (uint64_t offset = 0; offset < size; offset += BLOCK_BYTES) {
		ssize_t wanted = MIN(size - offset, CHUNK_BYTES);
		const char *block = chunk + offset % CHUNK_BYTES;
		size_t length = MIN(size - offset, BLOCK_BYTES);

		if (block == chunk && file_read_at(fd, chunk, wanted, (off_t)offset) != wanted)
			return -EIO;
		digest_add(digest, (off_t)offset, block, length);

		size_t same = unchanged(base, offset, block, length,
					digest->blocks[offset / BLOCK_BYTES]);
		if (same < length)
			add(&pieces, offset + same, block + same, length - same);
		if (pieces.size > limit)
			return -EFBIG;
	}
	*made = take_pointer(bytes);
	return (ssize_t)pieces.size;
}

int delta_apply(int fd, uint64_t size, const char *pieces, size_t pieces_size)
{
	const char *end = pieces + pieces_size;
	int error = or_errno(ftruncate(fd, (off_t)size));

	for (struct piece piece; !error && pieces < end; pieces += piece.size) {
		if ((size_t)(end - pieces) < sizeof(piece))
			return -EBADMSG;
		memcpy(&piece, pieces, sizeof(piece));
		pieces += sizeof(piece);
		if (piece.size > (size_t)(end - pieces) ||
		    (uint64_t)piece.offset + piece.size > size)
			return -EBADMSG;
		error = file_write_at(fd, pieces, piece.size, piece.offset);
	}
	return error;
}
