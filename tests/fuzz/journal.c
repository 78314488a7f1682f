/* A run chooses the paths in its journal, and their order. A disk can damage the rest. */
#include "undo/history.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Three bytes make a note, with paths so short that they often meet. */
static void apply_terse(struct history *history, const uint8_t terse[3])
{
	char paths[2][8] = { 0 };

	for (int i = 0; i < 2; i++)
		for (int depth = 0; depth <= terse[i + 1] % 3; depth++)
			sprintf(paths[i] + 2 * depth, "/%c",
				'a' + (terse[i + 1] >> (2 + 2 * depth) & 3));

	struct note note = note_of_paths(terse[0] % NOTE_KINDS, paths[0], paths[1]);
	note.facts = (struct facts){ .inode = terse[0] >> 6, .mode = S_IFREG, .links = 2 };
	history_apply(history, &note);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup_history struct history history = HISTORY_EMPTY;
	struct note note;

	for (ssize_t length; (length = note_parse((const char *)data, size, &note)) > 0;
	     size -= length) {
		history_apply(&history, &note);
		data += length;
	}
	for (size_t i = 0; i + 3 <= size; i += 3)
		apply_terse(&history, data + i);

	list_for_each(origin, &history.origins) {
		const struct node *node = (*origin)->now;
		cleanup_free char *path = node ? node_path(node) : NULL;

		if (node && (node->origin != *origin || history_node(&history, path) != node))
			abort();
	}
	return 0;
}
