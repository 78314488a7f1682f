/* Reads git's configuration files. */
#pragma once

#include "base/text.h"

#define GITCONFIG_SIZE_MAX (4 << 20)

/*
 * Adds each setting as "section.subsection.key=value", with section and key in lower case.
 * Fails with -EBADMSG wherever git could read the text in another way.
 */
int gitconfig_parse(const char *text, size_t size, strings_t *settings);
/* The same for a regular file, which may be O_PATH. */
int gitconfig_read(int file, strings_t *settings);

/* Follows a one-line file that points to a folder, such as .git or commondir. NULL if it does not.
 */
char *git_pointer(const char *folder, const char *name, const char *prefix);
