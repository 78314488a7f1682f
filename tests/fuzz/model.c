/* A model file. Whatever it holds, a model that loads has only probabilities in it. */
#include "model/model.h"

#include <stdint.h>
#include <sys/mman.h>

#include "base/cleanup.h"
#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	cleanup_fd int file = memfd_create("fuzz", 0);
	cleanup_free struct model *model = NULL;

	if (file_write_all(file, data, size) || model_load(fd_link(file), &model))
		return 0;
	array_for_each(forecast, model->of)
		array_for_each(probability, forecast->probability)
			if (!(*probability >= 0 && *probability < 1 + 1e-9))
				abort();
	return 0;
}
