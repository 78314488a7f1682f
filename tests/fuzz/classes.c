/* What a run can put in front of the rules: a file's content, a path, and a command line. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "policy/content.h"
#include "policy/paths.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct rules *rules;
	static struct path_rules *paths;
	struct places places = { .home = "/home/ann", .workspace = "/home/ann/shop" };
	cleanup_fd int file = memfd_create("fuzz", 0);
	cleanup_free char *text = must(strndup((const char *)data, size));
	char *arguments[64] = { 0 }, *rest = text;
	struct content_match match;

	if (!rules && (rules_load(NULL, &rules) || path_rules_compile(rules, &places, &paths)))
		abort();
	if (file_write_all(file, data, size) || content_scan(rules, file, &match))
		abort();
	if (!path_rules_classify(paths, text)->labels)
		abort();

	for (size_t i = 0; rest && i + 1 < ARRAY_SIZE(arguments); i++)
		arguments[i] = strsep(&rest, " ");
	rules_command(rules, text, arguments);
	return 0;
}
