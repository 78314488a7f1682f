/* A delegation's task comes from the run. */
#include <stdint.h>
#include <string.h>

#include "base/cleanup.h"
#include "policy/task.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A task never asks for more than it has itself. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup_free char *text = must(strndup((const char *)data, size));
	cleanup(task_free) struct task task = { 0 };

	if (task_parse(&(struct task_source){ "task", text, NULL, "/work", "/home/ann" }, &task))
		return 0;
	if (task_excess(&task, &task))
		abort();
	free(task_host_excess(&task, &task));
	return 0;
}
