/* Printing that the verbs share. Text from a run holds any bytes, and must stay text. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#include "base/json.h"
#include "base/timestamp.h"

#define BULK_BYTES 65536

/* For a verb that may print megabytes. It comes before the first line. */
void print_in_bulk(void);

/* Prints one line of ASCII, and releases the object. */
void print_json(json_t *object);

/* Prints one line, with control characters escaped. */
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A verb's exit status: it has failed as well if its output could not be written. */
int exit_status(int error);
