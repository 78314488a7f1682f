/*
 * A note is a byte for its kind, four for the size of its body, the body, and four of checksum.
 * The body has the flags, a mask of the words that are not 0, each such word's difference from its
 * last value, the length of what the path shares with the last one, the path's rest, and the extra.
 */
#include "undo/note.h"

#include <string.h>
#include <xxhash.h>

#include "base/cleanup.h"

#define AFRESH 0x80 /* in the first byte: the note depends on none before it */
#define HEAD_BYTES 5
#define CHECKSUM_BYTES 4
#define NUMBER_BYTES_MAX 10

_Static_assert(NOTE_WORDS == 22, "a change here needs a new JOURNAL_VERSION");

struct cursor {
	const char *at, *end;
	bool overrun;
};

void note_coder_reset(struct note_coder *coder)
{
	free(coder->path);
	free(coder->extra);
	*coder = (struct note_coder){ 0 };
}

/* It covers the offset, so that no note is good in another's place. */
static uint32_t checksum_of(const char *bytes, size_t size, off_t offset)
{
	return (uint32_t)(XXH3_64bits(bytes, size) ^ offset);
}

static char *put_number(char *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = (char)(number | 0x80);
	*at++ = (char)number;
	return at;
}

static uint64_t get_number(struct cursor *cursor)
{
	uint64_t number = 0;

	for (int shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
		number |= (uint64_t)(*cursor->at & 0x7f) << shift;
		if (!(*cursor->at++ & 0x80))
			return number;
	}
	cursor->overrun = true;
	return 0;
}

static char *put_words(struct note_coder *coder, const struct note *note, char *at)
{
	uint64_t words[NOTE_WORDS], mask = 0;

	memcpy(mempcpy(words, &note->facts, sizeof(note->facts)), &note->copy, sizeof(note->copy));
	for (size_t i = 0; i < NOTE_WORDS; i++)
		mask |= (uint64_t)(words[i] != 0) << i;
	at = put_number(at, mask);
	for (size_t i = 0; i < NOTE_WORDS; i++) {
		if (!words[i])
			continue;

		uint64_t difference = words[i] - take(coder->words[i], words[i]);
		/* The sign goes last, so that a small step back is a small number too. */
		at = put_number(at, difference << 1 ^ -(difference >> 63));
	}
	return at;
}

static void get_words(struct note_coder *coder, struct cursor *cursor, struct note *note)
{
	uint64_t words[NOTE_WORDS] = { 0 }, mask = get_number(cursor);

	for (size_t i = 0; i < NOTE_WORDS; i++) {
		if (!(mask >> i & 1))
			continue;

		uint64_t number = get_number(cursor);
		words[i] = coder->words[i] += number >> 1 ^ -(number & 1);
	}
	memcpy(&note->facts, words, sizeof(note->facts));
	memcpy(&note->copy, (char *)words + sizeof(note->facts), sizeof(note->copy));
}

static char *put_path(struct note_coder *coder, const char *path, char *at)
{
	size_t shared = 0;

	while (path && coder->path && path[shared] && path[shared] == coder->path[shared])
		shared++;

	size_t rest = path ? strlen(path + shared) : 0;
	at = put_number(put_number(at, shared), rest);
	if (!path)
		return at;
	free(take(coder->path, text_copy(path)));
	return mempcpy(at, path + shared, rest);
}

static int get_path(struct note_coder *coder, struct cursor *cursor, struct note *note)
{
	uint64_t shared = get_number(cursor), rest = get_number(cursor);

	if (shared > strlen(coder->path ?: "") || rest > (size_t)(cursor->end - cursor->at))
		return -EBADMSG;
	if (!shared && !rest)
		return 0;

	note->path = coder->path = must(realloc(coder->path, shared + rest + 1));
	*(char *)mempcpy(coder->path + shared, cursor->at, rest) = '\0';
	cursor->at += rest;
	return path_is_plain(note->path, shared + rest) ? 0 : -EBADMSG;
}

size_t note_size_bound(const struct note *note)
{
	return HEAD_BYTES + (NOTE_WORDS + 4) * NUMBER_BYTES_MAX + strlen(note->path ?: "") +
	       note->extra_size + CHECKSUM_BYTES;
}

size_t note_encode(struct note_coder *coder, const struct note *note, char *bytes)
{
	char *at = put_number(bytes + HEAD_BYTES, note->flags);

	at = put_path(coder, note->path, put_words(coder, note, at));
	if (note->extra_size)
		at = mempcpy(at, note->extra, note->extra_size);

	uint32_t body = at - bytes - HEAD_BYTES;
	bytes[0] = (char)(note->kind | (take(coder->started, true) ? 0 : AFRESH));
	memcpy(bytes + 1, &body, sizeof(body));

	uint32_t checksum = checksum_of(bytes, at - bytes, note->offset);
	return (char *)mempcpy(at, &checksum, CHECKSUM_BYTES) - bytes;
}

static bool is_well_formed(const struct note *note)
{
	switch (note->kind) {
	case NOTE_MOVE:
	case NOTE_SWAP:
		return note->path && path_is_plain(note->extra, note->extra_size);
	case NOTE_STEP:
	case NOTE_COMMAND:
	case NOTE_END:
	case NOTE_COPY:
	case NOTE_LOST:
	case NOTE_DISCARDED:
	case NOTE_DROPPED:
		return true;
	default:
		return note->path && note->kind < NOTE_KINDS;
	}
}

static uint32_t body_size(const char *bytes)
{
	uint32_t size;

	memcpy(&size, bytes + 1, sizeof(size));
	return size;
}

bool note_is_whole(const char *bytes, size_t size, off_t offset)
{
	uint32_t checksum;

	if (size < HEAD_BYTES + CHECKSUM_BYTES ||
	    body_size(bytes) > size - HEAD_BYTES - CHECKSUM_BYTES)
		return false;
	size = HEAD_BYTES + body_size(bytes);
	memcpy(&checksum, bytes + size, CHECKSUM_BYTES);
	return checksum == checksum_of(bytes, size, offset);
}

ssize_t note_decode(struct note_coder *coder, const char *bytes, size_t size, struct note *note)
{
	if (!note_is_whole(bytes, size, note->offset))
		return -EBADMSG;

	struct cursor cursor = { bytes + HEAD_BYTES, bytes + HEAD_BYTES + body_size(bytes), false };
	if (bytes[0] & AFRESH)
		note_coder_reset(coder);

	*note = (struct note){ bytes[0] & (AFRESH - 1), get_number(&cursor),
			       .offset = note->offset };
	get_words(coder, &cursor, note);
	if (get_path(coder, &cursor, note) || cursor.overrun)
		return -EBADMSG;

	note->extra_size = cursor.end - cursor.at;
	note->extra = coder->extra = must(realloc(coder->extra, note->extra_size + 1));
	*(char *)mempcpy(coder->extra, cursor.at, note->extra_size) = '\0';
	return is_well_formed(note) ? cursor.end + CHECKSUM_BYTES - bytes : -EBADMSG;
}

struct note note_with_text(enum note_kind kind, const char *path, const char *text)
{
	return (struct note){ kind, .path = path, .extra = text, .extra_size = strlen(text) };
}

bool path_is_plain(const char *path, size_t size)
{
	if (*path != '/' || strlen(path) != size)
		return false;
	for (const char *name = path; size > 1 && *name++;) {
		size_t length = strcspn(name, "/");

		if (length <= 2 && strspn(name, ".") == length)
			return false;
		name += length;
	}
	return true;
}
