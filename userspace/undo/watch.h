/*
 * Tells when a process outside the run writes to a file that the run is working on. The file's
 * times cannot, since both may have it open at once.
 */
#pragma once

#include "undo/facts.h"

struct watch;

/* Needs root. `is_own` says whether a process is the run's, or was a moment ago. */
int watch_start(bool (*is_own)(void *context, pid_t pid), void *context, struct watch **watch);
/* Needs root too. What is written through that mount is the run's, and is not even reported. */
void watch_trust_mount(const struct watch *watch, int place);
/* Closing the last copy of this descriptor takes some 15 ms. */
int watch_fd(const struct watch *watch);

/* These do nothing if `watch` is NULL. `file` may be O_PATH. */
void watch_free(struct watch *watch);
void watch_add(const struct watch *watch, int file);
void watch_remove(const struct watch *watch, int file);
/* Visits the files that others have written to since the last call. Each is watched no longer. */
void watch_drain(const struct watch *watch, void (*visit)(void *context, const struct facts *file),
		 void *context);
