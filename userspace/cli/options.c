#include "cli/options.h"

#include <getopt.h>
#include <stdint.h>
#include <string.h>

#include "base/cleanup.h"
#include "base/log.h"
#include "cli/verbs.h"
#include "record/record.h"

/* Past every value that getopt itself returns. */
#define FIRST_OPTION 256

typedef LIST(struct verb_option) option_list_t;

__attribute__((noreturn)) static void refuse(const char *verb, const char *problem,
					     const char *argument)
{
	log_line("%s %s; see `driftgate %s --help`", problem, argument, verb);
	exit(strcmp(verb, "run") ? EXIT_USAGE : EXIT_RUN_FAILED);
}

static void store(const struct verb_option *option, const char *argument)
{
	if (option->flag)
		*option->flag = true;
	else if (option->value)
		*option->value = argument;
	else
		list_add(option->values, text_copy(argument));
}

static void read_options(int argc, char **argv, const option_list_t *options, bool in_front)
{
	cleanup_free struct option *table = must(calloc(options->count + 1, sizeof(*table)));
	cleanup_free char *letters = must(calloc(options->count + 2, 2));
	char *end = stpcpy(letters, in_front ? "+:" : ":");

	list_for_each(option, options)
		if (option->letter)
			end += sprintf(end, "%c:", option->letter);
	for (size_t i = 0; i < options->count; i++)
		table[i] = (struct option){ .name = options->items[i].name,
					    .has_arg = !options->items[i].flag,
					    .val = FIRST_OPTION + (int)i };

	optind = 0;
	for (int found; (found = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
		list_for_each(option, options)
			if (option->letter == found)
				found = FIRST_OPTION + (int)(option - options->items);
		if (found >= FIRST_OPTION)
			store(&options->items[found - FIRST_OPTION], optarg);
		else if (found == ':')
			refuse(argv[0], "a value must follow", argv[optind - 1]);
		else if (optopt && optopt < FIRST_OPTION)
			refuse(argv[0], "unknown option", (char[]){ '-', (char)optopt, '\0' });
		else
			refuse(argv[0], "unknown option", argv[optind - 1]);
	}
}

struct common_options options_parse(int argc, char **argv, const struct syntax *syntax)
{
	struct common_options common = { .state_dir = STATE_DIR_DEFAULT };
	option_list_t options = { 0 };
	bool help = false;

	list_add(&options, (struct verb_option){ "help", .flag = &help });
	list_add(&options, (struct verb_option){ "json", .flag = &common.json });
	list_add(&options, (struct verb_option){ "state-dir", .value = &common.state_dir });
	for (const struct verb_option *option = syntax->options; option && option->name; option++)
		list_add(&options, *option);
	read_options(argc, argv, &options, syntax->takes_command);
	free(options.items);

	if (help) {
		fputs(syntax->help, stdout);
		puts("  --json           print JSON, an object a line");
		puts("  --state-dir DIR  where records are kept (default " STATE_DIR_DEFAULT ")");
		printf("\nExample:\n  %s\n", syntax->example);
		exit(EXIT_SUCCESS);
	}
	common.operands = argv + optind;
	if (syntax->required && optind == argc)
		refuse(argv[0], "missing", syntax->required);
	if (argc - optind > syntax->operands_max)
		refuse(argv[0], "unexpected argument", common.operands[syntax->operands_max]);
	return common;
}

bool number_parse(const char *text, __u64 *number)
{
	char *end;

	*number = strtoull(text, &end, 10);
	return *text >= '0' && *text <= '9' && !*end && *number > 0 && *number <= INT64_MAX;
}

int event_read(const char *text, __u64 *seq)
{
	if (number_parse(text, seq))
		return 0;
	return log_error(-EINVAL,
			 "bad event \"%s\"; expected its number, as `driftgate log` shows it",
			 text);
}
