#include "monitor/files.h"

#include <string.h>

#include "base/words.h"
#include "monitor/judge.h"
#include "monitor/origins.h"
#include "monitor/scanner.h"
#include "undo/store.h"

/* One end of a rename is judged. The record needs the other too. */
static void note_other_end(struct monitor *monitor, const struct file_request *request)
{
	bool is_new = !strcmp(request->path, request->from);
	cleanup_free char *key =
		text_format("%d move %s %s", request->pid, request->from, request->to);
	cleanup_free char *detail = text_format("%s %s", is_new ? "from" : "to", request->path);

	if (words_add(&monitor->recorded, key))
		judge_note(monitor, &(struct deed){ .kind = request->kind,
						    .pid = request->pid,
						    .target = is_new ? request->to : request->from,
						    .detail = detail });
}

bool files_permit(void *context, const struct file_request *request)
{
	struct monitor *monitor = context;
	with_monitor(monitor);
	struct deed deed = {
		.kind = request->kind,
		.pid = request->pid,
		.target = request->path,
		.action = request->action,
		.detail = request->detail,
		.remedy = request->remedy,
		.held = true,
		.folds = true,
	};

	deed.action.start_up =
		!monitor->has_started || paths_hold(&monitor->plan->layout.state, request->path);
	if (!judge(monitor, &deed))
		return false;
	if (request->from && request->to)
		note_other_end(monitor, request);
	return true;
}

void files_tell(void *monitor, pid_t pid, const char *message)
{
	judge_tell(monitor, pid, message);
}

void files_before_change(void *context, const struct undo_file *file)
{
	struct monitor *monitor = context;
	with_monitor(monitor);

	scanner_before_change(monitor, file);
}

int files_before_naming(void *context, const struct undo_file *file, const char *to)
{
	struct monitor *monitor = context;
	with_monitor(monitor);

	scanner_before_move(monitor, file, to);
	return origins_follow(monitor, file->fd, file->path, to);
}
