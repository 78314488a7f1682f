#include "undo/keep.h"

#include <utlist.h>

#include "base/log.h"
#include "undo/attributes.h"
#include "undo/content.h"
#include "undo/copier.h"
#include "undo/ignore.h"
#include "undo/ownership.h"
#include "undo/present.h"
#include "undo/room.h"
#include "undo/watch.h"

/* Agents open their databases for writing at each start, and those can hold gigabytes. */
#define AGENT_FILE_BYTES_MAX (64 << 20)
/* A file that is open over many steps is read at each only up to this size, or if it has changed.
 */
#define REREAD_BYTES_MAX (1 << 20)

enum fate {
	FATE_ATTRIBUTES,
	FATE_WRITTEN,
	FATE_REPLACED,
	FATE_DELETED,
};

struct keeping {
	struct undo_store *store;
	const struct undo_file *file;
	enum fate fate;
	struct facts facts;
	struct node *node; /* in the whole run's history; NULL for a file without a name */
	bool precious;
};

static void note_outside(struct undo_store *store, const char *path)
{
	undo_note(store, &(struct note){ NOTE_OUTSIDE, .path = path });
}

static void written_outside(void *context, const struct identity *file)
{
	struct undo_store *store = context;
	struct node *node;

	DL_FOREACH(store->run.unsettled, node)
	{
		cleanup_free char *path =
			identity_same(&node->expected, file) ? node_path(node) : NULL;

		if (path)
			note_outside(store, path);
	}
}

void undo_notice_outside(struct undo_store *store)
{
	watch_drain(store->watch, written_outside, store);
}

bool undo_changed_outside(const struct undo_store *store, const struct node *node,
			  const struct undo_file *file)
{
	struct facts facts = facts_of(file->status);

	if (store->undoing && node->prev)
		return false;
	if (undo_is_shared(store, &facts.identity))
		return node->prev && node->expected.inode &&
		       node->expected.inode != facts.identity.inode;
	if (!node->prev)
		return !node_is_as_left(node, file->fd, file->status) ||
		       (S_ISDIR(facts.mode) && node->left && node->left->mode != facts.mode);
	if (!node->expected.inode)
		return false;
	/* A write takes the set-id bits away. */
	return (facts.mode ^ node->expected_mode) & (S_IFMT | ACCESSPERMS) ||
	       (!S_ISDIR(facts.mode) && !identity_same(&node->expected, &facts.identity));
}

static void expect(struct node *node, const struct facts *facts)
{
	node->expected = facts->identity;
	node->expected_mode = facts->mode;
}

void undo_changed(struct undo_store *store, const char *path, int file, bool written)
{
	struct node *node = path ? history_node(&store->run, path) : NULL;
	struct statx status;

	if (!node_is_known(node) || file_status(file, "", &status))
		return;

	struct facts facts = facts_of(&status);
	if (S_ISREG(facts.mode) && (written || !identity_same(&node->expected, &facts.identity)))
		watch_add(store->watch, file);
	expect(node, &facts);
	if (written && S_ISREG(facts.mode)) {
		node->written = true;
		store->last_written = facts.identity;
	}
}

void undo_before_making(struct undo_store *store, const char *path)
{
	const struct node *node = history_node(&store->run, path);

	/* The run did not remove what was there. */
	if (node_is_known(node) && (node->expected.inode || !node->prev))
		note_outside(store, path);
}

static bool is_ignored(const struct keeping *keeping)
{
	struct undo_store *store = keeping->store;
	const struct node *node = keeping->node;
	const char *path = keeping->file->path;

	return store->ignores && node_is_runs_own(node) && !node->precious &&
	       ignores_match(store->ignores, path, S_ISDIR(keeping->facts.mode)) &&
	       !history_displaced(&store->run, path);
}

static int note_before(const struct keeping *keeping, unsigned int flags)
{
	cleanup_free char *extra = NULL;
	struct note note = { NOTE_BEFORE, flags | (is_ignored(keeping) ? BEFORE_IGNORED : 0),
			     keeping->facts, .path = keeping->file->path };

	int error = attributes_read(keeping->file->fd, note.facts.mode, &extra, &note.extra_size);
	note.extra = extra;
	if (!error)
		undo_note(keeping->store, &note);
	return error;
}

/* Whether the file holds work from outside of which this step can keep no copy. */
static bool needs_step(const struct keeping *keeping)
{
	const struct undo_store *store = keeping->store;
	const char *path = keeping->file->path;
	const struct node *node = history_node(&store->step, path);

	if (keeping->fate == FATE_ATTRIBUTES || store->undoing || undo_in_agent_place(store, path))
		return false;
	if (node_is_known(node))
		return node->outside && node->precious && !S_ISDIR(keeping->facts.mode);
	return history_displaced(&store->step, path);
}

/* Notes the file as it is, the first time that the step comes to it. */
static int touch(struct keeping *keeping)
{
	struct undo_store *store = keeping->store;
	const char *path = keeping->file->path;
	struct node *node = keeping->node = history_node(&store->run, path);

	if (node_is_known(node) && node->prev && S_ISREG(keeping->facts.mode))
		undo_notice_outside(store);
	if (node_is_known(node) && undo_changed_outside(store, node, keeping->file)) {
		note_outside(store, path);
		undo_note(store, &(struct note){ NOTE_AGAIN, .path = path });
		expect(node, &keeping->facts);
	}
	if (needs_step(keeping)) {
		store->step_due = true;
		return UNDO_NEEDS_STEP;
	}

	const struct node *in_step = history_node(&store->step, path);
	bool is_last = keeping->fate == FATE_DELETED && !store->undoing &&
		       undo_in_agent_place(store, path) && !node_is_runs_own(in_step);
	int error = 0;

	if (!node_is_known(in_step) || !node_is_known(node) || is_last)
		error = note_before(keeping, is_last ? BEFORE_LAST : 0);
	else if (!node->prev)
		undo_note(store, &(struct note){ NOTE_AGAIN, .path = path });
	if (error)
		return error;

	keeping->node = history_node(&store->run, path);
	if (keeping->fate == FATE_ATTRIBUTES && S_ISREG(keeping->facts.mode))
		watch_add(store->watch, keeping->file->fd);
	expect(keeping->node, &keeping->facts);
	return 0;
}

static void note_lost(const struct keeping *keeping, unsigned int flags)
{
	undo_note(keeping->store,
		  &(struct note){ NOTE_LOST, flags, .facts.identity = keeping->facts.identity,
				  .path = keeping->file->path });
}

static int make_room(void *context, uint64_t bytes)
{
	const struct keeping *keeping = context;

	return keeping->precious ? room_for_precious(keeping->store, bytes)
				 : room_between_steps(keeping->store, bytes);
}

static int link_file(const struct keeping *keeping, const struct copy_order *order,
		     struct new_copy *copy)
{
	const char *path = keeping->file->path;

	if (strnlen(path, PATH_MAX) < PATH_MAX)
		return copier_link(&keeping->store->copies, order, AT_FDCWD, path, copy);

	cleanup_present struct present present = present_at(text_copy(path));
	return copier_link(&keeping->store->copies, order, present.folder, present.name, copy);
}

static bool is_unchanged(const struct copy_order *order)
{
	const struct copy_facts *earlier = order->earlier ? &order->earlier->facts : NULL;

	return earlier && earlier->size > REREAD_BYTES_MAX && earlier->form != COPY_LINK &&
	       earlier->size == order->status->stx_size &&
	       moment_same(earlier->modified, moment_of(order->status->stx_mtime)) &&
	       moment_same(earlier->modified, moment_of(order->status->stx_ctime)) &&
	       (!earlier->generation || earlier->generation == order->generation);
}

/*
 * The file itself is as good as a copy when this is its last name, and nobody can write to it.
 * Where a copy cannot be made, it is better than none.
 */
static int store_content(const struct keeping *keeping, const struct copy_order *order,
			 struct new_copy *copy)
{
	bool is_last_name = keeping->facts.links == 1;
	bool can_link = keeping->fate >= FATE_REPLACED && (is_last_name || keeping->store->undoing);
	/* Each link would hold a whole block. */
	bool packs_better = !keeping->precious && keeping->facts.size <= PACKED_BYTES_MAX;

	if (can_link && is_last_name && !packs_better &&
	    content_writers(order->fd) != WRITERS_SOME) {
		int error = link_file(keeping, order, copy);

		if (!error || error == ROOM_CHANGED || error == -EDQUOT)
			return error;
		can_link = false;
	}
	if (is_unchanged(order)) {
		*copy = (struct new_copy){ order->earlier->facts, NULL };
		return 0;
	}

	int error = order->fd < 0 ? order->fd : copier_write(&keeping->store->copies, order, copy);
	if (error && error != ROOM_CHANGED && can_link && !link_file(keeping, order, copy))
		return 0;
	return error;
}

/* `same` is a copy that this very file stands for, and that it now has to become again. */
static int copy_once(struct keeping *keeping, int fd, const struct copy *same)
{
	struct copies *copies = &keeping->store->copies;
	struct copy *earlier =
		same || !keeping->node ? NULL : copies_find(copies, keeping->node->copy);
	struct copy_order order = {
		.fd = fd,
		.status = keeping->file->status,
		.id = same ? same->facts.id : copies->all.count + 1,
		.generation = keeping->precious ? 0 : copies->generation,
		.earlier = earlier,
		.make_room = make_room,
		.context = keeping,
	};
	struct copy_facts before = same ? same->facts : (struct copy_facts){ 0 };
	bool linked = same && before.form == COPY_LINK;
	struct new_copy copy;

	int error = store_content(keeping, &order, &copy);
	if (error)
		return error;
	undo_note(keeping->store,
		  &(struct note){ NOTE_COPY, .facts.identity = keeping->facts.identity,
				  .copy = copy.facts, .path = keeping->file->path });
	/* A copy with a file of its own has taken the link's name. A packed one has not. */
	if (linked && !copy_has_own_file(&copy.facts))
		unlinkat(copies->folder, copy_name(&before), 0);
	copier_remember(copies, &copy,
			earlier && earlier->facts.id != copy.facts.id ? earlier : NULL);
	return 0;
}

static int copy(struct keeping *keeping, const struct copy *same)
{
	cleanup_fd int fd = content_open(keeping->file->fd);
	int error;

	if (fd == -EACCES && keeping->store->undoing)
		fd = file_reopen_as_owner(keeping->file->fd, O_RDONLY);
	do
		error = copy_once(keeping, fd, same);
	while (error == ROOM_CHANGED || (error == -ENOSPC && room_free_disk(keeping->store)));

	/* An agent that cannot write its own files cannot work at all. */
	if (error && keeping->fate != FATE_DELETED && !keeping->store->undoing &&
	    undo_in_agent_place(keeping->store, keeping->file->path)) {
		note_lost(keeping, 0);
		return 0;
	}
	if (!error || keeping->precious)
		return error;
	note_lost(keeping, LOST_BETWEEN | LOST_NO_ROOM);
	if (error == -ENOSPC || error == -EDQUOT)
		room_tell(keeping->store);
	return 0;
}

static bool lacks_copy(const struct version *version)
{
	return version && S_ISREG(version->facts.mode) && !version->copy && !version->lost;
}

/* Goes by the name where there is one, since an overlay can give a changed file another inode. */
static const struct version *version_in(const struct history *history,
					const struct keeping *keeping)
{
	const char *path = keeping->file->path;
	const struct node *node = path ? history_node(history, path) : NULL;

	if (node && lacks_copy(node->last))
		return node->last;
	return node && node->origin ? node->origin->version
				    : history_version(history, &keeping->facts.identity);
}

/* `undo` has moved a copy out of the store to be this file. */
static const struct copy *returned_copy(const struct keeping *keeping)
{
	const struct node *node = keeping->node;
	const struct copy *copy = node ? copies_find(&keeping->store->copies, node->copy) : NULL;

	return copy && copy->returned && !node->outside ? copy : NULL;
}

/* Between steps, an agent's own files are kept only as they are deleted. */
static bool is_passed_over(const struct keeping *keeping, const struct version *version)
{
	const struct undo_store *store = keeping->store;

	if (store->undoing || !undo_in_agent_place(store, keeping->file->path))
		return version && version->ignored && !keeping->precious;
	if (keeping->fate == FATE_DELETED || returned_copy(keeping))
		return false;
	if (keeping->fate == FATE_WRITTEN && keeping->facts.links == 1 &&
	    bytes_on_disk(keeping->file->status) > AGENT_FILE_BYTES_MAX)
		return true;
	return !lacks_copy(version_in(&store->run, keeping));
}

static int keep_content(struct keeping *keeping)
{
	struct undo_store *store = keeping->store;
	const struct node *node = keeping->node;
	const struct version *version = version_in(&store->step, keeping);
	bool is_original = lacks_copy(version_in(&store->run, keeping));

	if (!lacks_copy(version) && !is_original)
		return 0;

	keeping->precious = store->undoing || is_original || (node && node->precious) ||
			    (node && node->last && node->origin);
	if (!is_passed_over(keeping, version))
		return copy(keeping, returned_copy(keeping));
	note_lost(keeping, LOST_BETWEEN);
	return 0;
}

/* The run has reached a file through a descriptor, after its name has gone. */
static int keep_nameless(struct keeping *keeping)
{
	struct undo_store *store = keeping->store;
	const struct identity *identity = &keeping->facts.identity;
	const struct copy *link = copies_find_link(&store->copies, identity);

	if (link) {
		keeping->fate = FATE_WRITTEN;
		keeping->precious = !link->facts.generation;
		return copy(keeping, link);
	}
	if (!history_version(&store->run, identity) && undo_is_older(store, keeping->file))
		return -ESTALE;
	undo_share(store, identity);
	return keeping->fate == FATE_ATTRIBUTES ? 0 : keep_content(keeping);
}

static void mind_other_names(const struct keeping *keeping)
{
	struct undo_store *store = keeping->store;
	bool goes = keeping->fate >= FATE_REPLACED;

	/* git gives each new object a second name, and takes the first away. */
	if (goes && !history_version(&store->step, &keeping->facts.identity))
		return;
	undo_share(store, &keeping->facts.identity);
	/* The other names may be ones that the journal never mentions. */
	if (goes && keeping->node->written)
		undo_note(store, &(struct note){ NOTE_LEFT, LEFT_OPEN, keeping->facts,
						 .path = keeping->file->path });
}

static int keep(struct undo_store *store, const struct undo_file *file, enum fate fate)
{
	struct keeping keeping = { store, file, fate, .facts = facts_of(file->status) };

	int error = file->path ? touch(&keeping) : keep_nameless(&keeping);
	if (error || !file->path)
		return error;
	if (fate != FATE_ATTRIBUTES && S_ISREG(keeping.facts.mode))
		error = keep_content(&keeping);

	if (!error && keeping.facts.links > 1 && !S_ISDIR(keeping.facts.mode))
		mind_other_names(&keeping);
	return error;
}

int undo_keep_attributes(struct undo_store *store, const struct undo_file *file)
{
	return keep(store, file, FATE_ATTRIBUTES);
}

int undo_keep_content(struct undo_store *store, const struct undo_file *file)
{
	return keep(store, file, FATE_WRITTEN);
}

int undo_keep_removed(struct undo_store *store, const struct undo_file *file, bool replaced)
{
	return keep(store, file, replaced ? FATE_REPLACED : FATE_DELETED);
}

void undo_lose(struct undo_store *store, const struct undo_file *file)
{
	struct keeping keeping = { store, file, .facts = facts_of(file->status) };

	if (S_ISREG(keeping.facts.mode) && lacks_copy(version_in(&store->step, &keeping)))
		note_lost(&keeping, 0);
}

void undo_not_removed(struct undo_store *store, const struct undo_file *file)
{
	struct facts facts = facts_of(file->status);
	const struct copy *link = copies_find_link(&store->copies, &facts.identity);

	if (!link)
		return;

	/* A copy that `undo` had returned goes back to being that. */
	struct note note = { link->was_returned ? NOTE_RETURNED : NOTE_DISCARDED,
			     .facts.identity = facts.identity, .copy = link->facts,
			     .path = file->path };
	unlinkat(store->copies.folder, copy_name(&link->facts), 0);
	undo_note(store, &note);
}
