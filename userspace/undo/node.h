/* The tree of the names that a history has touched. */
#pragma once

#include <uthash.h>

#include "undo/facts.h"

/* A change from outside the run. All zeros is none. */
struct outside {
	bool changed;
	unsigned int step; /* the one that began with the changed file, if a copy of that is kept */
};

/* A present name. With no origin and not made, it only leads to others. */
struct node {
	char *name;
	struct node *parent;
	struct node *children;
	struct origin *origin;
	struct version *last;
	bool made;
	bool by_undo; /* and not by the run */
	bool altered; /* it was moved, or was once left unlike its origin */
	struct outside outside;

	/* A file is unsettled from its first note until it is noted as left. */
	struct facts *left;
	struct node *prev, *next; /* among the unsettled */
	bool open;		  /* it stays unsettled, as the run can still write to it */
	int64_t deadline;	  /* it was never settled, and was the run's until then */

	struct node *prev_name, *next_name; /* among those that were left as the same file */

	uint64_t copy; /* the latest of its content */
	bool precious; /* its content is not the run's own work, and has no copy yet */

	/* These are known only to the process that changes the file. */
	struct identity expected; /* all zeros if it is not known */
	mode_t expected_mode;
	pid_t maker;
	bool written;
	bool was_ignored; /* by git, when it was first settled */

	/* These are known to `undo` only. */
	struct change *change;
	mode_t shut_mode; /* of a folder that it has had to open */
	bool keeps_time;  /* of a folder in which it works */

	UT_hash_handle hh;
};

struct node *node_child(const struct node *node, const char *name, size_t length);
struct node *node_find(const struct node *root, const char *path);
/* With the nodes that lead to it, unless it is there. */
struct node *node_add(struct node *root, const char *path);
/* Takes `name` over. */
void node_attach(struct node *node, struct node *parent, char *name);
void node_detach(struct node *node);
/* For one that has no children, and holds nothing but its name. */
void node_free(struct node *node);

/* Walks the whole tree, each folder before what it holds. */
struct node *node_next(const struct node *node);
char *node_path(const struct node *node);
/* Whether it is more than a way to others. It may be NULL. */
bool node_is_known(const struct node *node);
/* Whether the run only opened the file, or gave it the attributes that it had. */
bool node_is_untouched(const struct node *node);
