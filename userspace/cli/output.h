/* Printing that the verbs share. Text from a run holds any bytes, and must stay text. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#include "base/json.h"

/* RFC 3339 in UTC, from nanoseconds since the epoch. Null for 0. */
json_t *json_of_time(__u64 time);
/* Prints one line of ASCII, and releases the object. */
void print_json(json_t *object);

/* Prints one line, with control characters escaped. */
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* "2030-01-31 23:59:59" in the local time zone, or only the second part. The caller frees it. */
char *local_time(__u64 time, bool with_date);

/* A verb's exit status: it has failed as well if its output could not be written. */
int exit_status(int error);
