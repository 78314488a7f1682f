/* What the run sees of the file system: all of it read-only, but for the places named here. */
#pragma once

#include "base/text.h"
#include "base/user.h"

#define INSIDE_SOCKET "/dev/driftgate"
#define COPY_SUFFIX ".in-runs"
#define CACHE_DIR "/var/tmp/driftgate-cache"

/* What a hidden file shows in place of nothing. */
struct stand_in {
	char *path;
	char *content; /* the file that holds it */
};

typedef LIST(struct stand_in) stand_ins_t;

/* Paths are absolute, with no symbolic link before their last name. */
struct view {
	const struct user *user;
	strings_t writable;
	strings_t hidden; /* these look empty */
	stand_ins_t stand_ins;
	strings_t revealed;   /* read-only, though inside a hidden or private folder */
	strings_t redirected; /* files that appear as links to their name with COPY_SUFFIX */
	char *cache;	      /* the folder that appears as CACHE_DIR */
	char *socket;	      /* and the one that appears as INSIDE_SOCKET; both or neither */
};

/* Whether the path lies where the run has a temporary folder of its own. */
bool view_is_scratch(const char *path);

/* For the first process of a new mount namespace, while it is still root. */
int view_enter(const struct view *view);
