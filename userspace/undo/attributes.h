/* What a file has besides its bytes and names. Descriptors may be O_PATH. */
#pragma once

#include "undo/history.h"

/* The extra of NOTE_BEFORE: a link's target, else each extended attribute's name, size and value.
 */
int attributes_read(int fd, mode_t mode, char **extra, size_t *size);
bool attributes_extra_same(int fd, const struct version *file);

/* Sets owner, extended attributes, mode and times, as far as a user may on that file. */
int attributes_restore(int fd, const struct version *file);
int attributes_restore_times(int fd, const struct version *file);
