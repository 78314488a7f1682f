#include <string.h>

#include "base/log.h"
#include "cli/traces.h"
#include "cli/verbs.h"

static const char help[] = "Usage: driftgate model fit TRACES... -o FILE\n"
			   "       driftgate model show [FILE]\n"
			   "       driftgate model eval TRACES...\n\n"
			   "Fits, prints and cross-validates the chains behind the forecast. Each "
			   "has its own --help.\n\n";

int verb_model(int argc, char **argv)
{
	static const struct {
		const char *name;
		char *full_name;
		int (*main)(int argc, char **argv);
	} subverbs[] = {
		{ "fit", "model fit", model_fit_verb },
		{ "show", "model show", model_show_verb },
		{ "eval", "model eval", model_eval_verb },
	};

	/* Options may come before the subverb. */
	for (int i = 1; i < argc; i++)
		array_for_each(subverb, subverbs)
			if (!strcmp(argv[i], subverb->name)) {
				memmove(argv + 2, argv + 1, (i - 1) * sizeof(*argv));
				argv[1] = subverb->full_name;
				return subverb->main(argc - 1, argv + 1);
			}

	options_parse(argc, argv,
		      &(struct syntax){ .help = help,
					.example = "driftgate model show",
					.operands_max = argc });
	return log_error(EXIT_USAGE, "expected `model fit`, `model show` or `model eval`");
}
