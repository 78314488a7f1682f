/* A rule file, and the automaton that it compiles to. */
#include <stdint.h>

#include "policy/paths.h"
#include "policy/ruleset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup(rules_drop) struct rules *rules = allocate(struct rules);
	cleanup(document_close) struct document document = { 0 };
	cleanup(path_rules_drop) struct path_rules *paths = NULL;
	struct places places = { .home = "/home/ann", .workspace = "/home/ann/shop" };

	if (document_parse(&document, "fuzz", (const char *)data, size) ||
	    rules_read(rules, &document) || path_rules_compile(rules, &places, &paths))
		return 0;
	if (!path_rules_classify(paths, "/home/ann/shop/.env")->labels)
		abort();
	return 0;
}
