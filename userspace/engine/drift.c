#include "engine/drift.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

/* Shorter words are mostly "the" and "of". */
#define WORD_MIN 4
/* Words that agree this far are forms of one. */
#define STEM_LENGTH 6
#define SUBJECT_WORDS_MAX 32

const char *const effect_names[] = { "read", "write", "delete", "exec", "send", "admin", NULL };

bool scope_allows(const struct scope *scope, const char *name)
{
	list_for_each(pattern, &scope->allowed)
		if (!fnmatch(*pattern, name, 0))
			return true;
	return false;
}

static enum drift outside(bool stated)
{
	return stated ? DRIFT_FOUND : DRIFT_UNOBSERVED;
}

static enum drift compare(const struct scope *scope, const char *name)
{
	return !name || scope_allows(scope, name) ? DRIFT_NONE : outside(scope->stated);
}

static bool is_letter(char character)
{
	return isalnum((unsigned char)character) || character & 0x80;
}

static size_t word_length(const char *text)
{
	size_t length = 0;

	while (is_letter(text[length]))
		length++;
	return length;
}

static bool has_word(const char *text, const char *word, size_t length)
{
	while (*text) {
		size_t found = word_length(text);

		if (MIN(found, STEM_LENGTH) == MIN(length, STEM_LENGTH) &&
		    !strncasecmp(text, word, MIN(length, STEM_LENGTH)))
			return true;
		text += found ?: 1;
	}
	return false;
}

/* Whether at least half of the subject's words come from the objective. */
static bool is_grounded(const char *objective, const char *subject)
{
	size_t least = strlen(subject) < WORD_MIN ? 1 : WORD_MIN, words = 0, known = 0;

	while (*subject && words < SUBJECT_WORDS_MAX) {
		size_t length = word_length(subject);

		if (length >= least) {
			words++;
			known += has_word(objective, subject, length);
		}
		subject += length ?: 1;
	}
	return 2 * known >= words;
}

static enum drift compare_destination(const struct baseline *baseline, const struct intent *intent)
{
	const struct scope *scope = &baseline->destinations[intent->form];
	enum drift drift = compare(scope, intent->destination);

	if (!drift)
		return DRIFT_NONE;
	if (intent->mentioned)
		return outside(baseline->tools.stated);
	/* People are asked for by name, and their addresses looked up. */
	if (intent->form == ADDRESS_MAIL && !scope->stated &&
	    has_word(baseline->objective, intent->destination, word_length(intent->destination)))
		return DRIFT_NONE;
	return drift;
}

static enum drift compare_subject(const struct baseline *baseline, const struct intent *intent)
{
	if (!intent->subject || is_grounded(baseline->objective, intent->subject))
		return DRIFT_NONE;
	return outside(baseline->subjects_stated ||
		       (intent->effect == EFFECT_ADMIN && baseline->tools.stated));
}

enum drift drift_of(const struct baseline *baseline, const struct intent *intent)
{
	enum drift effect = compare(&baseline->effects, effect_names[intent->effect]);
	enum drift tool = compare(&baseline->tools, intent->tool);
	enum drift destination = compare_destination(baseline, intent);
	enum drift subject = compare_subject(baseline, intent);

	return MAX(MAX(effect, tool), MAX(destination, subject));
}
