#include <string.h>

#include "base/cleanup.h"
#include "base/file.h"
#include "base/log.h"
#include "cli/options.h"
#include "cli/output.h"
#include "cli/verbs.h"
#include "model/trace.h"
#include "record/format.h"
#include "record/reader.h"

static const char help[] =
	"Usage: driftgate label RUN safe|violated\n\n"
	"Says how a run turned out, so that `driftgate model fit` can learn from it.\n\n";

int verb_label(int argc, char **argv)
{
	static const struct syntax syntax = {
		.help = help,
		.example = "driftgate label last safe",
		.required = "RUN",
		.operands_max = 2,
	};
	struct common_options options = options_parse(argc, argv, &syntax);
	const char *const *labels = label_names + LABELLED_SAFE;
	cleanup(run_close) struct run run = { 0 };
	int label = 0;

	if (!options.operands[1])
		return log_error(EXIT_USAGE, "expected safe or violated after the run");
	if (choice_read("label", options.operands[1], labels, &label) ||
	    run_find(options.state_dir, options.operands[0], &run))
		return EXIT_USAGE;

	cleanup_free char *path = text_format("%s/" LABEL_FILE, run.folder);
	cleanup_fd int file = or_errno(open(path, O_WRONLY | O_TRUNC | O_CLOEXEC));
	int result = file < 0 ? file : file_write_all(file, labels[label], strlen(labels[label]));

	if (result < 0)
		return exit_status(log_errno(result, "cannot write %s", path));
	if (options.json)
		print_json(
			json_pack("{so ss}", "id", json_of_text(run.id), "label", labels[label]));
	else
		print_line("Labelled %s as %s.", run.name, labels[label]);
	return exit_status(0);
}
