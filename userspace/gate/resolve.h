/* Resolves a path as the caller of a held call would: in its root, mounts and /proc/self. */
#pragma once

#include "gate/call.h"

/* Returns an O_PATH descriptor of what `path` names, relative to the caller's `dirfd`. */
int resolve_object(const struct call *call, int dirfd, const char *path, bool follow);
