#include "record/ocsf.h"

#include <string.h>

#include "base/address.h"
#include "base/json.h"
#include "record/alerts.h"
#include "record/phrases.h"

#define OCSF_VERSION "1.5.0"
#define CLASSES_PER_CATEGORY 1000
#define ACTIVITIES_PER_CLASS 100
#define NANOSECONDS_PER_MILLISECOND 1000000

/* The schema's own numbers. */
enum {
	TYPE_UNKNOWN = 0,
	ACTIVITY_CREATE = 1,
	ACTIVITY_OTHER = 99
};
enum {
	CONTROL_ALLOWED = 1,
	CONTROL_DENIED = 2
};
enum {
	SEVERITY_INFORMATIONAL = 1,
	SEVERITY_LOW,
	SEVERITY_MEDIUM,
	SEVERITY_HIGH,
	SEVERITY_CRITICAL
};
enum class {
	CLASS_BASE = 0,
	CLASS_FILE = 1001,
	CLASS_PROCESS = 1007,
	CLASS_FINDING = 2004,
	CLASS_NETWORK = 4001,
	CLASS_DNS = 4003,
};

static const struct activity {
	const char *kind;
	enum class class;
	int id;
	const char *name;
} activities[] = {
	{ "read", CLASS_FILE, 2, "Read" },	    { "write", CLASS_FILE, 3, "Update" },
	{ "delete", CLASS_FILE, 4, "Delete" },	    { "rename", CLASS_FILE, 5, "Rename" },
	{ "fork", CLASS_PROCESS, 1, "Launch" },	    { "exec", CLASS_PROCESS, 1, "Launch" },
	{ "exit", CLASS_PROCESS, 2, "Terminate" },  { "connect", CLASS_NETWORK, 1, "Open" },
	{ "cut", CLASS_NETWORK, 3, "Reset" },	    { "send", CLASS_NETWORK, 6, "Traffic" },
	{ "traffic", CLASS_NETWORK, 6, "Traffic" }, { "lookup", CLASS_DNS, 1, "Query" },
};

static int severity_of(const struct stored_entry *entry)
{
	if (!(entry->marks & MARK_ALERT))
		return SEVERITY_INFORMATIONAL;
	if (!strcmp(entry->risk, risk_names[RISK_VIOLATED]))
		return SEVERITY_CRITICAL;
	if (!strcmp(entry->risk, risk_names[RISK_CRITICAL]) || entry->guarded)
		return SEVERITY_HIGH;
	return entry_is_blind(entry) ? SEVERITY_LOW : SEVERITY_MEDIUM;
}

static json_t *process_of(pid_t pid, const char *program)
{
	return json_pack("{si so*}", "pid", pid, "name", program ? json_of_text(program) : NULL);
}

static json_t *actor_of(const struct run *run, const struct stored_entry *entry)
{
	pid_t pid = entry->particulars.parent ?: entry->pid;

	return json_pack("{s{so so} so*}", "user", "name", json_of_text(run->user), "uid",
			 json_sprintf("%u", run->uid), "process",
			 pid ? process_of(pid, entry->program) : NULL);
}

static json_t *uid_of(const struct run *run, const struct stored_entry *entry, const char *suffix)
{
	cleanup_free char *uid =
		text_format("%s/%s/%llu%s", run->host, run->id, entry->seq, suffix);

	return json_of_text(uid);
}

static json_t *event_of(const struct run *run, const struct stored_entry *entry,
			const struct activity *activity)
{
	cleanup_free char *message = phrase_deed(run, entry);
	bool denied = !strcmp(entry->verdict, outcome_names[OUTCOME_DENY]);
	json_t *metadata = json_pack(
		"{ss s{ss ss} s[ss] so so so sI}", "version", OCSF_VERSION, "product", "name",
		"driftgate", "vendor_name", "driftgate", "profiles", "host", "security_control",
		"uid", uid_of(run, entry, activity->class == CLASS_FINDING ? "/finding" : ""),
		"correlation_uid", json_of_text(run->id), "log_name", json_of_text(run->name),
		"sequence", (json_int_t)entry->seq);

	return json_pack("{si si si so si sI si si sb so so s{si so} so so}", "category_uid",
			 activity->class / CLASSES_PER_CATEGORY, "class_uid", activity->class,
			 "activity_id", activity->id, "activity_name", json_of_text(activity->name),
			 "type_uid", activity->class * ACTIVITIES_PER_CLASS + activity->id, "time",
			 (json_int_t)(entry->time / NANOSECONDS_PER_MILLISECOND), "severity_id",
			 severity_of(entry), "action_id", denied ? CONTROL_DENIED : CONTROL_ALLOWED,
			 "is_alert", activity->class == CLASS_FINDING, "message",
			 json_of_text(message), "metadata", metadata, "device", "type_id",
			 TYPE_UNKNOWN, "hostname", json_of_text(run->host), "actor",
			 actor_of(run, entry), "unmapped", json_of_entry_in_brief(entry));
}

static json_t *file_fields(const struct stored_entry *entry)
{
	const char *path = entry->target ?: "";

	return json_pack("{s{si so so}}", "file", "type_id", TYPE_UNKNOWN, "name",
			 json_of_text(basename(path)), "path", json_of_text(path));
}

static json_t *process_fields(const struct stored_entry *entry)
{
	json_t *process = process_of(entry->pid, entry->program);
	json_t *fields = json_pack("{so}", "process", process);
	const char *target = entry->target ?: "";

	if (entry_is(entry, "exec"))
		json_object_set_new(process, "cmd_line", json_of_text(target));
	if (entry_is(entry, "exit") && text_starts_with(target, "status "))
		json_object_set_new(fields, "exit_code",
				    json_integer(strtol(strchr(target, ' '), NULL, 10)));
	return fields;
}

/* A Unix socket, or a name that is none, has no place among host names. */
static json_t *endpoint_of(const struct stored_entry *entry)
{
	static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789-.";
	int port;
	cleanup_free char *host = entry_host(entry, &port);
	const char *key = *host && !host[strspn(host, letters)] ? "hostname" : "name";

	if (address_parse(host, &(struct in6_addr){ 0 }))
		key = "ip";
	return json_pack("{so so*}", key, json_of_text(host), "port",
			 port ? json_integer(port) : NULL);
}

static json_t *network_fields(const struct stored_entry *entry)
{
	json_t *fields = json_pack("{so}", "dst_endpoint", endpoint_of(entry));

	if (entry_is(entry, "traffic"))
		json_object_set_new(fields, "traffic",
				    json_pack("{sI sI}", "bytes_out",
					      (json_int_t)entry->particulars.sent, "bytes_in",
					      (json_int_t)entry->particulars.received));
	return fields;
}

/* The schema wants one end of a look-up at least. */
static json_t *dns_fields(const struct run *run, const struct stored_entry *entry)
{
	return json_pack("{s{so} s{so}}", "query", "hostname", json_of_text(entry->target ?: ""),
			 "src_endpoint", "hostname", json_of_text(run->host));
}

json_t *ocsf_activity(const struct run *run, const struct stored_entry *entry)
{
	struct activity activity = { entry->kind, CLASS_BASE, ACTIVITY_OTHER, entry->kind };

	array_for_each(known, activities)
		if (entry_is(entry, known->kind))
			activity = *known;

	json_t *event = event_of(run, entry, &activity);
	if (activity.class == CLASS_FILE)
		json_object_update_new(event, file_fields(entry));
	else if (activity.class == CLASS_PROCESS)
		json_object_update_new(event, process_fields(entry));
	else if (activity.class == CLASS_NETWORK)
		json_object_update_new(event, network_fields(entry));
	else if (activity.class == CLASS_DNS)
		json_object_update_new(event, dns_fields(run, entry));
	return event;
}

json_t *ocsf_finding(const struct run *run, const struct stored_entry *entry)
{
	static const struct activity create = { NULL, CLASS_FINDING, ACTIVITY_CREATE, "Create" };
	cleanup_free char *verdict = phrase_verdict(entry);
	json_t *event = event_of(run, entry, &create);

	json_object_set_new(event, "finding_info",
			    json_pack("{so sO so so}", "uid", uid_of(run, entry, ""), "title",
				      json_object_get(event, "message"), "desc",
				      json_of_text(verdict ?: ""), "types",
				      findings_part(entry, 1)));
	if (entry->particulars.remedy)
		json_object_set_new(
			event, "remediation",
			json_pack("{so}", "desc", json_of_text(entry->particulars.remedy)));
	return event;
}
