/* What the writer and the reader of a record agree on. docs/record.md describes it. */
#pragma once

#define RECORD_FORMAT 1

/* In STATE_DIR/UID. */
#define RUNS_FOLDER "runs"
#define NAMES_FOLDER "names"

/* In a run's folder. */
#define RECORD_FILE "record.db"
#define LIVE_FILE "live"   /* the monitor holds a write lock on it */
#define LABEL_FILE "label" /* the user's own: safe, violated or nothing */

#define RUN_LAST "last"

/* In the order in which both sides bind them. */
#define ENTRY_COLUMNS                                                                            \
	"seq, time, kind, pid, program, target, class, rule, verdict, judge, reason, exposure, " \
	"escalation, reversibility, risk, probability, guarded, action, drift, findings, "       \
	"baseline_version, plan_version, delegation, request, principal, document"
