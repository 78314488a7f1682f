/* Printing that the verbs share. Text from a run holds any bytes, and must stay text. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#include "base/json.h"
#include "base/timestamp.h"

/* Prints one line of ASCII, and releases the object. */
void print_json(json_t *object);

/* Prints one line, with control characters escaped. */
void print_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A verb's exit status: it has failed as well if its output could not be written. */
int exit_status(int error);
