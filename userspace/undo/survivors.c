#include "undo/survivors.h"

#include <fts.h>

static bool wanted(const struct older *file)
{
	if (S_ISDIR(file->facts.mode) || file->survivor || file->origins.count >= file->facts.links)
		return false;
	list_for_each(origin, &file->origins)
		if (!(*origin)->now)
			return true;
	return false;
}

static void consider(struct history *history, const char *path, const struct stat *status)
{
	struct facts key = { .device = status->st_dev, .inode = status->st_ino };
	struct older *file = history_older(history, &key);
	struct moment modified = { status->st_mtim.tv_sec, status->st_mtim.tv_nsec };

	if (file && wanted(file) && !history_node(history, path) &&
	    !moment_after(modified, history->end))
		file->survivor = text_copy(path);
}

static void search(struct history *history, char *place)
{
	FTS *walk = fts_open((char *[]){ place, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	if (!walk)
		return;

	for (const FTSENT *entry; (entry = fts_read(walk));)
		if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL ||
		    entry->fts_info == FTS_DEFAULT)
			consider(history, entry->fts_path, entry->fts_statp);
	fts_close(walk);
}

void survivors_find(struct history *history)
{
	bool needed = false;

	list_for_each(file, &history->files)
		needed = needed || wanted(*file);
	list_for_each(place, &history->places)
		if (needed)
			search(history, *place);
}
