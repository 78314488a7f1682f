#include "undo/copies.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "undo/delta.h"

void copies_close(struct copies *copies)
{
	HASH_CLEAR(hh, copies->links);
	list_for_each(copy, &copies->all) {
		free((*copy)->returned);
		free((*copy)->blocks);
		free(*copy);
	}
	free(copies->all.items);
	strings_free(&copies->unsynced.files);
	array_for_each(pack, copies->packs)
		close_fd(&pack->fd);
	close_fd(&copies->folder);
	*copies = COPIES_EMPTY;
}

struct copy *copies_find(const struct copies *copies, uint64_t id)
{
	return id && id <= copies->all.count ? copies->all.items[id - 1] : NULL;
}

struct copy *copies_find_link(const struct copies *copies, const struct identity *file)
{
	struct copy *copy;

	HASH_FIND(hh, copies->links, file, sizeof(*file), copy);
	return copy;
}

bool copies_dropped(const struct copies *copies, const struct copy *copy)
{
	return copy->facts.generation && copy->facts.generation <= copies->dropped;
}

uint64_t copies_bytes(const struct copies *copies)
{
	return copies->copied_bytes + copies->linked_bytes + copies->between_bytes;
}

bool copy_has_own_file(const struct copy_facts *facts)
{
	return facts->form == COPY_FILE || facts->form == COPY_LINK;
}

const char *copy_name_format(char buffer[32], const struct copy_facts *facts)
{
	if (copy_has_own_file(facts))
		snprintf(buffer, 32, "%" PRIu64, facts->offset);
	else
		snprintf(buffer, 32, facts->generation ? "pack-%" PRIu64 : "pack",
			 facts->generation);
	return buffer;
}

void copies_begin_generation(struct copies *copies, uint64_t generation)
{
	copies->generation = generation;
	copies->generation_bytes = 0;
	close_fd(&copies->packs[1].fd);
	copies->packs[1] = (struct pack){ .fd = -EBADF };
}

static void count(struct copies *copies, const struct copy *copy, uint64_t bytes)
{
	const struct copy_facts *facts = &copy->facts;

	if (facts->generation == copies->generation)
		copies->generation_bytes += bytes;
	if (facts->generation)
		copies->between_bytes += bytes;
	else if (facts->form == COPY_LINK || copy->by_undo)
		copies->linked_bytes += bytes;
	else
		copies->copied_bytes += bytes;
}

static bool is_stored(const struct copies *copies, const struct copy *copy)
{
	return copy->facts.id && !copy->discarded && !copy->returned &&
	       !copies_dropped(copies, copy);
}

static void take_out(struct copies *copies, struct copy *copy)
{
	if (is_stored(copies, copy))
		count(copies, copy, -copy->facts.bytes);
	if (copies_find_link(copies, &copy->linked) == copy)
		HASH_DELETE(hh, copies->links, copy);
}

static bool put_in(struct copies *copies, const struct note *note)
{
	const struct copy_facts *facts = &note->copy;
	struct copy *base = facts->form == COPY_DELTA ? copies_find(copies, facts->base) : NULL;

	if (facts->form > COPY_DELTA ||
	    (facts->form == COPY_DELTA && (!base || facts->base >= facts->id)))
		return false;
	if (facts->id == copies->all.count + 1)
		list_add(&copies->all, allocate(struct copy));

	struct copy *copy = copies_find(copies, facts->id);
	if (!copy)
		return false;
	take_out(copies, copy);

	cleanup_free char *returned = copy->returned;
	*copy = (struct copy){ *facts,
			       note->facts.identity,
			       .was_returned = returned,
			       .is_base = copy->is_base,
			       .by_undo = note->flags & COPY_BY_UNDO,
			       .depth = base ? base->depth + 1 : 0,
			       .blocks = copy->blocks };
	if (base)
		base->is_base = true;
	if (facts->generation > copies->generation)
		copies_begin_generation(copies, facts->generation);
	count(copies, copy, facts->bytes);

	struct pack *pack = &copies->packs[facts->generation != 0];
	if (!copy_has_own_file(facts) && facts->offset + facts->bytes > pack->size)
		pack->size = facts->offset + facts->bytes;
	if (copy_has_own_file(facts) && facts->offset >= copies->next_name)
		copies->next_name = facts->offset + 1;
	if (facts->form == COPY_LINK && !copies_find_link(copies, &copy->linked))
		HASH_ADD(hh, copies->links, linked, sizeof(copy->linked), copy);
	return true;
}

static void drop(struct copies *copies, uint64_t generation)
{
	list_for_each(copy, &copies->all)
		if ((*copy)->facts.generation && (*copy)->facts.generation <= generation)
			take_out(copies, *copy);
	copies->dropped = generation;
	if (copies->generation <= generation)
		copies_begin_generation(copies, generation + 1);
}

bool copies_apply(struct copies *copies, const struct note *note)
{
	struct copy *copy = copies_find(copies, note->copy.id);

	switch (note->kind) {
	case NOTE_COPY:
		return put_in(copies, note);
	case NOTE_DROPPED:
		drop(copies, note->copy.generation);
		return true;
	case NOTE_DISCARDED:
	case NOTE_RETURNED:
		if (!copy)
			return false;
		take_out(copies, copy);
		copy->facts.modified = note->copy.modified;
		copy->discarded = note->kind == NOTE_DISCARDED;
		free(take(copy->returned, copy->discarded ? NULL : text_copy(note->path)));
		return true;
	default:
		return true;
	}
}

int copies_find_file(const struct copies *copies, const struct copy *copy)
{
	if (!copy->returned)
		return file_find(copies->folder, copy_name(&copy->facts), O_NOFOLLOW, 0);

	cleanup_fd int root = open("/", O_PATH | O_CLOEXEC);
	return file_find_plain(root, copy->returned);
}

static int open_file(const struct copies *copies, const struct copy *copy, struct statx *status)
{
	cleanup_fd int file = copies_find_file(copies, copy);
	int error = file < 0 ? file : file_status(file, "", status);

	if (error)
		return error == -ENOENT ? -EBADMSG : error;
	return S_ISREG(status->stx_mode) ? file_reopen_as_owner(file, O_RDONLY) : -EBADMSG;
}

static int open_own(const struct copies *copies, const struct copy *copy)
{
	const struct copy_facts *facts = &copy->facts;
	struct statx status;

	cleanup_fd int fd = open_file(copies, copy, &status);
	if (fd < 0)
		return fd;

	bool sound = status.stx_size == facts->size;
	if (sound && facts->checksum)
		sound = copy->checked || content_checksum(fd, facts->size, NULL) == facts->checksum;
	else if (sound)
		sound = moment_same(moment_of(status.stx_mtime), facts->modified);
	return sound ? take_fd(fd) : facts->form == COPY_LINK ? -ETXTBSY : -EBADMSG;
}

/* Turns the file, which holds the copy's base or else nothing, into the copy. */
static int apply(const struct copies *copies, const struct copy *copy, int target)
{
	const struct copy_facts *facts = &copy->facts;
	bool own = copy_has_own_file(facts);
	struct statx status;

	cleanup_fd int source = own ? open_own(copies, copy) : open_file(copies, copy, &status);
	if (source < 0)
		return source;
	if (own)
		return content_copy(source, target);
	if (facts->bytes > status.stx_size || facts->size > DELTA_FILE_BYTES_MAX)
		return -EBADMSG;

	cleanup_free char *bytes = must(malloc(facts->bytes + 1));
	if (file_read_at(source, bytes, facts->bytes, (off_t)facts->offset) !=
	    (ssize_t)facts->bytes)
		return -EBADMSG;
	return facts->form == COPY_DELTA ? delta_apply(target, facts->size, bytes, facts->bytes)
					 : file_write_at(target, bytes, facts->bytes, 0);
}

static int unpack(const struct copies *copies, const struct copy *copy)
{
	cleanup_fd int fd = or_errno(memfd_create("copy", MFD_CLOEXEC));
	LIST(const struct copy *) chain = { 0 };
	int error = fd < 0 ? fd : 0;

	for (const struct copy *link = copy; link;) {
		list_add(&chain, link);
		link = link->facts.form == COPY_DELTA ? copies_find(copies, link->facts.base)
						      : NULL;
	}
	while (!error && chain.count)
		error = apply(copies, chain.items[--chain.count], fd);
	free(chain.items);
	if (error)
		return error;
	return content_checksum(fd, copy->facts.size, NULL) == copy->facts.checksum ? take_fd(fd)
										    : -EBADMSG;
}

int copies_open(const struct copies *copies, const struct copy *copy)
{
	if (copies_dropped(copies, copy))
		return -ENODATA;
	return copy_has_own_file(&copy->facts) ? open_own(copies, copy) : unpack(copies, copy);
}
