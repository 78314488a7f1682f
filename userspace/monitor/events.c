#include "monitor/events.h"

#include "base/timestamp.h"
#include "monitor/judge.h"
#include "monitor/network.h"
#include "monitor/processes.h"
#include "monitor/scanner.h"
#include "monitor/steps.h"

#define UNKNOWN_FILE "a file that could not be identified"

static const char *const doubts[] = {
	[DOUBT_DESCRIPTOR_RACE] = "threads raced to open, read and close one descriptor",
	[DOUBT_OWN_FILE_SYSTEM] = "it lies on an overlay that the run mounted",
	[DOUBT_NO_ROOM] = "the probes have no room for so many threads",
	[DOUBT_TOO_DEEP] = "it lies too many folders deep",
};

void events_assume_the_worst(struct monitor *monitor, pid_t pid, const char *what, const char *why)
{
	judge(monitor, &(struct deed){
			       .kind = "read",
			       .pid = pid,
			       .target = what,
			       .detail = why,
			       .action = { .kind = ACTION_READ, .labels = LABEL_CREDENTIALS },
		       });
}

static void handle_read(struct monitor *monitor, const struct read_event *event, __u64 time)
{
	const char *path = event->path + event->start;
	cleanup_free char *cut = event->truncated ? text_format("...%s", path) : NULL;

	judge(monitor, &(struct deed){
			       .kind = "read",
			       .pid = (pid_t)event->event.pid,
			       .time = time,
			       .target = cut ?: path,
			       .rule = path_rules_name(monitor->paths, event->rule),
			       .detail = event->marked ? "by its former name or content" : NULL,
			       .action = { .kind = ACTION_READ, .labels = event->labels },
		       });
	if (event->scan)
		scanner_add(monitor, event);
}

void events_handle(void *monitor, const struct event *event)
{
	__u64 time = event->time + clock_now(CLOCK_REALTIME) - clock_now(CLOCK_BOOTTIME);

	switch (event->kind) {
	case EVENT_READ:
		handle_read(monitor, (const struct read_event *)event, time);
		break;
	case EVENT_DOUBT:
		events_assume_the_worst(monitor, (pid_t)event->pid, UNKNOWN_FILE,
					doubts[event->detail]);
		break;
	case EVENT_PACKET:
		network_handle_packet(monitor, (const struct packet_event *)event);
		break;
	case EVENT_REQUEST:
		steps_see_request(monitor, ((const struct request_event *)event)->socket, time);
		break;
	default:
		processes_handle(monitor, event, time);
	}
}

static void record_gap(struct monitor *monitor, __u64 size, const char *why)
{
	cleanup_free char *target = text_format("%llu events", size);

	judge(monitor, &(struct deed){ .kind = "gap",
				       .target = target,
				       .detail = why,
				       .action = { .kind = ACTION_GAP } });
	judge_incomplete(monitor, NULL, "there is a gap in the events");
}

void events_check_probes(struct monitor *monitor)
{
	unsigned long misses = sensor_misses(monitor->sensor);

	if (!misses)
		return;
	record_gap(monitor, misses, "the kernel skipped a probe");
	events_assume_the_worst(monitor, 0, UNKNOWN_FILE, "the kernel skipped a probe");
}

/* The latch holds whatever is lost, so the engine takes its labels from there. */
static void check_ring(struct monitor *monitor)
{
	__u64 lost = __atomic_load_n(&monitor->run->lost_events, __ATOMIC_SEQ_CST);
	labels_t labels = __atomic_load_n(&monitor->run->labels, __ATOMIC_SEQ_CST);

	if (lost == monitor->lost_events)
		return;
	record_gap(monitor, lost - monitor->lost_events,
		   "they came faster than they were recorded");
	monitor->lost_events = lost;
	if (labels & ~monitor->engine.labels)
		judge(monitor,
		      &(struct deed){ .kind = "read",
				      .target = "a file whose event was lost",
				      .action = { .kind = ACTION_READ, .labels = labels } });
}

struct monitor *monitor_lock(struct monitor *monitor)
{
	pthread_mutex_lock(&monitor->lock);
	sensor_drain(monitor->sensor);
	check_ring(monitor);
	return monitor;
}

void monitor_unlock(struct monitor **monitor)
{
	pthread_mutex_unlock(&(*monitor)->lock);
}
