/* How much a run may keep. When space is short, its versions between steps go first. */
#pragma once

#include "undo/store.h"

/* The generation that the copy was meant for has been dropped, so it has to be planned anew. */
#define ROOM_CHANGED (-EAGAIN)

/* For a copy of what is not the run's own work. Fails with -EDQUOT. */
int room_for_precious(struct undo_store *store, uint64_t bytes);
/* Fails with -EDQUOT or ROOM_CHANGED. */
int room_between_steps(struct undo_store *store, uint64_t bytes);
/* For when the disk is full. Returns whether there was anything to drop. */
bool room_free_disk(struct undo_store *store);
/* A folder cannot be kept by a link, so the room to make it again is set aside. */
void room_reserve_folder(struct undo_store *store);
/* For an undo on a disk that is nearly full. */
void room_release_folders(const struct undo_store *store);
/* Before each step. */
void room_review(struct undo_store *store);
/* Tells the user that space is short, once. */
void room_tell(struct undo_store *store);
