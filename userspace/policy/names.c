#include "policy/names.h"

#include <string.h>
#include <sys/param.h>

#include "base/cleanup.h"
#include "base/text.h"

#define WORD_MAX 40

int names_find(const char *const names[], const char *word)
{
	for (int i = 0; names[i]; i++)
		if (!strcasecmp(names[i], word))
			return i;
	return -1;
}

char *names_join(const char *const names[])
{
	char *joined = text_copy(names[0]);

	for (size_t i = 1; names[i]; i++) {
		cleanup_free char *front = joined;

		joined = text_format("%s%s%s", front, names[i + 1] ? ", " : " or ", names[i]);
	}
	return joined;
}

static size_t edit_distance(const char *name, const char *word)
{
	size_t length = strnlen(word, WORD_MAX), row[WORD_MAX + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *name; name++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replaced = diagonal + (*name != word[j - 1]);

			diagonal = row[j];
			row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

bool names_resemble(const char *const names[], const char *word)
{
	for (; *names; names++)
		if (edit_distance(*names, word) <= 2)
			return true;
	return false;
}

const char *names_nearest(const char *const names[], const char *word)
{
	const char *nearest = names[0];

	for (; *names; names++) {
		if (text_starts_with(*names, word))
			return *names;
		if (edit_distance(*names, word) < edit_distance(nearest, word))
			nearest = *names;
	}
	return nearest;
}

char *names_complaint(const char *const names[], const char *what, const char *word)
{
	cleanup_free char *expected = names_join(names);

	return text_format("unknown %s \"%.*s\" (nearest: \"%s\"); expected %s", what, WORD_MAX,
			   word, names_nearest(names, word), expected);
}
