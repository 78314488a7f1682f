#include "record/record.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <time.h>

#include "base/log.h"
#include "base/text.h"
#include "record/action.h"
#include "record/folders.h"
#include "record/format.h"
#include "record/names.h"
#include "record/redact.h"

#define NANOSECONDS 1000000000ULL
#define QUOTE(number) #number
#define TEXT_OF(number) QUOTE(number)

struct record {
	struct run_folders folders;
	int live;
	sqlite3 *database;
	sqlite3_stmt *insert;
	__u64 committed; /* entries */
	__u64 pending;	 /* entries in the open transaction, a gap's own included */
	__u64 lost;	 /* entries that no committed gap tells of */
	bool gap_pending;
	struct engine engine; /* the latest state, for a gap */
};

/*
 * The write-ahead log keeps readers out of the writer's way, and needs no file to be opened later.
 * Nothing waits for the disk: what is committed survives a kill, though not a power cut.
 */
static const char schema[] =
	"PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY;"
	"PRAGMA journal_mode = MEMORY; PRAGMA journal_mode = WAL;"
	"BEGIN;"
	"CREATE TABLE run (id TEXT, name TEXT, uid INTEGER, user TEXT, workspace TEXT,"
	" command TEXT, mode TEXT, category TEXT, started INTEGER, finished INTEGER,"
	" wait_status INTEGER);"
	"CREATE TABLE entries (seq INTEGER PRIMARY KEY, time INTEGER, kind TEXT, pid INTEGER,"
	" program TEXT, target TEXT, class TEXT, rule TEXT, verdict TEXT, judge TEXT, reason TEXT,"
	" exposure TEXT, escalation TEXT, reversibility TEXT, risk TEXT, probability REAL,"
	" guarded INTEGER, action BLOB, drift TEXT, findings TEXT, baseline_version INTEGER,"
	" plan_version INTEGER, delegation TEXT, request INTEGER, principal TEXT, document TEXT);"
	"CREATE INDEX refusals ON entries (verdict) WHERE verdict != 'allow';"
	"PRAGMA user_version = " TEXT_OF(RECORD_FORMAT);

static const char insert_entry[] =
	"INSERT INTO entries (" ENTRY_COLUMNS ")"
	" VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

static __u64 now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return time.tv_sec * NANOSECONDS + time.tv_nsec;
}

static int error_of(int result)
{
	if (result == SQLITE_OK || result == SQLITE_DONE)
		return 0;
	return result == SQLITE_FULL ? -ENOSPC : -EIO;
}

static int execute(struct record *record, const char *statements)
{
	return error_of(sqlite3_exec(record->database, statements, NULL, NULL, NULL));
}

static int write_facts(struct record *record, const struct run_facts *facts, __u64 started)
{
	cleanup_free char *line = command_line(facts->command);
	cleanup_free char *command = redact(line);
	char *statements = must(sqlite3_mprintf(
		"INSERT INTO run VALUES (%Q, %Q, %u, %Q, %Q, %Q, %Q, %Q, %llu, NULL, NULL); COMMIT",
		record->folders.id, record->folders.name, facts->user->uid, facts->user->name,
		facts->workspace, command, facts->config->observe ? "observe" : "enforce",
		category_names[facts->config->category], started));
	int error = execute(record, statements);

	sqlite3_free(statements);
	return error;
}

static int open_database(struct record *record, const struct run_facts *facts, __u64 started)
{
	cleanup_free char *path = text_format("%s/" RECORD_FILE, record->folders.run);
	int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;

	if (sqlite3_open_v2(path, &record->database, flags, NULL) || execute(record, schema) ||
	    write_facts(record, facts, started) ||
	    sqlite3_prepare_v2(record->database, insert_entry, -1, &record->insert, NULL))
		return log_error(-EIO, "cannot write %s: %s", path,
				 sqlite3_errmsg(record->database));
	return 0;
}

/* Only root can take a write lock here, and the kernel drops it however the monitor ends. */
static int mark_live(struct record *record)
{
	cleanup_free char *path = text_format("%s/" LIVE_FILE, record->folders.run);

	record->live = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (record->live < 0 ||
	    fcntl(record->live, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK }) < 0)
		return log_errno(-errno, "cannot lock %s", path);
	return 0;
}

/* The user cannot make files here, and should not need sudo to label a run. */
static int make_label(struct record *record, uid_t owner)
{
	cleanup_free char *path = text_format("%s/" LABEL_FILE, record->folders.run);
	cleanup_fd int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (file < 0 || fchown(file, owner, (gid_t)-1) < 0)
		return log_errno(-errno, "cannot make %s", path);
	return 0;
}

static int set_up(struct record *record, const char *state_dir, const struct run_facts *facts)
{
	__u64 started = now();
	uid_t owner = facts->user->uid;

	int error =
		folders_make(&record->folders, state_dir, owner, (time_t)(started / NANOSECONDS),
			     (long)(started % NANOSECONDS / 1000));
	if (error)
		return error;
	error = mark_live(record) ?: folders_name(&record->folders, facts->name);
	if (error)
		return error;
	return open_database(record, facts, started) ?: folders_publish(&record->folders, owner) ?: make_label(record, owner);
}

int record_create(const char *state_dir, const struct run_facts *facts, struct record **record)
{
	if (facts->name && (!name_well_formed(facts->name) || !strcmp(facts->name, RUN_LAST)))
		return log_error(
			-EINVAL,
			"cannot name a run \"%s\": expected a letter or digit, then up to 63 "
			"of those or \"-_.\", and not \"" RUN_LAST "\"",
			facts->name);

	struct record *made = allocate(struct record);

	made->live = -EBADF;
	int error = set_up(made, state_dir, facts);
	if (error)
		record_discard(made);
	else
		*record = made;
	return error;
}

const char *record_id(const struct record *record)
{
	return record->folders.id;
}

const char *record_name(const struct record *record)
{
	return record->folders.name;
}

const char *record_state_dir(const struct record *record)
{
	return record->folders.state;
}

const char *record_user_dir(const struct record *record)
{
	return record->folders.user;
}

const char *record_run_dir(const struct record *record)
{
	return record->folders.run;
}

/* Other kinds name files, and a record must say exactly which. */
static bool may_hold_secrets(const struct entry *entry)
{
	return entry->target && (*entry->target != '/' || !strcmp(entry->kind, "exec") ||
				 !strcmp(entry->kind, "start"));
}

static void bind_standing(sqlite3_stmt *statement, int column, const struct standing *standing)
{
	sqlite3_bind_text(statement, ++column, standing->drift, -1, SQLITE_STATIC);
	sqlite3_bind_text(statement, ++column, standing->findings, -1, SQLITE_STATIC);
	sqlite3_bind_int64(statement, ++column, standing->baseline_version);
	sqlite3_bind_int64(statement, ++column, standing->plan_version);
	sqlite3_bind_text(statement, ++column, standing->delegation, -1, SQLITE_STATIC);
	sqlite3_bind_int64(statement, ++column, standing->request);
	sqlite3_bind_text(statement, ++column, standing->principal, -1, SQLITE_STATIC);
	sqlite3_bind_text(statement, ++column, standing->document, -1, SQLITE_STATIC);
}

static int insert(struct record *record, const struct entry *entry)
{
	const struct engine *engine = &record->engine;
	cleanup_free char *redacted = may_hold_secrets(entry) ? redact(entry->target) : NULL;
	const char *const texts[] = {
		entry->program,
		redacted ?: entry->target,
		entry->labels ? exposure_names[exposure_of(entry->labels)] : NULL,
		entry->rule,
		outcome_names[entry->verdict.outcome],
		entry->verdict.judge ? judge_names[entry->verdict.judge] : NULL,
		entry->reason,
		exposure_names[engine->state.exposure],
		escalation_names[engine->state.escalation],
		reversibility_names[engine->state.reversibility],
		risk_names[engine->risk],
	};
	struct stored_action action = action_pack(entry->action ?: &(struct action){ 0 });
	sqlite3_stmt *statement = record->insert;
	int column = 0;

	sqlite3_bind_int64(statement, ++column, record->committed + ++record->pending);
	sqlite3_bind_int64(statement, ++column, entry->time ?: now());
	sqlite3_bind_text(statement, ++column, entry->kind, -1, SQLITE_STATIC);
	sqlite3_bind_int(statement, ++column, entry->pid);
	array_for_each(text, texts)
		sqlite3_bind_text(statement, ++column, *text, -1, SQLITE_STATIC);
	sqlite3_bind_double(statement, ++column, engine->probability);
	sqlite3_bind_int(statement, ++column, engine->guarded);
	sqlite3_bind_blob(statement, ++column, entry->action ? &action : NULL, sizeof(action),
			  SQLITE_STATIC);
	bind_standing(statement, column, &entry->standing);

	sqlite3_step(statement);
	return error_of(sqlite3_reset(statement));
}

/* Opens a transaction unless one is open. It begins with a gap if entries were lost. */
static int begin(struct record *record)
{
	if (!sqlite3_get_autocommit(record->database))
		return 0;

	int error = execute(record, "BEGIN");
	if (error || !record->lost)
		return error;

	cleanup_free char *reason = text_format("%llu entries could not be stored", record->lost);

	record->gap_pending = true;
	return insert(record, &(struct entry){ .kind = "gap", .reason = reason });
}

static int abandon(struct record *record, int error)
{
	execute(record, "ROLLBACK");
	record->lost += take(record->pending, 0) - take(record->gap_pending, false);
	return error;
}

int record_add(struct record *record, const struct entry *entry)
{
	if (entry->engine)
		record->engine = *entry->engine;

	int error = begin(record);
	if (error)
		record->lost++;
	else
		error = insert(record, entry);
	return error ? abandon(record, error) : 0;
}

int record_commit(struct record *record)
{
	if (!record->pending && !record->lost)
		return 0;

	int error = begin(record) ?: execute(record, "COMMIT");
	if (error)
		return abandon(record, error);

	record->committed += take(record->pending, 0);
	record->lost = 0;
	record->gap_pending = false;
	return 0;
}

static void release(struct record *record)
{
	sqlite3_finalize(record->insert);
	sqlite3_close(record->database);
	close_fd(&record->live);
	folders_free(&record->folders);
	free(record);
}

/*
 * Leaves one self-contained file. While a reader has it open that fails, and the log's files must
 * then stay: the owner can read them but could not make them.
 */
static void fold_log(struct record *record)
{
	if (execute(record, "PRAGMA journal_mode = MEMORY"))
		sqlite3_file_control(record->database, NULL, SQLITE_FCNTL_PERSIST_WAL, &(int){ 1 });
}

int record_finish(struct record *record, int wait_status)
{
	cleanup_free char *live = text_format("%s/" LIVE_FILE, record->folders.run);
	cleanup_free char *update =
		text_format("UPDATE run SET finished = %llu, wait_status = %d", now(), wait_status);

	int error = record_commit(record) ?: execute(record, update);
	if (error)
		log_cause(error, "the record of %s lacks its end and %llu entries",
			  record_name(record), record->lost);

	fold_log(record);
	unlink(live);
	release(record);
	return error;
}

void record_discard(struct record *record)
{
	folders_remove(&record->folders);
	release(record);
}
