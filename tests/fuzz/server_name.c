/* The packet gate's parser sees the first bytes of every connection to a named host. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/server_name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A name that has been judged must never change into another, unless it stops counting. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct opening opening = { 0 }, before;

	for (size_t i = 0; i < size && !opening_is_read(&opening); i++) {
		before = opening;
		opening_step(&opening, data[i]);
		if (opening.server.anonymous)
			continue;
		if (opening.named && !memchr(opening.server.name, '\0', NAME_BYTES))
			abort();
		if (before.named && memcmp(&before.server, &opening.server, sizeof(before.server)))
			abort();
	}
	return 0;
}
