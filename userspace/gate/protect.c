#include "gate/protect.h"

#include <fnmatch.h>
#include <fts.h>

#include "base/log.h"
#include "policy/gitconfig.h"

#define WHY_RUNS "it can run a program later, outside the run"
#define WHY_CONFIG "git settings can name programs, so change them with `git config`"
#define WHY_TASK "it is the run's task file, or holds it"

static enum protection kind_of(const struct edit *edit, const struct target *target)
{
	if (target->area != AREA_KEPT || !target->path)
		return PROTECTION_NONE;
	return protected_kind(&edit->files->protected, target->path);
}

static int refuse(struct edit *edit, const char *path, enum protection kind)
{
	return edit_refuse_protected(edit, path,
				     kind == PROTECTION_TASK	     ? WHY_TASK
				     : kind == PROTECTION_GIT_CONFIG ? WHY_CONFIG
								     : WHY_RUNS);
}

char *protect_remedy(const struct file_gate *files, const char *path)
{
	cleanup_free char *folder = must(strndup(path, strrchr(path, '/') - path));
	bool folder_will_do = protected_kind(&files->protected, folder);

	if (protected_holds_task(&files->protected, path))
		return NULL;
	if (!folder_will_do && access(path, F_OK))
		return text_copy("create the file yourself, then name it with --allow-write");
	return text_format("run with --allow-write %s",
			   path_relative(folder_will_do ? folder : path, files->workspace));
}

int protect_content(struct edit *edit, const struct target *target)
{
	enum protection kind = kind_of(edit, target);

	if (kind == PROTECTION_GIT_POINTER && undo_made_by_run(&edit->files->store, target->path))
		return 0;
	return kind >= PROTECTION_GIT_POINTER ? refuse(edit, target->path, kind) : 0;
}

int protect_mode(struct edit *edit, const struct target *target)
{
	bool refused =
		S_ISREG(target->end.status.stx_mode) && kind_of(edit, target) == PROTECTION_FILE;

	return refused ? refuse(edit, target->path, PROTECTION_FILE) : 0;
}

int protect_removal(struct edit *edit, const struct target *target)
{
	bool refused = target->area == AREA_KEPT &&
		       protected_holds_task(&edit->files->protected, target->path);

	return refused ? refuse(edit, target->path, PROTECTION_TASK) : 0;
}

/* Refuses `settings` if one of them names a program that the file at `before` did not. */
static int judge_settings(struct edit *edit, const char *path, int before,
			  const strings_t *settings)
{
	cleanup(strings_free) strings_t known = { 0 };

	(void)gitconfig_read(before, &known);
	const char *program = protected_new_program(&edit->files->protected, &known, settings);
	if (!program)
		return 0;

	cleanup_free char *why = text_format("the git setting %.*s names a program",
					     (int)strcspn(program, "="), program);
	return edit_refuse_protected(edit, path, why);
}

static bool allowed_at(enum protection kind, mode_t type)
{
	if (S_ISDIR(type))
		return kind != PROTECTION_TASK;
	return kind < PROTECTION_GIT_POINTER && !(kind == PROTECTION_WAY && S_ISLNK(type));
}

/*
 * Refuses if the tree at `from` holds what would be protected at `to`. With `moves`, what lies
 * in a .git folder may come, since it has been protected all along.
 */
static int judge_tree(struct edit *edit, const char *from, const char *to, bool moves)
{
	const struct protected *protected = &edit->files->protected;
	FTS *walk =
		must(fts_open((char *[]){ (char *)from, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL));
	int error = 0;

	for (const FTSENT *entry; !error && (entry = fts_read(walk));) {
		const char *rest = entry->fts_path + strlen(from);
		cleanup_free char *path = text_format("%s%s", to, rest);
		enum protection kind = protected_kind(protected, path);
		bool seen = entry->fts_info != FTS_DNR && entry->fts_info != FTS_NS &&
			    entry->fts_info != FTS_ERR;

		if (entry->fts_info == FTS_NS && entry->fts_errno == ENOENT)
			continue;
		if (!seen || (!allowed_at(kind, entry->fts_statp->st_mode) &&
			      !(moves && strstr(entry->fts_path, "/.git/") &&
				protected_kind(protected, entry->fts_path) == kind)))
			error = refuse(edit, path, PROTECTION_FILE);
	}
	fts_close(walk);
	return error;
}

/* With a HEAD, git takes any folder for a repository, and believes the hooks and settings there. */
static int judge_new_git_folder(struct edit *edit, const struct target *head)
{
	cleanup_free char *hooks = path_join(head->folder_path, "hooks");
	cleanup_free char *as_git = path_join(head->folder_path, ".git/hooks");
	cleanup_fd int config = file_find(head->end.folder, "config", O_NOFOLLOW, 0);
	cleanup(strings_free) strings_t settings = { 0 };
	struct statx status;

	if (config >= 0 && !file_status(config, "", &status) && !S_ISDIR(status.stx_mode) &&
	    gitconfig_read(config, &settings))
		return refuse(edit, head->path, PROTECTION_FILE);
	return judge_settings(edit, head->path, -EBADF, &settings)
		       ?: judge_tree(edit, hooks, as_git, false);
}

int protect_creation(struct edit *edit, const struct target *target, mode_t type)
{
	enum protection kind = kind_of(edit, target);

	if (kind == PROTECTION_GIT_HEAD)
		return judge_new_git_folder(edit, target);
	/* How git tries out whether a new submodule's file system has links. */
	if (kind == PROTECTION_WAY && !fnmatch("*/modules/*/t??????", target->path, 0))
		return 0;
	/* As for a new submodule or worktree. It is listed when the run ends. */
	if (kind == PROTECTION_GIT_POINTER && S_ISREG(type) &&
	    strcmp(target->folder_path, edit->files->workspace) != 0)
		return 0;
	return allowed_at(kind, type) ? 0 : refuse(edit, target->path, kind);
}

int protect_link(struct edit *edit, const struct target *from)
{
	enum protection kind = kind_of(edit, from);

	return kind >= PROTECTION_GIT_POINTER ? refuse(edit, from->path, kind) : 0;
}

/* The run may still have the draft open, so what was judged goes into a file that it has not. */
static int renew(struct target *draft, const char *text, size_t size)
{
	struct resolved *end = &draft->end;

	if (unlinkat(end->folder, end->name, 0))
		return -errno;

	cleanup_fd int fd =
		openat(end->folder, end->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0 || fchmod(fd, end->status.stx_mode))
		return -errno;
	close_fd(&end->object);
	end->object = file_reopen(fd, O_PATH);
	return file_write_all(fd, text, size) ?: file_status(fd, "", &end->status);
}

/* Git writes its settings to a draft, and renames that. */
static int replace_settings(struct edit *edit, struct target *draft, const struct target *config)
{
	struct undo_file file = target_file(draft);
	cleanup(strings_free) strings_t settings = { 0 };
	cleanup_free char *text = NULL;

	ssize_t size = file_load(file.fd, GITCONFIG_SIZE_MAX, &text);
	if (size < 0 || undo_is_older(&edit->files->store, &file) ||
	    gitconfig_parse(text, size, &settings))
		return refuse(edit, config->path, PROTECTION_GIT_CONFIG);
	return judge_settings(edit, config->path, config->end.object, &settings)
		       ?: renew(draft, text, size);
}

int protect_move(struct edit *edit, struct target *from, const struct target *to)
{
	mode_t type = from->end.status.stx_mode;
	enum protection kind = kind_of(edit, to);

	int error = protect_removal(edit, from) ?: protect_removal(edit, to);
	if (error || !kind)
		return error;
	if (S_ISDIR(type) && kind != PROTECTION_GIT_HEAD)
		return judge_tree(edit, from->path, to->path, true);
	if (kind == PROTECTION_GIT_CONFIG)
		return replace_settings(edit, from, to);
	return kind == PROTECTION_GIT_POINTER ? refuse(edit, to->path, kind)
					      : protect_creation(edit, to, type);
}
