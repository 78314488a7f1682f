/* Unified diffs. Starting diff(1) costs more than most comparisons, so it gets many at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PATCHES_MAX 128

struct patch {
	int before, after; /* with a negative one, nothing is compared */
	char *old_label, *new_label;
	char *text; /* NULL unless they were compared */
};

struct patches {
	struct patch items[PATCHES_MAX];
	size_t count;
	size_t bytes; /* of the files */
};

/* Takes over what the patch holds. Files that are too large are not compared. */
void patches_add(struct patches *patches, struct patch patch);
bool patches_full(const struct patches *patches);
/* Fills in each text. Failures are logged. */
int patches_make(struct patches *patches);
void patches_clear(struct patches *patches);
