/* A run chooses the paths in its journal, and their order. A disk can damage the rest. */
#include <sys/mman.h>
#include <xxhash.h>

#include "undo/delta.h"
#include "undo/window.h"

#define BODY_BYTES_MAX 255

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Four bytes make a note, with paths so short that they often meet. */
static void add_terse(struct journal *journal, const uint8_t terse[4])
{
	char paths[2][8] = { 0 };

	for (int i = 0; i < 2; i++)
		for (int depth = 0; depth <= terse[i + 1] % 3; depth++)
			sprintf(paths[i] + 2 * depth, "/%c",
				'a' + (terse[i + 1] >> (2 + 2 * depth) & 3));

	struct note note = note_with_text(terse[0] % NOTE_KINDS, paths[0], paths[1]);
	note.flags = 1U << terse[3] % 16;
	note.facts = (struct facts){ .identity.inode = terse[0] >> 6,
				     .mode = S_IFREG,
				     .links = 1 + terse[3] % 2 };
	note.copy = (struct copy_facts){ terse[2] & 3, terse[2] >> 2 & 3, terse[3] >> 6,
					 .base = terse[3] >> 4 & 3 };
	journal_add(journal, &note);
}

/* With its checksum, which the fuzzer would never find. */
static void decode_raw(const uint8_t *data, uint32_t size)
{
	cleanup(note_coder_reset) struct note_coder coder = { 0 };
	char bytes[BODY_BYTES_MAX + 16] = { (char)*data };

	char *end = mempcpy(mempcpy(bytes + 1, &size, sizeof(size)), data, size);
	uint32_t checksum = XXH3_64bits(bytes, end - bytes);
	memcpy(end, &checksum, sizeof(checksum));
	note_decode(&coder, bytes, end + sizeof(checksum) - bytes, &(struct note){ 0 });
}

static void check(const struct history *history)
{
	list_for_each(origin, &history->origins) {
		const struct node *node = (*origin)->now;
		cleanup_free char *path = node ? node_path(node) : NULL;

		if (node && (node->origin != *origin || history_node(history, path) != node))
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup_store struct undo_store store = UNDO_STORE_EMPTY;
	cleanup_fd int file = memfd_create("file", 0);

	delta_apply(file, 4096, (const char *)data, size);
	if (size && size <= BODY_BYTES_MAX)
		decode_raw(data, size);

	journal_begin(&store.journal, memfd_create("journal", 0));
	for (size_t i = 0; i + 4 <= size; i += 4)
		add_terse(&store.journal, data + i);
	journal_flush(&store.journal);
	store.journal.length = 0;
	undo_store_read(&store);
	check(&store.run);

	for (size_t step = 1; step <= store.steps.count; step++) {
		cleanup(strings_free) strings_t paths = { 0 };

		if (window_list_step(&store, step, &paths))
			abort();
	}
	return 0;
}
