#include "record/folders.h"

#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/acl.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "record/format.h"
#include "record/names.h"

static int make_folder(const char *path, mode_t mode)
{
	/* The caller's umask must not decide who can read a record. */
	if (mkdir(path, mode) < 0 ? errno != EEXIST : chmod(path, mode) < 0)
		return log_errno(-errno, "cannot make %s", path);
	return 0;
}

/* In a sticky folder, such as /tmp, others can add entries but cannot replace root's. */
static int check_only_root_changes(const char *path, bool may_be_sticky)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return log_errno(-errno, "cannot keep records in %s", path);
	if (!S_ISDIR(status.st_mode))
		return log_errno(-ENOTDIR, "cannot keep records in %s", path);

	bool shared = status.st_mode & (S_IWGRP | S_IWOTH);
	if (status.st_uid != 0 || (shared && !(may_be_sticky && status.st_mode & S_ISVTX)))
		return log_error(
			-EPERM,
			"cannot keep records in %s: users other than root can change it. "
			"Give --state-dir a folder that, like those above it, is root's alone",
			path);
	return 0;
}

/* From the top down, so that what has been checked cannot be swapped afterwards. */
static int check_ancestors(char *path)
{
	int error = 0;

	for (char *slash = strchr(path + 1, '/'); slash && !error; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		error = check_only_root_changes(path, true);
		*slash = '/';
	}
	return error;
}

static int make_safe_folder(const char *path, bool may_be_sticky, char **resolved)
{
	cleanup_free char *real = realpath(path, NULL);
	int error;

	if (!real && (errno != ENOENT || !*path || !strcmp(path, ".")))
		return log_errno(-errno, "cannot keep records in \"%s\"", path);
	if (!real) {
		cleanup_free char *above = text_copy(path);
		cleanup_free char *leaf = text_copy(path);
		cleanup_free char *parent = NULL;

		error = make_safe_folder(dirname(above), true, &parent);
		if (error)
			return error;
		real = text_format("%s/%s", parent[1] ? parent : "", basename(leaf));
		error = make_folder(real, 0755);
		if (error)
			return error;
	}

	error = check_ancestors(real) ?: check_only_root_changes(real, may_be_sticky);
	if (!error)
		*resolved = take_pointer(real);
	return error;
}

/* Root keeps the file, so that the owner of the run cannot change it. */
static int let_read(const char *path, uid_t owner, bool folder)
{
	char search = folder ? 'x' : '-';
	cleanup_free char *text = text_format("u::rw%c,u:%u:r-%c,g::---,m::r-%c,o::---", search,
					      owner, search, search);
	acl_t acl = must(acl_from_text(text));
	int error = or_errno(acl_set_file(path, ACL_TYPE_ACCESS, acl));

	acl_free(acl);
	return error ? log_errno(error, "cannot set the access control list of %s", path) : 0;
}

static int make_user_folder(const char *path, uid_t owner)
{
	cleanup_free char *runs = text_format("%s/" RUNS_FOLDER, path);
	cleanup_free char *names = text_format("%s/" NAMES_FOLDER, path);

	int error = make_folder(path, 0700) ?: check_only_root_changes(path, false);
	if (error)
		return error;
	return let_read(path, owner, true) ?: make_folder(runs, 0755) ?: make_folder(names, 0755);
}

int folders_make(struct run_folders *folders, const char *state_dir, uid_t owner, time_t seconds,
		 long microseconds)
{
	char date[sizeof("YYYYMMDD-HHMMSS")];

	int error = make_safe_folder(state_dir, false, &folders->state);
	if (error)
		return error;

	folders->user = text_format("%s/%u", folders->state, owner);
	error = make_user_folder(folders->user, owner);
	if (error)
		return error;

	/* Ids sort by time. Runs that start in the same microsecond take the next ones. */
	strftime(date, sizeof(date), "%Y%m%d-%H%M%S", gmtime_r(&seconds, &(struct tm){ 0 }));
	do {
		cleanup_free char *run = text_format("%s/" RUNS_FOLDER "/%s-%06ld", folders->user,
						     date, microseconds++);

		error = or_errno(mkdir(run, 0700));
		if (!error) {
			folders->run = take_pointer(run);
			folders->id = strrchr(folders->run, '/') + 1;
			return 0;
		}
	} while (error == -EEXIST);
	return log_errno(error, "cannot make a run's folder in %s", folders->user);
}

static char *name_link(const struct run_folders *folders, const char *name)
{
	return text_format("%s/" NAMES_FOLDER "/%s", folders->user, name);
}

int folders_name(struct run_folders *folders, const char *name)
{
	cleanup_free char *target = text_format("../" RUNS_FOLDER "/%s", folders->id);

	for (unsigned int attempt = 0;; attempt++) {
		cleanup_free char *chosen = name ? text_copy(name) : name_make_up(attempt);
		cleanup_free char *link = name_link(folders, chosen);

		/* A name that is given again passes to the newer run. */
		if (name)
			unlink(link);
		if (symlink(target, link) == 0) {
			folders->name = take_pointer(chosen);
			return 0;
		}
		if (errno != EEXIST)
			return log_errno(-errno, "cannot name the run %s", link);
	}
}

int folders_publish(const struct run_folders *folders, uid_t owner)
{
	static const char *const files[] = { RECORD_FILE, RECORD_FILE "-wal", RECORD_FILE "-shm",
					     LIVE_FILE };

	array_for_each(file, files) {
		cleanup_free char *path = text_format("%s/%s", folders->run, *file);
		int error = let_read(path, owner, false);

		if (error)
			return error;
	}
	return let_read(folders->run, owner, true);
}

void folders_remove(const struct run_folders *folders)
{
	if (folders->name) {
		cleanup_free char *link = name_link(folders, folders->name);
		cleanup_free char *target = realpath(link, NULL);

		if (target && !strcmp(target, folders->run))
			unlink(link);
	}
	if (folders->run)
		file_remove_tree(folders->run);
}

void folders_free(struct run_folders *folders)
{
	free(folders->state);
	free(folders->user);
	free(folders->run);
	free(folders->name);
}
