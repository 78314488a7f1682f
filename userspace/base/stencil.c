#include "base/stencil.h"

#include <string.h>

#define LINE_FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY)
#define HOLE "null"

/* With no value it opens an object, or with no key either, closes one. */
struct stencil_field {
	const char *key;
	json_t *value;
	struct stencil_text encoded; /* empty until it is needed */
	size_t hole;		     /* where the frame has the value's null */
};

static inline int append(const char *bytes, size_t length, void *context)
{
	struct stencil_text *text = context;

	if (text->length + length >= text->room) {
		text->room = 2 * (text->length + length) + 1;
		text->bytes = must(realloc(text->bytes, text->room));
	}
	memcpy(text->bytes + text->length, bytes, length);
	text->length += length;
	return 0;
}

static void keep_first(struct stencil *stencil, size_t count)
{
	while (stencil->fields.count > count) {
		struct stencil_field *field = &stencil->fields.items[--stencil->fields.count];

		json_decref(field->value);
		free(field->encoded.bytes);
		free(take_pointer(stencil->frame));
	}
}

/* It has what the last object had there, if that had the same keys so far. */
static struct stencil_field *next_field(struct stencil *stencil, const char *key, bool with_value)
{
	size_t at = stencil->filled++;

	if (at == stencil->fields.count || stencil->fields.items[at].key != key ||
	    !stencil->fields.items[at].value == with_value) {
		keep_first(stencil, at);
		list_add(&stencil->fields, (struct stencil_field){ .key = key });
		free(take_pointer(stencil->frame));
	}
	return &stencil->fields.items[at];
}

static void replace(struct stencil_field *field, json_t *value)
{
	json_decref(take(field->value, must(value)));
	field->encoded.length = 0;
}

void stencil_put(struct stencil *stencil, const char *key, json_t *value)
{
	struct stencil_field *field = next_field(stencil, key, true);

	if (json_equal(field->value, value))
		json_decref(value);
	else
		replace(field, value ?: json_null());
}

void stencil_put_text(struct stencil *stencil, const char *key, const char *text)
{
	struct stencil_field *field = next_field(stencil, key, true);
	const char *last = json_string_value(field->value);

	if (text ? !last || strcmp(last, text) != 0 : !json_is_null(field->value))
		replace(field, json_of_text(text));
}

void stencil_put_integer(struct stencil *stencil, const char *key, json_int_t number)
{
	struct stencil_field *field = next_field(stencil, key, true);

	if (!json_is_integer(field->value) || json_integer_value(field->value) != number)
		replace(field, json_integer(number));
}

void stencil_open(struct stencil *stencil, const char *key)
{
	next_field(stencil, key, false);
}

void stencil_close(struct stencil *stencil)
{
	next_field(stencil, NULL, false);
}

/* Moves `at` past the object's members. */
static json_t *object_from(const struct stencil *stencil, size_t *at, bool with_values)
{
	json_t *object = must(json_object());

	while (*at < stencil->fields.count) {
		const struct stencil_field *field = &stencil->fields.items[(*at)++];

		if (!field->key)
			break;
		json_object_set_new(object, field->key,
				    !field->value ? object_from(stencil, at, with_values)
				    : with_values ? json_incref(field->value)
						  : json_null());
	}
	return object;
}

static void make_frame(struct stencil *stencil)
{
	cleanup_json json_t *object = object_from(stencil, &(size_t){ 0 }, false);
	const char *hole = stencil->frame = must(json_dumps(object, LINE_FLAGS));

	list_for_each(field, &stencil->fields)
		if (field->value) {
			hole = strstr(hole, ":" HOLE) + 1;
			field->hole = hole - stencil->frame;
		}
}

const struct stencil_text *stencil_line(struct stencil *stencil)
{
	struct stencil_text *line = &stencil->line;
	size_t done = 0;

	keep_first(stencil, take(stencil->filled, 0));
	if (!stencil->frame)
		make_frame(stencil);

	line->length = 0;
	list_for_each(field, &stencil->fields) {
		if (!field->value)
			continue;
		if (!field->encoded.length &&
		    json_dump_callback(field->value, append, &field->encoded, LINE_FLAGS))
			abort();
		append(stencil->frame + done, field->hole - done, line);
		append(field->encoded.bytes, field->encoded.length, line);
		done = field->hole + strlen(HOLE);
	}
	append(stencil->frame + done, strlen(stencil->frame + done), line);
	append("\n", 1, line);
	return line;
}

json_t *stencil_object(struct stencil *stencil)
{
	keep_first(stencil, take(stencil->filled, 0));
	return object_from(stencil, &(size_t){ 0 }, true);
}

void stencil_free(struct stencil *stencil)
{
	keep_first(stencil, 0);
	free(stencil->fields.items);
	free(stencil->frame);
	free(stencil->line.bytes);
	*stencil = (struct stencil){ 0 };
}
