/* A run writes the drafts of git's settings. */
#include <stdint.h>
#include <string.h>

#include "base/cleanup.h"
#include "policy/gitconfig.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup_free char *text = must(calloc(1, size + 1));
	cleanup(strings_free) strings_t settings = { 0 };

	memcpy(text, data, size);
	(void)gitconfig_parse(text, size, &settings);
	list_for_each(setting, &settings)
		if (!strchr(*setting, '='))
			abort();
	return 0;
}
