#include <ftw.h>

#include "gate/mounts.h"
#include "support.h"
#include "undo/content.h"
#include "undo/load.h"
#include "undo/prune.h"
#include "undo/store.h"

static int enter_scratch(void **state)
{
	*state = text_copy("/tmp/driftgate-unit.XXXXXX");
	return !mkdtemp(*state) || chdir(*state);
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path);
}

static int leave_scratch(void **state)
{
	cleanup_free char *folder = *state;

	return chdir("/") || nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static void apply(struct history *history, enum note_kind kind, const char *path, const char *other)
{
	struct note note = note_of_paths(kind, path, other);

	history_apply(history, &note);
}

static void assert_now_at(const struct history *history, const char *before, const char *now)
{
	cleanup_free char *path = node_path(history_origin(history, before)->now);

	assert_string_equal(path, now);
}

static void files_are_traced_through_moves(void **state)
{
	cleanup_history struct history history = HISTORY_EMPTY;

	apply(&history, NOTE_BEFORE, "/w/src", "");
	apply(&history, NOTE_MOVE, "/w/src", "/w/lib");
	apply(&history, NOTE_BEFORE, "/w/lib/deep/a", "");
	assert_now_at(&history, "/w/src/deep/a", "/w/lib/deep/a");
	assert_true(origin_in_place(history_origin(&history, "/w/src/deep/a")));
	assert_false(origin_in_place(history_origin(&history, "/w/src")));

	apply(&history, NOTE_MADE, "/w/new", "");
	apply(&history, NOTE_SWAP, "/w/new", "/w/lib/deep/a");
	assert_now_at(&history, "/w/src/deep/a", "/w/new");
	assert_ptr_equal(history_displaced(&history, history_node(&history, "/w/lib/deep/a")),
			 history_origin(&history, "/w/src/deep/a"));

	apply(&history, NOTE_MOVE, "/w/lib/deep/a", "/w/new");
	assert_null(history_origin(&history, "/w/src/deep/a")->now);
	assert_true(history_node(&history, "/w/new")->made);
}

static struct history *start_run(struct undo_store *store, const char *name)
{
	const struct user user = { .uid = getuid(), .gid = getgid() };

	assert_int_equal(mkdir(name, 0700), 0);
	assert_int_equal(undo_store_create(store, name, &user, &(strings_t){ 0 }, 0), 0);
	return &store->history;
}

static void what_a_kill_left_unfinished_is_dropped(void **state)
{
	cleanup_free char *path = path_join(*state, "run");
	cleanup_history struct history read = HISTORY_EMPTY;
	struct note move = note_of_paths(NOTE_MOVE, path, "/elsewhere");
	struct undo_store store;
	struct statx status;
	struct history *written = start_run(&store, "run");

	assert_int_equal(file_status(AT_FDCWD, path, &status), 0);
	move.facts = facts_of(&status);
	assert_int_equal(history_note(written, &(struct note){ NOTE_MADE, .path = path }), 0);
	assert_int_equal(journal_append(&written->journal, &move), 0);

	for (int cut = 0; cut < 2; cut++) {
		assert_int_equal(ftruncate(written->journal.fd, written->journal.length - cut), 0);
		assert_int_equal(history_open(&read, "run", "run", HISTORY_TO_READ), 0);
		assert_true(history_node(&read, path)->made);
		assert_int_equal(read.journal.length, written->journal.last);
		history_close(&read);
	}
	history_close(written);
}

static void bad_journals_are_refused(void **state)
{
	cleanup_history struct history read = HISTORY_EMPTY;
	struct undo_store store;
	struct history *written = start_run(&store, "run");

	journal_append(&written->journal, &(struct note){ NOTE_GONE, .path = "/w/../etc" });
	assert_refused(history_open(&read, "run", "run", HISTORY_TO_READ), "damaged");
	history_close(&read);

	assert_int_equal(pwrite(written->journal.fd, "\x7f", 1, 16), 1);
	assert_refused(history_open(&read, "run", "run", HISTORY_TO_READ), "another version");
	history_close(written);
}

static bool has_copies(const char *run)
{
	cleanup_free char *path = text_format("%s/" UNDO_FOLDER "/" JOURNAL_NAME, run);

	return !access(path, F_OK);
}

static void pruning_goes_by_age_and_size(void **state)
{
	static const char *const names[] = { "live", "older", "old", "new", "newest" };
	struct undo_store stores[ARRAY_SIZE(names)];

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct history *history = start_run(&stores[i], names[i]);
		const struct timespec times[2] = { [1].tv_sec = (time_t)i };

		journal_set_kept_bytes(&history->journal, 1000);
		futimens(history->journal.fd, times);
		if (i)
			history_close(history);
	}
	undo_prune(".", 2, 10000);
	assert_true(!has_copies("older") && has_copies("old"));
	undo_prune(".", 0, 2500);
	assert_true(!has_copies("old") && has_copies("new"));
	undo_prune(".", 100, 0);
	assert_true(!has_copies("new") && has_copies("newest") && has_copies("live"));
	history_close(&stores[0].history);
}

static void mount_points_are_unescaped(void **state)
{
	cleanup(mounts_free) struct mounts mounts = { 0 };
	const char *table = "7 1 8:1 / / ro - ext4 /dev/sda1 rw\n"
			    "9 7 0:33 /a\\040-\\040b /x\\134y rw,nosuid shared:2 - tmpfs none rw\n";

	assert_int_equal(mounts_parse(text_copy(table), &mounts), 0);
	assert_false(mounts_find(&mounts, 7)->writable);
	assert_true(mounts_find(&mounts, 9)->writable);
	assert_string_equal(mounts_find(&mounts, 9)->root, "/a - b");
	assert_string_equal(mounts_find(&mounts, 9)->point, "/x\\y");
	assert_string_equal(mounts_find(&mounts, 9)->type, "tmpfs");
}

static void content_is_restored_wherever_it_differs(void **state)
{
	static char before[100000], after[sizeof(before) + 1];
	static const off_t sizes[] = { 0, 1, 32768, 50000, sizeof(before), 2 * sizeof(before) };
	static const off_t edits[] = { 0, 7, 32768, sizeof(before) - 1, sizeof(before) };

	for (size_t i = 0; i < sizeof(before); i++)
		before[i] = (char)(i % 251);
	cleanup_fd int copy = file_holding(before, sizeof(before));

	array_for_each(size, sizes)
		array_for_each(edit, edits) {
			cleanup_fd int file = file_holding(before, sizeof(before));

			assert_int_equal(pwrite(file, "\xff", 1, *edit), 1);
			assert_int_equal(ftruncate(file, *size), 0);
			assert_int_equal(content_restore(copy, file), 0);
			assert_int_equal(pread(file, after, sizeof(after), 0), sizeof(before));
			assert_memory_equal(after, before, sizeof(before));
		}
}

#define in_scratch(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(files_are_traced_through_moves),
		in_scratch(what_a_kill_left_unfinished_is_dropped),
		in_scratch(bad_journals_are_refused),
		in_scratch(pruning_goes_by_age_and_size),
		cmocka_unit_test(content_is_restored_wherever_it_differs),
		cmocka_unit_test(mount_points_are_unescaped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
