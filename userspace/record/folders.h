/* Makes a run's place in the state folder. Needs root. */
#pragma once

#include "base/user.h"

struct run_folders {
	char *state;
	char *user;
	char *run;
	const char *id; /* the end of `run` */
	char *name;
};

/* Refuses a state folder that anyone but root could change or replace. */
int folders_make(struct run_folders *folders, const char *state_dir, uid_t owner, time_t seconds,
		 long microseconds);

/* Points `name` at this run. NULL makes up a name that no other run of the user has. */
int folders_name(struct run_folders *folders, const char *name);

/* Lets the owner read the run's files. Readers pass over a run until then. */
int folders_publish(const struct run_folders *folders, uid_t owner);

/* Removes the run's folder and its name. */
void folders_remove(const struct run_folders *folders);
void folders_free(struct run_folders *folders);
