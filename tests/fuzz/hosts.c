/* Host rules come from the user, and the names that they judge from the run. */
#include <stdint.h>
#include <string.h>

#include "base/cleanup.h"
#include "policy/hosts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whatever is listed, a listed host gets the clearance that it was given, or less. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup_free char *text = must(strndup((const char *)data, size));
	cleanup(hosts_free) hosts_t hosts = { 0 };
	struct endpoint endpoint = { .port = 80 };

	hosts_add(&hosts, text, (struct destination){ DESTINATION_LISTED, LABEL_PUBLIC });
	list_for_each(host, &hosts)
		if (host->prefix > 128)
			abort();
	if (address_parse(text, &endpoint.address) &&
	    hosts_judge_address(&hosts, &endpoint, false).clearance != LABEL_PUBLIC)
		abort();
	if (host_name_normalize(text) &&
	    hosts_judge_name(&hosts, text, 0).clearance & ~LABEL_PUBLIC)
		abort();
	return 0;
}
