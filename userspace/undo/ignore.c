#include "undo/ignore.h"

#include <fnmatch.h>
#include <linux/openat2.h>
#include <stdint.h>
#include <string.h>
#include <uthash.h>

#include "base/cleanup.h"
#include "base/file.h"

/* A run writes the patterns and the paths. Beyond these limits, a path is not ignored. */
#define FILE_BYTES_MAX (1 << 20)
#define CACHE_BYTES_MAX (64 << 20)
#define DEPTH_MAX 1024
#define STEPS_MAX (1 << 25)

/* A path or a glob with a NUL in place of each slash. `end` lies past the last NUL. */
struct parts {
	const char *start, *end;
};

struct pattern {
	struct parts glob;
	bool negated, folders_only, anchored;
};

struct ignore_file {
	const struct ignore_file *weaker; /* That file decides if no pattern here matches. */
	size_t base;			  /* The patterns apply to a path from this offset on. */
	char *text;
	LIST(struct pattern) patterns;
};

struct folder {
	UT_hash_handle hh;
	const struct ignore_file *strongest;
	struct ignore_file gitignore, exclude, global;
	bool in_repository, ignored;
	char path[]; /* It ends with a slash. */
};

struct ignores {
	char *global_path;
	struct folder *folders;
	size_t bytes;
};

/* The `]` that closes a set, or NULL if git and fnmatch might read the set differently. */
static char *set_end(char *set)
{
	static const char *const classes[] = {
		"[:alnum:]", "[:alpha:]", "[:blank:]", "[:digit:]",
		"[:lower:]", "[:punct:]", "[:upper:]", "[:xdigit:]"
	};

	if (*set == '^')
		*set = '!'; /* With POSIXLY_CORRECT set, fnmatch knows only this form. */
	set += *set == '!';
	for (char *at = set;; at++) {
		if (*at == ']' && at > set)
			return at;
		array_for_each(class, classes)
			if (at[-1] != '-' && text_starts_with(at, *class))
				at += strlen(*class) - 1;
		if (!*at || strchr("/[\\", *at))
			return NULL;
		if (*at == '-' && at > set && at[1] != ']' && memcmp(at - 1, at + 1, 1) > 0)
			return NULL;
	}
}

/* Whether fnmatch, given one part at a time, is sure to agree with git. */
static bool glob_is_portable(char *glob, bool anchored)
{
	const char *wild = glob + strcspn(glob, "*?[\\");

	/* Despite its manual, git can let the stars of `name**` cross slashes. */
	if (anchored && wild > glob && wild[-1] != '/' && text_starts_with(wild, "**"))
		return false;
	for (char *at = glob; *at; at++) {
		if (*at == '[')
			at = set_end(at + 1);
		else if (*at == '\\' && at[1])
			at = at[1] == '/' ? NULL : at + 1;
		if (!at)
			return false;
	}
	return true;
}

static struct parts split_in_place(char *text)
{
	struct parts parts = { text, text + strlen(text) + 1 };

	while ((text = strchr(text, '/')))
		*text++ = '\0';
	return parts;
}

/* Patterns that are not understood might bring back any path, so they count as `!*`. */
static void add_doubt(struct ignore_file *file)
{
	static const char any[] = "*";

	list_add(&file->patterns, (struct pattern){ { any, any + sizeof(any) }, .negated = true });
}

static void add_line(struct ignore_file *file, char *line)
{
	struct pattern pattern = { .negated = *line == '!' };
	char *glob = line + pattern.negated, *end = glob;

	/* Trailing spaces do not count unless they are escaped. */
	for (char *at = glob; *at; at++)
		if (*at != ' ') {
			at += *at == '\\' && at[1];
			end = at + 1;
		}
	if (*line == '#' || end == glob)
		return;
	pattern.folders_only = end[-1] == '/';
	end -= pattern.folders_only;
	*end = '\0';
	pattern.anchored = strchr(glob, '/');
	if (glob_is_portable(glob, pattern.anchored)) {
		pattern.glob = split_in_place(glob + (*glob == '/'));
		list_add(&file->patterns, pattern);
	} else if (pattern.negated) {
		add_doubt(file);
	}
}

/* Puts the file at `path`, which is absolute or below `fd`, on top of the folder's patterns. */
static void push_file(struct ignores *ignores, struct folder *folder, struct ignore_file *file,
		      int fd, const char *path)
{
	cleanup_fd int found = file_find(fd, path, 0, RESOLVE_NO_SYMLINKS);
	if (found == -ENOENT)
		return;

	file->base = strlen(folder->path);
	file->weaker = folder->strongest;
	folder->strongest = file;

	ssize_t size = found < 0 ? found : file_load(found, FILE_BYTES_MAX, &file->text);
	if (size < 0) {
		add_doubt(file);
		return;
	}
	char *line = file->text + (text_starts_with(file->text, "\xef\xbb\xbf") ? 3 : 0);
	for (char *end, *last = file->text + size; line < last; line = end + 1) {
		end = memchr(line, '\n', last - line) ?: last;
		*(end > line && end[-1] == '\r' ? end - 1 : end) = '\0';
		add_line(file, line);
	}
	ignores->bytes += size + file->patterns.count * sizeof(struct pattern);
}

static const char *next_part(const char *part)
{
	return part + strlen(part) + 1;
}

/* Only the latest `**` is ever retried, which is enough and keeps the time quadratic. */
static bool parts_match(struct parts glob, struct parts path)
{
	const char *part = glob.start, *name = path.start, *retry_part = NULL, *retry_name = NULL;

	while (name < path.end) {
		if (part < glob.end && text_starts_with(part, "**") && !part[strspn(part, "*")]) {
			part = retry_part = next_part(part);
			retry_name = name;
			if (part == glob.end)
				return true;
		} else if (part < glob.end && !fnmatch(part, name, 0)) {
			part = next_part(part);
			name = next_part(name);
		} else if (retry_part) {
			part = retry_part;
			name = retry_name = next_part(retry_name);
		} else {
			return false;
		}
	}
	return part == glob.end;
}

/* Whether the entry of `folder` that is named by the first `length` bytes of `path` is ignored. */
static bool entry_ignored(const struct folder *folder, const char *path, size_t length,
			  bool is_folder)
{
	if (folder->ignored)
		return true;

	cleanup_free char *copy = must(strndup(path, length));
	const char *name = strrchr(copy, '/') + 1, *end = split_in_place(copy).end;
	uint64_t steps = 0;

	for (const struct ignore_file *file = folder->strongest; file; file = file->weaker)
		for (size_t i = file->patterns.count; i--;) {
			const struct pattern *pattern = &file->patterns.items[i];
			struct parts glob = pattern->glob;
			struct parts tail = { pattern->anchored ? copy + file->base : name, end };

			/* This is the worst case of a match, with a share for the calls. */
			steps += (uint64_t)(glob.end - glob.start + 16) * (end - tail.start + 16);
			if (steps > STEPS_MAX)
				return false;
			if ((is_folder || !pattern->folders_only) && parts_match(glob, tail))
				return !pattern->negated;
		}
	return false;
}

static void folder_read(struct ignores *ignores, struct folder *folder, const struct folder *parent)
{
	cleanup_fd int root = file_find(AT_FDCWD, "/", 0, 0);
	cleanup_fd int fd = file_find_plain(root, folder->path);
	struct statx git;

	int error = fd < 0 ? fd : file_status(fd, ".git", &git);
	if (!error && (S_ISDIR(git.stx_mode) || S_ISREG(git.stx_mode))) {
		folder->in_repository = true;
		push_file(ignores, folder, &folder->global, AT_FDCWD, ignores->global_path);
		push_file(ignores, folder, &folder->exclude, fd, ".git/info/exclude");
	} else if (error == -ENOENT && parent && parent->in_repository) {
		folder->in_repository = true;
		folder->strongest = parent->strongest;
		folder->ignored =
			entry_ignored(parent, folder->path, strlen(folder->path) - 1, true);
	}
	if (fd >= 0 && folder->in_repository && !folder->ignored)
		push_file(ignores, folder, &folder->gitignore, fd, ".gitignore");
}

/* The folder that holds `path`, or NULL beyond the limits. Reads those that are not yet known. */
static const struct folder *folder_above(struct ignores *ignores, const char *path)
{
	struct folder *folder, *parent = NULL;
	size_t length = strrchr(path, '/') + 1 - path, depth = 0;

	HASH_FIND(hh, ignores->folders, path, length, folder);
	if (folder)
		return folder;
	for (const char *slash = path; slash; slash = strchr(slash + 1, '/'), parent = folder) {
		if (++depth > DEPTH_MAX || ignores->bytes > CACHE_BYTES_MAX)
			return NULL;
		length = slash + 1 - path;
		HASH_FIND(hh, ignores->folders, path, length, folder);
		if (folder)
			continue;
		folder = must(calloc(1, sizeof(*folder) + length + 1));
		ignores->bytes += sizeof(*folder) + length;
		memcpy(folder->path, path, length);
		HASH_ADD(hh, ignores->folders, path, length, folder);
		folder_read(ignores, folder, parent);
	}
	return folder;
}

bool ignores_match(struct ignores *ignores, const char *path, bool is_folder)
{
	if (!path[1] || strstr(path, "/.git/") || !strcmp(strrchr(path, '/'), "/.git"))
		return false;

	const struct folder *folder = folder_above(ignores, path);
	return folder && entry_ignored(folder, path, strlen(path), is_folder);
}

struct ignores *ignores_new(const char *home)
{
	struct ignores *ignores = allocate(struct ignores);

	ignores->global_path = path_join(home, ".config/git/ignore");
	return ignores;
}

static void ignore_file_free(struct ignore_file *file)
{
	free(file->text);
	free(file->patterns.items);
}

void ignores_forget(struct ignores *ignores)
{
	struct folder *folder, *next;

	HASH_ITER(hh, ignores->folders, folder, next) {
		HASH_DEL(ignores->folders, folder);
		ignore_file_free(&folder->gitignore);
		ignore_file_free(&folder->exclude);
		ignore_file_free(&folder->global);
		free(folder);
	}
	ignores->bytes = 0;
}

void ignores_free(struct ignores *ignores)
{
	if (!ignores)
		return;
	ignores_forget(ignores);
	free(ignores->global_path);
	free(ignores);
}
