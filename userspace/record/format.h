/* What the writer and the reader of a record agree on. docs/record.md describes it. */
#pragma once

#define RECORD_FORMAT 1
#define RECORD_APPLICATION 1146244948 /* "DRGT" */

/* In STATE_DIR. */
#define SECRET_KEY_FILE "host.key"
#define PUBLIC_KEY_FILE "host.pub"

/* In STATE_DIR/UID. */
#define RUNS_FOLDER "runs"
#define NAMES_FOLDER "names"

/* In a run's folder. */
#define RECORD_FILE "record.db"
#define LIVE_FILE "live"	   /* the monitor holds a write lock on it */
#define WORKSPACE_LINK "workspace" /* to that folder, by its path on the host */
#define LABEL_FILE "label"	   /* the user's own: safe, violated or nothing */
#define TRIAGE_FILE "triage"	   /* the user's own: what alerts turned out to be */

#define RUN_LAST "last"

/* With the peer's address, it ends the reason of an entry whose target is a host's name. */
#define REASON_ADDRESS "at the address "

/* Why an entry stands out. Those that do have an index, and outlast the size limit. */
enum entry_mark {
	MARK_STATE = 1,	  /* it changed the state, the labels or the probability */
	MARK_ALERT = 2,	  /* it needs triage */
	MARK_CONTACT = 4, /* the first allowed send to a host */
	MARK_STEERING = 8,
};

/* The conditions of the two indexes. A query must repeat one to use it. */
#define IS_MARKED "marks > 0"
#define IS_LINEAGE "kind IN ('fork', 'exec')"
