# Selects the events that break OCSF 1.5.0, as far as driftgate uses it: what each class requires and
# allows, its activities, and the types of the attributes.

def integer: type == "number" and . == floor;
def text: type == "string";
def shaped($required; $optional):
	type == "object" and $required - keys == [] and keys - $required - $optional == [];
def optionally(name; test): name == null or (name | test);

def process: shaped(["pid"]; ["name", "cmd_line"]) and (.pid | integer) and all(del(.pid)[]; text);
def endpoint:
	shaped([]; ["hostname", "ip", "name", "port"]) and (.hostname // .ip // .name | text)
	and optionally(.port; integer and . < 65536);

def classes: {
	"0": {activities: [0, 99], required: [], optional: []},
	"1001": {activities: [range(15), 99], required: ["actor", "device", "file"], optional: []},
	"1007": {activities: [range(6), 99], required: ["actor", "device", "process"], optional: ["exit_code"]},
	"2004": {activities: [range(4), 99], required: ["finding_info"], optional: ["remediation"]},
	"4001": {activities: [range(8), 99], required: ["dst_endpoint"], optional: ["traffic"]},
	"4003": {activities: [0, 1, 2, 6, 99], required: ["src_endpoint"], optional: ["query"]}
};

def valid:
	classes[.class_uid | tostring] as $class
	| shaped(["activity_id", "category_uid", "class_uid", "metadata", "severity_id", "time", "type_uid"]
			+ $class.required;
		["activity_name", "message", "unmapped", "actor", "device", "action_id", "is_alert"]
			+ $class.optional)
	and (.activity_id | IN($class.activities[]))
	and .category_uid == (.class_uid / 1000 | floor)
	and .type_uid == .class_uid * 100 + .activity_id
	and (.time | integer and . > 1e12 and . < 1e13)
	and (.severity_id | IN(range(7))) and (.action_id | IN(1, 2)) and (.is_alert | type == "boolean")
	and (.activity_name | text) and (.message | text)
	and (.metadata
		| shaped(["product", "version"]; ["profiles", "uid", "correlation_uid", "log_name", "sequence"])
		and .version == "1.5.0" and .profiles == ["host", "security_control"]
		and (.product | shaped(["name"]; ["vendor_name"])) and (.sequence | integer))
	and (.device | shaped(["type_id", "hostname"]; []))
	and (.actor | shaped(["user"]; ["process"]) and all(.user[]; text) and optionally(.process; process))
	and optionally(.process; process) and optionally(.exit_code; integer)
	and optionally(.file; shaped(["name", "type_id"]; ["path"]) and (.name | text))
	and optionally(.dst_endpoint; endpoint) and optionally(.src_endpoint; endpoint)
	and optionally(.traffic; shaped([]; ["bytes_in", "bytes_out"]) and all(.[]; integer))
	and optionally(.query; shaped(["hostname"]; []))
	and optionally(.finding_info; shaped(["uid"]; ["title", "desc", "types"]) and all(.types[]; text))
	and optionally(.remediation; shaped(["desc"]; []));

select(valid | not)
