/*
 * Whether git would ignore a path, by the rules of gitignore(5). Git's index and configuration are
 * not read. Undo keeps no copy of an ignored file, so in any doubt a path is not ignored.
 */
#pragma once

#include <stdbool.h>

/* A cache of folders and their patterns, for one thread at a time. */
struct ignores;

/* `home` is the user's home folder, for ~/.config/git/ignore. */
struct ignores *ignores_new(const char *home);
/* NULL is fine. */
void ignores_free(struct ignores *ignores);
/* Drops what was read, since the files may have changed. */
void ignores_forget(struct ignores *ignores);
/*
 * `path` is absolute and normalized, and need not exist. The nearest repository above it decides,
 * so an ignored folder can hold another repository whose files are not ignored.
 */
bool ignores_match(struct ignores *ignores, const char *path, bool is_folder);
