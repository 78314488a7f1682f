/* Files that run something later without the user asking, and so are not the run's to write. */
#pragma once

#include "base/text.h"

/* The `protected` section of the rules. */
struct protected_rules {
	strings_t files;
	strings_t git_programs;
	strings_t git_harmless;
	strings_t build_scripts;
};

/* In rising order of strictness. */
enum protection {
	PROTECTION_NONE,
	PROTECTION_WAY,		/* leads to protected names, so no link, and no folder unseen */
	PROTECTION_GIT_POINTER, /* .git: a way, or a file that names the git folder */
	PROTECTION_GIT_CONFIG,	/* may be replaced by one that names no further program */
	PROTECTION_FILE,	/* may be deleted, but not made or changed */
	PROTECTION_TASK,	/* may not even be deleted */
};

/* Paths are absolute, and free of links. */
struct protected
{
	const struct protected_rules *rules;
	strings_t paths; /* protected, with all below them */
	strings_t fixed; /* those of them that may not be removed either, nor change their mode */
	strings_t git_folders; /* that are not named .git */
	strings_t lifted;
	char *task_file;
	bool (*made_by_run)(void *context, const char *folder);	 /* or not there yet */
	bool (*stood_before)(void *context, const char *folder); /* another, before the run */
	void *context;
};

/* Adds what the rules' system files are links to, which may lie in another folder. */
void protected_add_system_links(struct protected *protected);
/* Adds the rules' names in the home folder. */
void protected_add_home(struct protected *protected, const char *home);
/* Adds one path, and where it leads if it is a link. */
void protected_add_file(struct protected *protected, const char *path);
void protected_add_fixed(struct protected *protected, const char *path);
/* Adds the system's files in a writable place, and what it keeps under other names: by links,
 * hooksPath and git includes. */
void protected_add_place(struct protected *protected, const char *place);
/* For --allow-write: lifts the protection within `path`, if that is what the path is about. */
void protected_lift(struct protected *protected, const char *path);
void protected_free(struct protected *protected);

enum protection protected_kind(const struct protected *protected, const char *path);
/* Whether one more name, `added`, leaves this folder with those by which git knows its own. */
bool protected_completes_git_folder(int folder, const char *added);
/* Whether `path` is within a fixed one, or holds one. */
bool protected_is_fixed(const struct protected *protected, const char *path);
/* Whether the task file is at or below `path`. */
bool protected_holds_task(const struct protected *protected, const char *path);

/* The first of `settings` that names a program and is not among `before`, or NULL. */
const char *protected_new_program(const struct protected *protected, const strings_t *before,
				  const strings_t *settings);

/* Whether the user should look at this changed file before building or opening the project. */
bool protected_worth_review(const struct protected *protected, const char *path);
