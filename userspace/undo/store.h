/*
 * The gate's side of undo: notes and copies, made before each change.
 *
 * The functions that take a file need the store's lock. Whoever changes a name in a kept place
 * holds it too, so a path stays true for as long as it is held.
 */
#pragma once

#include <pthread.h>

#include "base/user.h"
#include "undo/history.h"

#define UNDO_FOLDER "undo"
#define UNDO_QUOTA_DEFAULT (10ULL << 30)

struct undo_store {
	pthread_mutex_t lock;
	struct history history;
	struct moment start;
	uint64_t quota; /* for copies; a file that is kept by a link takes no new space */
	uint64_t copied_bytes;
	uint64_t linked_bytes;
	uint64_t packed_bytes; /* which are among the copied */
};

struct undo_file {
	int fd;
	const struct statx *status;
	const char *path; /* NULL when it has lost the name that it was opened by */
};

/* Makes the store's folder in `run_dir` and gives it to the user. */
int undo_store_create(struct undo_store *store, const char *run_dir, const struct user *user,
		      const strings_t *places, uint64_t quota);

/* No copies are kept in this place, which is a mount of its own, and `undo` leaves it alone. */
int undo_exempt(struct undo_store *store, const char *place);
bool undo_is_exempt(const struct undo_store *store, const char *path);

bool undo_made_by_run(struct undo_store *store, const char *path);
/* Whether an older file had this path, as far as the run has touched it or moved it away. */
bool undo_stood_before(struct undo_store *store, const char *path);
bool undo_is_older(struct undo_store *store, const struct undo_file *file);
/* Whether the older file at `path`, or the file that the run made there, is known already. */
bool undo_knows(struct undo_store *store, const char *path);

/* Each of these does nothing the second time, or for a file that the run made. */
int undo_keep_attributes(struct undo_store *store, const struct undo_file *file);
/* The lock is dropped while a large file is copied. Then the result is -ERESTART. */
int undo_keep_content(struct undo_store *store, const struct undo_file *file);
/* The same before the file loses its name, which often needs no copy. */
int undo_keep_removed(struct undo_store *store, const struct undo_file *file);
/* For when the change goes ahead although it could not be kept. */
void undo_lose(struct undo_store *store, const struct undo_file *file);
/* Must follow if the file kept its name after all. */
void undo_not_removed(struct undo_store *store, const struct undo_file *file);

/* Once the run has given `file` the further name `path`. */
void undo_linked(struct undo_store *store, const struct undo_file *file, const char *path);
