/*
 * The kept contents of one run, as its notes describe them, and reading them back.
 *
 * What the run found, or someone else wrote, is of generation 0 and stays. The run's own versions
 * between steps belong to later generations, which are dropped oldest first when space is short.
 */
#pragma once

#include <uthash.h>

#include "undo/note.h"

#define PACKED_BYTES_MAX (32 << 10)
#define DELTA_FILE_BYTES_MAX (256 << 20)

struct copy {
	struct copy_facts facts;
	struct identity linked; /* of the file that a link keeps */
	char *returned;		/* its path, while it is not in the store */
	bool was_returned;
	bool discarded;
	bool is_base;
	bool by_undo;
	bool checked;	    /* its file need not be read for that again */
	unsigned int depth; /* how many deltas lead up to it */
	uint64_t *blocks;   /* their hashes, while a later version may be made a delta of it */
	UT_hash_handle hh;
};

struct pack {
	int fd;
	uint64_t size;
	bool unsynced;
};

struct unsynced {
	strings_t files;
	bool folder;
};

struct copies {
	int folder;
	LIST(struct copy *) all;
	struct copy *links;
	uint64_t next_name; /* for a file of its own */

	uint64_t generation;  /* the newest */
	uint64_t dropped;     /* the last one that was */
	struct pack packs[2]; /* of generation 0, and of the newest */

	uint64_t copied_bytes; /* these two are of generation 0 */
	uint64_t linked_bytes; /* or kept by `undo`: the quota is not about these */
	uint64_t between_bytes;
	uint64_t generation_bytes;

	/* These are known only to the process that makes the copies. */
	struct unsynced unsynced;
	size_t hashed_blocks;
};

#define COPIES_EMPTY                               \
	((struct copies){ -EBADF, .generation = 1, \
			  .packs = { { .fd = -EBADF }, { .fd = -EBADF } } })
void copies_close(struct copies *copies);

/* Returns false for a note that makes no sense. */
bool copies_apply(struct copies *copies, const struct note *note);
/* Later versions between steps go to a new pack. */
void copies_begin_generation(struct copies *copies, uint64_t generation);

/* NULL for the id 0. */
struct copy *copies_find(const struct copies *copies, uint64_t id);
struct copy *copies_find_link(const struct copies *copies, const struct identity *file);
bool copies_dropped(const struct copies *copies, const struct copy *copy);
uint64_t copies_bytes(const struct copies *copies);

/* The name of the file in the store's folder that holds the copy. It lasts for the scope. */
#define copy_name(facts) copy_name_format((char[32]){ 0 }, facts)
const char *copy_name_format(char buffer[32], const struct copy_facts *facts);
bool copy_has_own_file(const struct copy_facts *facts);

/*
 * Opens the content, having checked it. Fails with -EBADMSG if it is damaged or missing, -ETXTBSY
 * if it is a link whose file has changed, and -ENODATA if it was dropped.
 */
int copies_open(const struct copies *copies, const struct copy *copy);
/* A file of its own, as O_PATH and unchecked. */
int copies_find_file(const struct copies *copies, const struct copy *copy);
