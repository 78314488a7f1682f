/* Journals of format 4 have no steps and no checksums. They are converted when they are opened. */
#pragma once

#include "undo/journal.h"

/* What such a journal does not say of its run. */
struct run_heading {
	const char *name;
	const char *workspace;
	const char *command;
	int64_t start;
};

/* Returns a journal of the present format, in memory. On -EBADMSG, `damage` is where that begins.
 */
int format4_convert(int folder, int journal, const struct run_heading *heading, off_t *damage);
/* How much the run's copies take, by a header of that format. */
uint64_t format4_kept_bytes(const struct journal_header *header);
/* That format's checksum of a file as the run left it, or 0. */
uint64_t format4_fingerprint(int fd);
