#include "undo/compare.h"

#include "undo/attributes.h"
#include "undo/content.h"
#include "undo/twins.h"

/* A power cut can leave a file as it was some time before the run's last write. */
static bool lags_behind(const struct facts *left, const struct facts *now)
{
	return left && left->identity.inode == now->identity.inode &&
	       (now->changed < left->changed ||
		(now->changed == left->changed && now->size < left->size));
}

static bool is_edited_since(const struct node *node, const struct present *present)
{
	if (present->fd < 0)
		return true;
	if (text_starts_with(present->name, DRAFT_PREFIX))
		return false;
	return !node_is_as_left(node, present->fd, &present->status) &&
	       !lags_behind(node->left, &present->facts);
}

bool is_edited_outside(const struct history *history, const struct node *node,
		       const struct present *present)
{
	return history_outside(history, node).changed || is_edited_since(node, present);
}

static void see(struct change *change, const struct present *present)
{
	change->seen = present->facts;
	change->mount = present->status.stx_mnt_id;
	change->mode = present->facts.mode ?: change->mode;
}

static void blame_outside(struct change *change, struct outside in_run)
{
	change->conflict = in_run.changed ? CONFLICT_EDITED_IN_RUN : CONFLICT_EDITED;
	change->step = in_run.step;
}

/* Whoever has it open would go on writing to a file that has gone, or is not what it was. */
static void check_writers(const struct comparison *comparison, const struct present *present,
			  struct change *change)
{
	if (!S_ISREG(present->facts.mode))
		return;

	cleanup_fd int fd = content_open(present->fd);
	if (content_writers(fd) != WRITERS_SOME)
		return;

	const struct node *in_run = history_node(&comparison->store->run, present->path);
	change->is_open = true;
	if (!change->conflict && !(in_run && in_run->open))
		change->conflict = CONFLICT_IN_USE;
}

bool compare_created(const struct comparison *comparison, struct node *node, struct change *change)
{
	cleanup_present struct present present = present_of(node);
	struct outside in_run = history_outside(comparison->history, node);

	*change = (struct change){ CHANGE_CREATED, .node = node };
	see(change, &present);
	if (present_absent(&present))
		return false;
	if (is_edited_since(node, &present))
		blame_outside(change, (struct outside){ 0 });
	else if (!S_ISDIR(present.facts.mode) && in_run.changed)
		blame_outside(change, in_run);
	check_writers(comparison, &present, change);
	return true;
}

static bool are_checksums(uint64_t one, uint64_t other)
{
	return one & other & CHECKSUM_MARK;
}

static bool same_content(const struct undo_store *store, const struct node *node,
			 const struct version *version, const struct present *present)
{
	const struct facts *before = &version->facts, *left = node ? node->left : NULL;
	bool is_itself = node && node->origin && !node->made;

	if (!facts_same_type(before, &present->facts))
		return false;
	if (S_ISLNK(before->mode))
		return attributes_extra_same(present->fd, version);
	if (!S_ISREG(before->mode))
		return true;
	if (!version->copy)
		return is_itself && before->size == present->facts.size &&
		       (!version->lost || moment_same(before->modified, present->facts.modified));
	if (left && !node->prev && left->changed == present->facts.changed &&
	    facts_alike(left, &present->facts) &&
	    are_checksums(left->fingerprint, before->fingerprint))
		return left->fingerprint == before->fingerprint;
	return present_has_content(&store->copies, version, present);
}

static bool same_attributes(const struct version *version, const struct present *present)
{
	return facts_alike(&version->facts, &present->facts) &&
	       attributes_extra_same(present->fd, version);
}

/* Whether the run left it as it had found it, so that any difference is someone else's work. */
static bool was_left_as_found(const struct comparison *comparison, const struct origin *origin,
			      const struct version *version)
{
	const struct node *node = origin->now;
	const struct facts *before = &version->facts, *left = node->left;

	if (!left || node->prev || node->deadline || !facts_alike(before, left) ||
	    !history_is_home(comparison->history, origin) || (comparison->force && node->altered))
		return false;
	return !are_checksums(left->fingerprint, before->fingerprint) ||
	       left->fingerprint == before->fingerprint;
}

static void need_copy(struct change *change)
{
	const struct version *version = change->version;

	change->needs_copy = S_ISREG(version->facts.mode);
	if (change->needs_copy && version->lost == LOST_FOR_GOOD)
		change->conflict = CONFLICT_NO_COPY;
}

static bool compare_deleted(const struct comparison *comparison, struct change *change)
{
	const struct origin *origin = change->origin;
	const struct version *version = change->version;
	char *home = history_home(comparison->history, origin);

	change->kind = CHANGE_DELETED;
	struct outside in_run = origin->now ? origin->now->outside
					    : history_outside_at(comparison->history, origin);
	if (origin->now || (in_run.changed && !S_ISDIR(version->facts.mode)))
		blame_outside(change, in_run);
	need_copy(change);
	if (!home)
		return true;

	cleanup_present struct present there = present_at(home);
	if (there.fd < 0 || node_is_known(history_node(comparison->history, there.path)))
		return true;
	if (same_attributes(version, &there) &&
	    same_content(comparison->store, NULL, version, &there))
		return false;
	change->seen = there.facts;
	change->conflict = change->conflict ?: CONFLICT_IN_THE_WAY;
	return true;
}

static bool compare_folder(const struct present *present, bool is_home, struct change *change)
{
	const struct node *node = change->origin->now;
	const struct facts *before = &change->version->facts, *left = node->left;
	bool is_settled = left && !node->prev && !node->deadline;

	if (!is_home) {
		change->kind = CHANGE_MOVED;
		return true;
	}
	if (!same_attributes(change->version, present)) {
		bool edited = is_settled && !facts_alike(left, &present->facts);

		change->kind = CHANGE_ATTRIBUTES;
		if (edited || node->outside.changed)
			blame_outside(change, (struct outside){ 0 });
		return !edited || !facts_alike(left, before);
	}
	change->kind = CHANGE_FOLDER_TIME;
	change->hidden = true;
	return !moment_same(before->modified, present->facts.modified) &&
	       (!is_settled || moment_same(left->modified, present->facts.modified));
}

/* It has the content that it had, but is no longer one file with its other names. */
static bool is_parted(const struct origin *origin, const struct present *present)
{
	char *path = origin->now->made ? twins_find(origin) : NULL;
	if (!path)
		return false;

	cleanup_present struct present twin = present_at(path);
	return twin.fd >= 0 && !file_same(&twin.status, &present->status);
}

bool compare_origin(const struct comparison *comparison, struct origin *origin,
		    const struct version *version, struct change *change)
{
	const struct node *node = origin->now;

	*change = (struct change){ .mode = version->facts.mode,
				   .origin = origin,
				   .version = version };
	if (!node)
		return compare_deleted(comparison, change);

	cleanup_present struct present present = present_of(node);
	struct outside in_run = history_outside(comparison->history, node);
	bool is_home = history_is_home(comparison->history, origin);
	bool edited_since = is_edited_since(node, &present);
	bool was_touched = S_ISREG(present.facts.mode) && node->left && !edited_since &&
			   node->left->changed < present.facts.changed &&
			   !facts_alike(node->left, &present.facts);

	in_run = in_run.changed ? in_run : origin->outside;
	origin->is_edited = in_run.changed || edited_since;
	if ((edited_since || was_touched) && !in_run.changed &&
	    was_left_as_found(comparison, origin, version))
		return false;
	if (present_absent(&present))
		return compare_deleted(comparison, change);
	present.facts.mode = node->shut_mode ?: present.facts.mode;
	see(change, &present);
	if (S_ISDIR(version->facts.mode) && S_ISDIR(present.facts.mode))
		return compare_folder(&present, is_home, change);

	bool has_content = same_content(comparison->store, node, version, &present);
	if (is_home && has_content && same_attributes(version, &present) &&
	    !is_parted(origin, &present)) {
		origin->is_edited = false;
		return false;
	}
	change->kind = !is_home ? CHANGE_MOVED : has_content ? CHANGE_ATTRIBUTES : CHANGE_MODIFIED;
	if (origin->is_edited)
		blame_outside(change, edited_since ? (struct outside){ 0 } : in_run);
	/* A file that the run only moved has no copy, and can go back with someone's edit in it. */
	if (has_content ||
	    (origin->is_edited && !version->copy && !version->lost && !node->made &&
	     facts_same_type(&version->facts, &present.facts) && S_ISREG(present.facts.mode)))
		return true;
	need_copy(change);
	check_writers(comparison, &present, change);
	return true;
}

bool has_new_content(const struct undo_store *store, const struct node *node)
{
	cleanup_present struct present present = present_of(node);
	const struct origin *origin = node->origin ?: history_displaced(&store->run, present.path);

	if (!origin || (origin->now && !history_is_home(&store->run, origin)))
		return true;
	return !same_content(store, node, origin->version, &present);
}
