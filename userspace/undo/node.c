#include "undo/node.h"

#include "base/cleanup.h"

void node_attach(struct node *node, struct node *parent, char *name)
{
	free(node->name);
	node->name = name;
	node->parent = parent;
	HASH_ADD_KEYPTR(hh, parent->children, name, strlen(name), node);
}

void node_detach(struct node *node)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a table that holds it exists */
	HASH_DELETE(hh, node->parent->children, node);
}

struct node *node_child(const struct node *node, const char *name, size_t length)
{
	struct node *child;

	HASH_FIND(hh, node->children, name, length, child);
	return child;
}

struct node *node_find(const struct node *root, const char *path)
{
	struct node *node = (struct node *)root;

	for (size_t length; node && *path && *++path; path += length) {
		length = strcspn(path, "/");
		node = node_child(node, path, length);
	}
	return node;
}

struct node *node_add(struct node *root, const char *path)
{
	struct node *node = root;

	for (size_t length; *path && *++path; path += length) {
		length = strcspn(path, "/");

		struct node *child = node_child(node, path, length);
		if (!child)
			node_attach(child = allocate(struct node), node,
				    must(strndup(path, length)));
		node = child;
	}
	return node;
}

void node_free(struct node *node)
{
	node_detach(node);
	free(node->name);
	free(node);
}

struct node *node_next(const struct node *node)
{
	if (node->children)
		return node->children;
	while (node->parent && !node->hh.next)
		node = node->parent;
	return node->hh.next;
}

char *node_path(const struct node *node)
{
	size_t length = 0;

	for (const struct node *step = node; step->parent; step = step->parent)
		length += 1 + strlen(step->name);

	char *path = must(calloc(1, length + 2));
	*path = '/';
	for (; node->parent; node = node->parent) {
		size_t size = strlen(node->name);

		length -= size;
		memcpy(path + length, node->name, size);
		path[--length] = '/';
	}
	return path;
}

bool node_is_known(const struct node *node)
{
	return node && (node->made || node->origin);
}

bool node_is_untouched(const struct node *node)
{
	return node->origin && node->left && !node->altered && !node->prev && !node->deadline &&
	       !node->outside.changed;
}
