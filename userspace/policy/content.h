/* Content rules: secrets that a file's name does not give away. */
#pragma once

#include "policy/rules.h"

struct content_match {
	labels_t labels; /* 0 when nothing matched */
	const char *rule;
	unsigned int line;
};

/* Scans the start of an open regular file, without moving its offset. Thread-safe. */
int content_scan(const struct rules *rules, int fd, struct content_match *match);
