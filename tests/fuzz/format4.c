/* A stored journal of format 4 may be damaged anywhere. */
#include <sys/mman.h>

#include "undo/format4.h"
#include "undo/store.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct journal_header header = { "driftgate undo\n", .version = 4 };
	cleanup_store struct undo_store store = UNDO_STORE_EMPTY;
	cleanup_fd int old = memfd_create("journal", 0);

	if (file_write_all(old, &header, sizeof(header)) || file_write_all(old, data, size))
		abort();
	store.journal.fd = format4_convert(-EBADF, old, &(struct run_heading){ "run", "/", "", 0 },
					   &(off_t){ 0 });
	if (store.journal.fd >= 0 && undo_store_read(&store))
		abort();
	return 0;
}
