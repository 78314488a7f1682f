/*
 * JSON for many objects that are much alike. Encoding is what takes Jansson longest, so what it
 * wrote for one object is used again for the next: all but the values while the keys stay the same,
 * and each value until it changes.
 */
#pragma once

#include <stdbool.h>

#include "base/json.h"
#include "base/memory.h"

#define cleanup_stencil cleanup(stencil_free)

struct stencil_text {
	char *bytes;
	size_t length, room;
};

/* Starts as all zeros. */
struct stencil {
	LIST(struct stencil_field) fields;
	size_t filled;
	char *frame; /* the object with null for each value; NULL once the keys have changed */
	struct stencil_text line;
};

/* Each adds a member. Keys are constants, and the value is released. */
void stencil_put(struct stencil *stencil, const char *key, json_t *value);
/* As `json_of_text` has it. */
void stencil_put_text(struct stencil *stencil, const char *key, const char *text);
void stencil_put_integer(struct stencil *stencil, const char *key, json_int_t number);
/* The members between these two go into an object under `key`. */
void stencil_open(struct stencil *stencil, const char *key);
void stencil_close(struct stencil *stencil);

/* Both end the object. The line is ASCII, has its line end and no NUL, and lasts until the next. */
const struct stencil_text *stencil_line(struct stencil *stencil);
json_t *stencil_object(struct stencil *stencil);

void stencil_free(struct stencil *stencil);
