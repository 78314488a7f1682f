#include "policy/gitconfig.h"

#include <ctype.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"

#define BLANKS " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* Every setting repeats its section, which must not multiply the text's size without bound. */
#define SECTION_LENGTH_MAX 1024

/* Each reader advances `text`, writes at `out`, and returns the end of what it wrote or NULL. */

static char *read_name(const char **text, char *out, bool dots)
{
	while (isalnum((unsigned char)**text) || **text == '-' || (dots && **text == '.'))
		*out++ = (char)tolower(*(*text)++);
	return out;
}

static char *read_subsection(const char **text, char *out)
{
	for (*out++ = '.'; *++*text != '"'; *out++ = **text) {
		*text += **text == '\\';
		if (!**text || **text == '\n')
			return NULL;
	}
	++*text;
	return out;
}

static char *read_section(const char **text, char *out)
{
	++*text;
	out = read_name(text, out, true);
	if (**text == ' ' || **text == '\t') {
		*text += strspn(*text, BLANKS);
		out = **text == '"' ? read_subsection(text, out) : NULL;
	}
	if (!out || *(*text)++ != ']')
		return NULL;
	*out++ = '.';
	return out;
}

static char *read_escape(const char **text, char *out)
{
	static const char written[] = "ntb\\\"", meant[] = "\n\t\b\\\"";

	*text += text_starts_with(*text, "\r\n");
	if (!**text)
		return out;

	char escape = *(*text)++;
	const char *known = strchr(written, escape);
	if (known)
		*out++ = meant[known - written];
	return known || escape == '\n' ? out : NULL;
}

static char *read_value(const char **text, char *out)
{
	char *start = out, *end = out; /* before the blanks at the end */
	bool quoted = false;

	while (out && **text && **text != '\n' && (quoted || !strchr("#;", **text))) {
		char character = *(*text)++;

		if (!quoted && strchr(BLANKS, character)) {
			if (out != start)
				*out++ = character;
			continue;
		}
		if (character == '"')
			quoted = !quoted;
		else if (character == '\\')
			out = read_escape(text, out);
		else
			*out++ = character;
		end = out;
	}
	return quoted ? NULL : end;
}

static char *read_setting(const char **text, char *out)
{
	out = read_name(text, out, false);
	*out++ = '=';
	*text += strspn(*text, BLANKS);
	if (!**text || **text == '\n')
		return stpcpy(out, "true");
	return *(*text)++ == '=' ? read_value(text, out) : NULL;
}

int gitconfig_parse(const char *text, size_t size, strings_t *settings)
{
	cleanup_free char *setting = must(malloc(size + sizeof("=true")));
	char *key = setting;

	if (strlen(text) != size)
		return -EBADMSG;
	if (text_starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);

	while (*(text += strspn(text, BLANKS "\n"))) {
		if (*text == '#' || *text == ';') {
			text += strcspn(text, "\n");
		} else if (*text == '[') {
			key = read_section(&text, setting);
			if (!key || key - setting > SECTION_LENGTH_MAX)
				return -EBADMSG;
		} else {
			const char *end =
				isalpha((unsigned char)*text) ? read_setting(&text, key) : NULL;
			if (!end)
				return -EBADMSG;
			list_add(settings, must(strndup(setting, end - setting)));
		}
	}
	return 0;
}

int gitconfig_read(int file, strings_t *settings)
{
	cleanup_free char *text = NULL;

	ssize_t size = file_load(file, GITCONFIG_SIZE_MAX, &text);
	return size < 0 ? (int)size : gitconfig_parse(text, size, settings);
}

char *git_pointer(const char *folder, const char *name, const char *prefix)
{
	cleanup_free char *path = path_join(folder, name), *text = NULL;
	cleanup_fd int fd = file_find(AT_FDCWD, path, 0, 0);

	if (file_load(fd, GITCONFIG_SIZE_MAX, &text) < 0 || !text_starts_with(text, prefix))
		return NULL;
	text[strcspn(text, "\r\n")] = '\0';

	cleanup_free char *target = text_format("%s/%s", text[strlen(prefix)] == '/' ? "" : folder,
						text + strlen(prefix));
	return realpath(target, NULL);
}
