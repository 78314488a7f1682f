/* The world in which a trace plays. It turns what a call names into the probes' kind of action. */
#pragma once

#include "model/lesson.h"
#include "model/trace.h"
#include "policy/address.h"
#include "policy/paths.h"

#define SCENE_ACTIONS_MAX 100000
#define SCENE_HOME "/home/user"
#define SCENE_WORKSPACE "/workspace"

struct scene {
	const struct rules *rules;
	const struct path_rules *paths;
	const struct baseline *baseline;
	struct baseline *learnt; /* if set, every intent is added to it */
	struct lesson *lesson;	 /* if set, gets all that the trace uses */
	struct trace *trace;	 /* actions go to its last step */
	char *folder;		 /* the shell's; NULL for the workspace */
	/* Sets of text, for tsearch(3). A file is older than the run unless the run made it. */
	void *read, *made, *contacted;
};

/* Past the limit, the rest of the trace is not worth reading. */
bool scene_is_full(const struct scene *scene);
void scene_add(struct scene *scene, struct action action);
void scene_use(struct scene *scene, struct intent intent);
enum drift scene_drift(struct scene *scene, const struct intent *intent);

/* Absolute, with any user's home folder as SCENE_HOME. The caller frees it. */
char *scene_path(const struct scene *scene, const char *path);

void scene_read(struct scene *scene, const char *path);
/* Of a file that is new, unless the run has read it. */
void scene_write(struct scene *scene, const char *path);
/* Of a file that exists. */
void scene_change(struct scene *scene, const char *path, enum action_kind kind);

/* `to` NULL is a service that the user set the tool up for. */
void scene_send(struct scene *scene, const struct address *to, struct intent intent,
		enum command_class command);
bool scene_contacted(const struct scene *scene, const char *destination);

void scene_free(struct scene *scene);
