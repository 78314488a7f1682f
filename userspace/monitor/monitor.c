#include "monitor/monitor.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include "base/log.h"
#include "gate/files.h"
#include "monitor/addresses.h"
#include "monitor/approvals.h"
#include "monitor/connections.h"
#include "monitor/control.h"
#include "monitor/events.h"
#include "monitor/explain.h"
#include "monitor/files.h"
#include "monitor/judge.h"
#include "monitor/loop.h"
#include "monitor/messages.h"
#include "monitor/network.h"
#include "monitor/origins.h"
#include "monitor/processes.h"
#include "monitor/scanner.h"
#include "monitor/services.h"

static const struct gate_hooks hooks = {
	.permit_file = files_permit,
	.tell = files_tell,
	.before_change = files_before_change,
	.before_naming = files_before_naming,
	.permit_exec = processes_permit_exec,
	.permit_address = network_permit_address,
	.permit_service = services_permit,
};

/* The user's package caches, which only runs use. The records lie beside them, out of sight. */
static int lay_out_state(struct monitor *monitor)
{
	const struct user *user = monitor->plan->user;
	struct view *view = &monitor->plan->layout.view;
	const char *state_dir = record_state_dir(monitor->record);

	if (path_within(monitor->plan->layout.places.workspace, state_dir))
		return log_error(-EINVAL, "the workspace lies inside the state folder %s",
				 state_dir);
	list_add(&view->hidden, text_copy(state_dir));
	if (!paths_hold(&view->hidden, STATE_DIR_DEFAULT))
		list_add(&view->hidden, text_copy(STATE_DIR_DEFAULT));

	/* Closed to the user too, so that nothing outside a run can be led to execute from it. */
	cleanup_free char *closed = text_format("%s/private", record_user_dir(monitor->record));
	view->cache = text_format("%s/cache", closed);
	mkdir(closed, 0700);
	mkdir(view->cache, 0700);

	cleanup_fd int cache = open(view->cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (cache < 0 || fchown(cache, user->uid, user->gid))
		return log_errno(-errno, "cannot make %s", view->cache);

	with_rights_of(user);
	list_for_each(name, rules_cache_variables(monitor->plan->rules))
		mkdirat(cache, *name, 0700); /* most tools make their own */
	return 0;
}

/* The rules know it by the path that runs see. */
static int anchor_cache(struct monitor *monitor)
{
	cleanup_fd int cache = or_errno(open(monitor->plan->layout.view.cache, O_PATH | O_CLOEXEC));
	int error = cache < 0 ? cache : sensor_mark(monitor->sensor, cache, CACHE_DIR, 0, true);

	return error ? log_errno(error, "cannot tell the probes where the package cache is") : 0;
}

static int drop_anchors(struct monitor *monitor)
{
	with_rights_of(monitor->plan->user);

	list_for_each(anchor, &monitor->plan->layout.anchors) {
		cleanup_fd int place = open(anchor->path, O_PATH | O_CLOEXEC);
		if (place < 0 || (anchor->if_root && !sensor_is_root(monitor->sensor, place)))
			continue;

		int error = sensor_mark(monitor->sensor, place, anchor->as, 0, true);
		if (error)
			return log_errno(error, "cannot tell the probes where %s is", anchor->path);
	}
	return 0;
}

static int start_sensor(struct monitor *monitor)
{
	const struct run_plan *plan = monitor->plan;
	struct sensor_config config = {
		.cgroup = monitor->cgroup.fd,
		.cgroup_id = monitor->cgroup.id,
		.uid = plan->user->uid,
		.observe = plan->engine.observe,
		.resolver_port = monitor->resolver.port,
		.automaton = path_rules_automaton(monitor->paths),
		.handle = events_handle,
		.context = monitor,
	};

	int error = sensor_start(&config, &monitor->sensor);
	if (error)
		return error;
	monitor->run = sensor_run(monitor->sensor);
	monitor->run->guarding = engine_guarding_labels(&monitor->engine);
	error = anchor_cache(monitor) ?: drop_anchors(monitor);
	return error ? error : origins_load(monitor);
}

static int start_file_gate(struct monitor *monitor)
{
	const struct run_plan *plan = monitor->plan;
	struct file_gate_config config = {
		.user = plan->user,
		.rules = rules_protected(plan->rules),
		.run_dir = record_run_dir(monitor->record),
		.workspace = plan->layout.places.workspace,
		.writable = &plan->layout.view.writable,
		.allow_write = &plan->layout.allowed,
		.state = &plan->layout.state,
		.protected = &plan->agent.protected,
		.cache = CACHE_DIR,
		.task_file = plan->task_file,
		.quota = plan->keep_quota,
		.first_process = monitor->launched.init,
	};

	return file_gate_start(&config, &monitor->gate.files);
}

static int start_threads(struct monitor *monitor)
{
	monitor->gate = (struct gate){
		.user = monitor->plan->user,
		.hooks = &hooks,
		.monitor = monitor,
		.observe = monitor->plan->engine.observe,
		.cgroup = monitor->cgroup.fd,
		.listener = monitor->launched.listener,
	};

	return start_file_gate(monitor) ?: scanner_start(monitor) ?: resolver_start(&monitor->resolver) ?: control_start(monitor) ?: gate_start(&monitor->gate);
}

/* They must have seen the command being forked, under the id that this process knows it by. */
static int check_probes(struct monitor *monitor)
{
	with_monitor(monitor);

	if (process_is_known(monitor, monitor->launched.pid))
		return 0;
	return log_error(
		-ENOTSUP,
		"the probes do not see the run; its cgroup may lie more than %d levels deep",
		CGROUP_DEPTH_MAX);
}

static int start(struct monitor *monitor, const struct heritage *heritage)
{
	const struct run_plan *plan = monitor->plan;
	struct launch launch = {
		.view = &plan->layout.view,
		.heritage = heritage,
		.workspace = plan->layout.places.workspace,
		.command = plan->command,
		.environment = plan->environment,
		.cgroup = monitor->cgroup.fd,
		.hold_calls = plan->task_file ? gate_hold_calls_and_execs : gate_hold_calls,
	};

	approvals_start(monitor);
	mandates_start(monitor);

	int error = lay_out_state(monitor);
	if (!error)
		error = control_listen(monitor);
	if (!error)
		error = resolver_listen(&monitor->resolver);
	if (!error)
		error = start_sensor(monitor);
	if (!error)
		error = launch_start(&launch, &monitor->launched);
	if (!error)
		error = check_probes(monitor);
	if (!error)
		error = start_threads(monitor);
	return error ? error : launch_release(&monitor->launched);
}

static int prepare(struct monitor *monitor)
{
	const struct run_plan *plan = monitor->plan;
	cleanup_fd int any_socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct run_facts facts = { plan->name,	       plan->user,    plan->layout.places.workspace,
				   plan->command,      &plan->engine, plan->rules,
				   plan->record_limit, plan->quiet };

	monitor->network_cookie = network_of(any_socket);
	monitor->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (engine_start(&monitor->engine, &plan->engine))
		return log_error(-EINVAL,
				 "with a threshold of %g the run would be guarded before it starts",
				 monitor->engine.threshold);

	int error = path_rules_compile(plan->rules, &plan->layout.places, &monitor->paths);
	return error ? error : record_create(plan->state_dir, &facts, &monitor->record);
}

static void stop_waiting(struct monitor *monitor)
{
	with_monitor(monitor);

	monitor->is_over = true;
	approvals_stir(monitor);
}

static void discard_unsent(struct monitor *monitor)
{
	size_t bytes = connections_unsent(monitor, true);
	cleanup_free char *message = text_format("the run has ended with %zu bytes that a slow "
						 "peer had not taken, and they are lost",
						 bytes);

	if (!bytes)
		return;
	judge_note(monitor, &(struct deed){ .kind = "cut", .detail = message });
	judge_tell(monitor, 0, message);
}

/* Keeps the lock for good, so that no other thread touches what is closed here. */
static void finish(struct monitor *monitor, int wait_status)
{
	stop_waiting(monitor);
	gate_stop(&monitor->gate);
	file_gate_finish(monitor->gate.files);
	loop_linger(monitor);

	monitor_lock(monitor);
	scanner_wait(monitor);
	if (!monitor->has_started && monitor->plan->task_file)
		judge_incomplete(monitor, NULL,
				 "the agent never called its model, so its programs and reads "
				 "counted as start-up");
	connections_count_bytes(monitor);
	sensor_stop(monitor->sensor);
	discard_unsent(monitor);
	cgroup_remove(&monitor->cgroup);
	messages_flush();
	if (!monitor->plan->quiet)
		explain_run(monitor);
	record_finish(monitor->record, wait_status);
}

int monitor_run(struct run_plan *plan, struct run_result *result)
{
	static struct monitor monitor = { .lock = PTHREAD_MUTEX_INITIALIZER };
	struct heritage heritage;

	monitor.plan = plan;
	monitor.started = time(NULL);
	monitor.addresses = addresses_new();
	monitor.resolver.permit = network_permit_lookup;
	monitor.resolver.learn = network_learn;
	monitor.resolver.knows = network_knows;
	monitor.resolver.monitor = &monitor;
	monitor.resolver.user = plan->user;
	heritage_take(&heritage);

	int error = prepare(&monitor);
	if (error)
		return error;

	error = cgroup_create(&monitor.cgroup);
	if (!error && (error = start(&monitor, &heritage))) {
		if (monitor.sensor)
			sensor_stop(monitor.sensor);
		cgroup_remove(&monitor.cgroup);
	}
	if (error) {
		record_discard(monitor.record);
		return error;
	}

	result->lsm = sensor_uses_lsm(monitor.sensor);
	result->wait_status = loop_run(&monitor);
	finish(&monitor, result->wait_status);
	return 0;
}
