#include "undo/folders.h"

static bool may_be_shut(const struct node *node, mode_t rights)
{
	const struct facts *left = node->left;

	if (!node_is_known(node))
		return false;
	return !left || node->prev || node->deadline ||
	       (S_ISDIR(left->mode) && ~left->mode & rights);
}

void folders_open(struct history *history, mode_t rights, folder_keeper *keep, void *context)
{
	for (struct node *node = &history->root; node; node = node_next(node)) {
		if (!may_be_shut(node, rights))
			continue;

		cleanup_present struct present folder = present_of(node);
		mode_t mode = folder.facts.mode;

		if (S_ISDIR(mode) && ~mode & rights && !(keep && keep(context, &folder)) &&
		    !chmod(fd_link(folder.fd), mode | S_IRWXU))
			node->shut_mode = mode;
	}
}

void folders_close(struct history *history, void (*visit)(void *context, struct node *node),
		   void *context)
{
	LIST(struct node *) nodes = { 0 };

	for (struct node *node = &history->root; node; node = node_next(node))
		if (node_is_known(node))
			list_add(&nodes, node);
	while (nodes.count) {
		struct node *node = nodes.items[--nodes.count];

		if (node->shut_mode) {
			cleanup_present struct present folder = present_of(node);

			(void)chmod(fd_link(folder.fd), take(node->shut_mode, 0));
		}
		if (visit)
			visit(context, node);
	}
	free(nodes.items);
}
