/* Entries that wait for a thread to store them, so that no held call waits for SQLite. */
#pragma once

#include <pthread.h>

#include "base/cleanup.h"
#include "record/columns.h"

struct backlog {
	void (*store)(void *context, struct stored_entry *entry);
	void (*commit)(void *context);
	void *context;
	pthread_mutex_t storing; /* held while either of those is called */

	pthread_mutex_t lock; /* for what follows */
	pthread_cond_t work;
	entries_t entries;
	bool running, commit_is_due;
	pthread_t thread;
};

void backlog_init(struct backlog *backlog, void (*store)(void *, struct stored_entry *),
		  void (*commit)(void *), void *context);
/* Copies the entry. Returns false when it is full, or has no thread yet. */
bool backlog_add(struct backlog *backlog, const struct stored_entry *entry);
/* The first call starts the thread, and can fail. */
int backlog_commit_soon(struct backlog *backlog);
/* Stores what is left, and ends the thread. */
void backlog_stop(struct backlog *backlog);

/* Stores all that waits, and keeps the thread away from the file until the end of the scope. */
#define with_backlog_stored(whose) \
	cleanup(backlog_release) struct backlog *stored_ = backlog_store(whose)

struct backlog *backlog_store(struct backlog *backlog);
void backlog_release(struct backlog **backlog);
