/* Copies and compares the bytes of regular files. */
#pragma once

#include <stdint.h>

/* Into an empty file: by reflink where the file system can, and keeping holes. */
int content_copy(int source, int target);
/* In place, into a file that may be O_PATH. If interrupted, it leaves a beginning of the source. */
int content_restore(int source, int file);

enum likeness {
	CONTENT_SAME,
	CONTENT_BEGUN, /* `file` holds only the beginning of `model` */
	CONTENT_DIFFERENT,
};

/* What cannot be read is different. */
enum likeness content_compare(int file, int model);

/* Never 0, unless the file cannot be read. It may be O_PATH, and keeps its time of access. */
uint64_t content_checksum(int file);
