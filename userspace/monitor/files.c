#include "monitor/files.h"

#include "monitor/judge.h"
#include "monitor/origins.h"
#include "monitor/scanner.h"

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
	return judge(monitor, &deed);
}

void files_tell(void *monitor, pid_t pid, const char *message)
{
	judge_tell(monitor, pid, message);
}

void files_before_change(void *context, int file)
{
	struct monitor *monitor = context;
	with_monitor(monitor);

	scanner_before_change(monitor, file);
}

int files_before_naming(void *context, int file, const char *from, const char *to)
{
	struct monitor *monitor = context;
	with_monitor(monitor);

	scanner_wait(monitor);
	scanner_before_move(monitor, from, to);
	return origins_follow(monitor, file, from, to);
}
