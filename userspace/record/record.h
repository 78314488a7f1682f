/* Writes a run's record: one SQLite file. Calls on one record must not overlap. */
#pragma once

#include "base/user.h"
#include "engine/engine.h"

#define STATE_DIR_DEFAULT "/var/lib/driftgate"
#define RECORD_LIMIT_DEFAULT (1ULL << 30)
#define RECORD_LIMIT_LEAST (1ULL << 20)

struct record;
struct rules;

struct run_facts {
	const char *name; /* NULL: one is made up */
	const struct user *user;
	const char *workspace;
	char *const *command;
	const struct engine_config *config;
	const struct rules *rules;  /* may be NULL */
	__u64 limit;		    /* on the file's size, in bytes; 0 for the default */
	bool quiet;		    /* nothing goes to the system log */
	const char *host_workspace; /* where `last` means this run; may be NULL */
};

/* How an entry stands to the task. Any text may be NULL. */
struct standing {
	const char *drift; /* "within", "unobserved" or "drift"; NULL where nothing is compared */
	const char *findings; /* "DIMENSION:CODE", with a space between two */
	unsigned int baseline_version;
	unsigned int plan_version; /* 0 before the first plan */
	const char *delegation;	   /* the name of the nested run that it belongs to */
	unsigned int request;	   /* the number by which a refusal can be approved; else 0 */
	const char *principal;	   /* the user who steered the run */
	const char *document;	   /* the text of a baseline or plan */
};

/* What only some kinds of entry have. The rest is 0 or NULL. */
struct particulars {
	pid_t parent;	    /* fork */
	__u64 cause;	    /* a refusal: the entry that brought it about */
	const char *remedy; /* a refusal: how to allow it */
	__u64 sent;	    /* traffic: bytes since the connection's last such entry */
	__u64 received;
};

struct entry {
	__u64 time; /* nanoseconds since the epoch; 0 for now */
	const char *kind;
	pid_t pid;
	const char *program; /* this and the next three hold any bytes, or are NULL */
	const char *target;  /* that of an exec is stored as it is: see redact_command() */
	const char *rule;
	const char *reason;
	labels_t labels;	     /* of what a read found */
	const struct action *action; /* what the engine judged, or NULL */
	struct verdict verdict;
	struct standing standing;
	struct particulars particulars;
	const struct engine *engine; /* the state after the event */
};

/*
 * Needs root. Makes STATE_DIR/UID/runs/ID/, which only root can change and only root and the user
 * can read. What `facts` points to must last until `record_open`.
 */
int record_create(const char *state_dir, const struct run_facts *facts, struct record **record);
/* Makes the file. From then on any thread may use the record, whatever its rights. */
int record_open(struct record *record);

const char *record_id(const struct record *record);
const char *record_name(const struct record *record);
/* Absolute paths: STATE_DIR, STATE_DIR/UID and the run's own folder. */
const char *record_state_dir(const struct record *record);
const char *record_user_dir(const struct record *record);
const char *record_run_dir(const struct record *record);

/*
 * Entries become signed, durable against a kill, and visible to readers at the next commit, which
 * should come several times a second. Entries that could not be stored (a full disk, the size
 * limit) are counted, and a `gap` entry says so.
 */
int record_add(struct record *record, const struct entry *entry);
int record_commit(struct record *record);
/* Leaves that to a thread, which from then on also stores the entries that do not stand out. */
void record_commit_soon(struct record *record);
/* The number of the entry that was added last. */
__u64 record_position(struct record *record);

/* Stores the command's wait status, closes the file and frees the record. */
int record_finish(struct record *record, int wait_status);
/* Removes the record of a run whose command never started, and frees it. */
void record_discard(struct record *record);
