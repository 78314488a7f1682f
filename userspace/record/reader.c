#include "record/reader.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/wait.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "record/action.h"
#include "record/format.h"

/* The writer locks readers out only while it folds its log at the end. */
#define BUSY_MILLISECONDS 5000

static void finalize(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}

/* Takes a row's columns one after another. */
struct row {
	sqlite3_stmt *statement;
	int column;
};

static __s64 next_number(struct row *row)
{
	return sqlite3_column_int64(row->statement, row->column++);
}

static const char *next_optional(struct row *row)
{
	return (const char *)sqlite3_column_text(row->statement, row->column++);
}

static const char *next_text(struct row *row)
{
	return next_optional(row) ?: "";
}

static int unreadable(const struct run *run)
{
	return log_error(-EIO, "cannot read %s/" RECORD_FILE ": %s", run->folder,
			 sqlite3_errmsg(run->database));
}

static int query_row(const struct run *run, const char *query, sqlite3_stmt **statement)
{
	if (sqlite3_prepare_v2(run->database, query, -1, statement, NULL) ||
	    sqlite3_step(*statement) != SQLITE_ROW)
		return unreadable(run);
	return 0;
}

static int check_format(const struct run *run)
{
	cleanup(finalize) sqlite3_stmt *statement = NULL;

	int error = query_row(run, "PRAGMA user_version", &statement);
	if (error)
		return error;

	int format = sqlite3_column_int(statement, 0);
	if (format != RECORD_FORMAT)
		return log_error(-EPROTO,
				 "%s/" RECORD_FILE " has format %d; this driftgate reads %d",
				 run->folder, format, RECORD_FORMAT);
	return 0;
}

static int read_facts(struct run *run)
{
	cleanup(finalize) sqlite3_stmt *statement = NULL;

	int error = query_row(run,
			      "SELECT id, name, uid, user, workspace, command, mode, category,"
			      " started, finished, wait_status, (SELECT max(seq) FROM entries),"
			      " (SELECT count(*) FROM entries WHERE verdict != 'allow') FROM run",
			      &statement);
	if (error)
		return error;

	struct row row = { .statement = statement };

	run->id = text_copy(next_text(&row));
	run->name = text_copy(next_text(&row));
	run->uid = next_number(&row);
	run->user = text_copy(next_text(&row));
	run->workspace = text_copy(next_text(&row));
	run->command = text_copy(next_text(&row));
	run->mode = text_copy(next_text(&row));
	run->category = text_copy(next_text(&row));
	run->started = next_number(&row);
	run->finished = next_number(&row);
	run->wait_status = (int)next_number(&row);
	run->entries = next_number(&row);
	run->refusals = next_number(&row);
	run->live = run->live && !run->finished;
	return 0;
}

static bool is_live(const char *folder)
{
	cleanup_free char *path = text_format("%s/" LIVE_FILE, folder);
	cleanup_fd int live = open(path, O_RDONLY | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };

	return live >= 0 && fcntl(live, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_WRLCK;
}

static int load(struct run *run)
{
	cleanup_free char *path = text_format("%s/" RECORD_FILE, run->folder);

	if (sqlite3_open_v2(path, &run->database, SQLITE_OPEN_READONLY, NULL))
		return unreadable(run);
	sqlite3_busy_timeout(run->database, BUSY_MILLISECONDS);
	return check_format(run) ?: read_facts(run);
}

int run_open(const char *folder, struct run *run)
{
	/* The lock first: a run that ends in between must not pass for killed. */
	struct run opened = { .folder = text_copy(folder), .live = is_live(folder) };

	int error = load(&opened);
	if (error)
		run_close(&opened);
	else
		*run = opened;
	return error;
}

void run_close(struct run *run)
{
	sqlite3_close(run->database);
	free(run->id);
	free(run->name);
	free(run->folder);
	free(run->user);
	free(run->workspace);
	free(run->command);
	free(run->mode);
	free(run->category);
	*run = (struct run){ 0 };
}

char *run_status(const struct run *run)
{
	if (!run->finished)
		return text_copy(run->live ? "live" : "interrupted");
	if (WIFSIGNALED(run->wait_status))
		return text_format("signal %d", WTERMSIG(run->wait_status));
	return text_format("exit %d", WEXITSTATUS(run->wait_status));
}

static void read_entry(sqlite3_stmt *statement, struct stored_entry *entry)
{
	struct row row = { .statement = statement };

	entry->seq = next_number(&row);
	entry->time = next_number(&row);
	entry->kind = next_text(&row);
	entry->pid = (pid_t)next_number(&row);
	entry->program = next_optional(&row);
	entry->target = next_optional(&row);
	entry->class = next_optional(&row);
	entry->rule = next_optional(&row);
	entry->verdict = next_text(&row);
	entry->judge = next_optional(&row);
	entry->reason = next_optional(&row);
	entry->exposure = next_text(&row);
	entry->escalation = next_text(&row);
	entry->reversibility = next_text(&row);
	entry->risk = next_text(&row);
	entry->probability = sqlite3_column_double(statement, row.column++);
	entry->guarded = next_number(&row);
	entry->judged = action_unpack(sqlite3_column_blob(statement, row.column),
				      sqlite3_column_bytes(statement, row.column), &entry->action);
	row.column++;
	entry->standing.drift = next_optional(&row);
	entry->standing.findings = next_optional(&row);
	entry->standing.baseline_version = next_number(&row);
	entry->standing.plan_version = next_number(&row);
	entry->standing.delegation = next_optional(&row);
	entry->standing.request = next_number(&row);
	entry->standing.principal = next_optional(&row);
	entry->standing.document = next_optional(&row);
}

int run_for_each_entry(const struct run *run, __u64 after,
		       int (*visit)(const struct stored_entry *entry, void *context), void *context)
{
	cleanup(finalize) sqlite3_stmt *statement = NULL;
	int result;

	if (sqlite3_prepare_v2(run->database,
			       "SELECT " ENTRY_COLUMNS " FROM entries WHERE seq > ? ORDER BY seq",
			       -1, &statement, NULL))
		return unreadable(run);
	sqlite3_bind_int64(statement, 1, (__s64)after);

	while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
		struct stored_entry entry;

		read_entry(statement, &entry);
		int stop = visit(&entry, context);
		if (stop)
			return stop;
	}
	return result == SQLITE_DONE ? 0 : unreadable(run);
}
