#include "policy/regex.h"

#include <string.h>

/* Bounds the time that one search can take. */
#define MATCH_LIMIT "(*LIMIT_MATCH=5000000)"
#define PREAMBLE MATCH_LIMIT "(*ANYCRLF)"

static pcre2_code *compile(const char *source, int *error)
{
	size_t offset;

	return pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
			     PCRE2_MULTILINE | PCRE2_NEVER_UTF, error, &offset, NULL);
}

int regex_read(struct document *document, node_t *node, const char *before, const char *after,
	       struct regex *regex)
{
	const char *text = NULL;
	PCRE2_UCHAR cause[128];
	int error = document_text(document, node, &text);

	if (!text)
		return error;
	regex_free(regex);
	regex->source = text_format(PREAMBLE "%s%s%s", before, text, after);
	/* The tests compile the built-in ones. */
	if (document->builtin)
		return 0;

	pcre2_code *code = compile(regex->source, &error);
	if (code) {
		pcre2_code_free(code);
		return 0;
	}
	pcre2_get_error_message(error, cause, sizeof(cause));
	return document_error(document, node, "%s; expected a PCRE2 regular expression", cause);
}

void regex_free(struct regex *regex)
{
	free(regex->source);
	pcre2_code_free(regex->code);
	*regex = (struct regex){ 0 };
}

static const pcre2_code *code_of(const struct regex *regex)
{
	pcre2_code **shared = (pcre2_code **)&regex->code;
	pcre2_code *first = __atomic_load_n(shared, __ATOMIC_ACQUIRE);
	int error;

	if (first)
		return first;

	pcre2_code *code = must(compile(regex->source, &error));
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	if (__atomic_compare_exchange_n(shared, &first, code, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return code;
	pcre2_code_free(code);
	return first;
}

int regex_next(const struct regex *regex, const char *text, size_t size, size_t *offset,
	       struct span *found)
{
	if (!regex->source || *offset > size)
		return 0;

	const pcre2_code *code = code_of(regex);
	pcre2_match_data *data = must(pcre2_match_data_create_from_pattern(code, NULL));
	int groups = pcre2_match(code, (PCRE2_SPTR)text, size, *offset, 0, data, NULL);

	if (groups > 0) {
		const size_t *edges = pcre2_get_ovector_pointer(data);
		size_t last = 2 * (size_t)(groups - 1);

		*found = (struct span){ edges[last], edges[last + 1] };
		*offset = edges[1] > *offset ? edges[1] : *offset + 1;
	}
	pcre2_match_data_free(data);
	if (groups == PCRE2_ERROR_NOMATCH)
		return 0;
	return groups > 0 ? 1 : -E2BIG;
}

int regex_search(const struct regex *regex, const char *text)
{
	return regex_next(regex, text, strlen(text), &(size_t){ 0 }, &(struct span){ 0 });
}
