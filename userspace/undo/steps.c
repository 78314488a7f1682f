#include "undo/steps.h"

#include <string.h>

#include "base/cleanup.h"

/* A turn can start any number of commands. */
#define COMMANDS_BYTES_MAX 8192

/* An agent runs programs of its own too, which say less about a turn than its shell commands. */
static void add_command(struct step *step, const struct note *note)
{
	cleanup_free char *earlier = take_pointer(step->command);
	bool replaces = note->flags & COMMAND_REPLACES, leads = note->flags & COMMAND_LEADS;
	int at = (int)(leads ? step->lead : strlen(earlier));

	if (!replaces && at > COMMANDS_BYTES_MAX) {
		step->command = take_pointer(earlier);
		return;
	}
	if (replaces) {
		*earlier = '\0';
		at = 0;
	}
	step->command = text_format("%.*s%s%s%s%s", at, earlier, at ? "; " : "", note->extra,
				    !at && *earlier ? "; " : "", earlier + at);
	if (leads)
		step->lead = at + (at ? 2 : 0) + note->extra_size;
}

static void end(steps_t *steps, struct step *step, const struct note *note)
{
	if (step->kind == STEP_OF_RUN || step->end || note->flags & END_ABRUPT)
		return;
	step->end = note->offset;
	step->redone = note->flags & END_IDLE;
	if (note->flags & END_COMPLETE && step->takes_back && step->takes_back < steps->count)
		steps->items[step->takes_back - 1].redone = true;
}

void steps_apply(steps_t *steps, const struct note *note)
{
	struct step *step = steps->count ? &steps->items[steps->count - 1] : NULL;

	if (note->kind == NOTE_STEP)
		list_add(steps, (struct step){ .kind = note->flags & STEP_UNDOES   ? STEP_OF_UNDO
						       : note->flags & STEP_REDOES ? STEP_OF_REDO
										   : STEP_OF_RUN,
					       .time = note->facts.changed,
					       .command = text_copy(note->extra ?: ""),
					       .start = note->offset,
					       .takes_back = note->facts.size });
	else if (step && note->kind == NOTE_COMMAND)
		add_command(step, note);
	else if (step && note->kind == NOTE_END)
		end(steps, step, note);
	else if (step && note->kind == NOTE_COPY)
		step->generation = step->generation ?: note->copy.generation;
	else if (step && note->kind == NOTE_LOST)
		step->lost |= !!(note->flags & LOST_NO_ROOM);
}

void steps_free(steps_t *steps)
{
	list_for_each(step, steps)
		free(step->command);
	free(steps->items);
	*steps = (steps_t){ 0 };
}

size_t steps_last_undo(const steps_t *steps)
{
	for (size_t number = steps->count; number; number--)
		if (steps->items[number - 1].kind == STEP_OF_UNDO &&
		    !steps->items[number - 1].redone)
			return number;
	return 0;
}

bool steps_interrupted(const steps_t *steps, enum step_kind kind)
{
	const struct step *last = steps->count ? &steps->items[steps->count - 1] : NULL;

	return last && last->kind == kind && !last->end;
}
