// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A treap: a search tree by address, and a heap by a random priority, which keeps
 * it shallow. Copies share their nodes, and a change copies those on its path.
 */
#include <stdlib.h>

#include "mappings.h"

struct mapping_node {
	struct mapping mapping;
	struct mapping_node *below, *above;
	uint32_t priority;
	uint32_t users;		/* the nodes and roots that point to it */
};

static struct mapping_node *node_get(struct mapping_node *node)
{
	if (node)
		node->users++;
	return node;
}

static void node_put(struct mapping_node *node)
{
	while (node && !--node->users) {
		struct mapping_node *above = node->above;

		node_put(node->below);
		object_put(node->mapping.object);
		free(node);
		node = above;
	}
}

static struct mapping_node *node_new(const struct mapping *mapping, uint32_t priority)
{
	struct mapping_node *node = malloc(sizeof(*node));

	if (!node)
		return NULL;
	*node = (struct mapping_node){ *mapping, .priority = priority, .users = 1 };
	mapping->object->users++;
	return node;
}

void mappings_empty(struct mappings *mappings)
{
	node_put(mappings->root);
	*mappings = (struct mappings){};
}

void mappings_copy(struct mappings *to, const struct mappings *from)
{
	mappings_empty(to);
	*to = (struct mappings){ node_get(from->root), from->count };
}

const struct mapping *mappings_first_above(const struct mappings *mappings, uint64_t address)
{
	const struct mapping_node *node = mappings->root;
	const struct mapping *first = NULL;

	while (node) {
		if (node->mapping.end <= address) {
			node = node->above;
			continue;
		}
		first = &node->mapping;
		if (first->start <= address)
			break;
		node = node->below;
	}
	return first;
}

static struct mapping_node **link_towards(struct mapping_node *node, uint64_t start)
{
	return node->mapping.start < start ? &node->above : &node->below;
}

/*
 * Copies the shared nodes on the way to the gap just below @start. That changes no
 * content, so a failure does no harm, and the change that follows cannot fail.
 */
static bool unshare_path(struct mappings *mappings, uint64_t start)
{
	struct mapping_node **link;

	for (link = &mappings->root; *link; link = link_towards(*link, start)) {
		struct mapping_node *shared = *link, *copy;

		if (shared->users == 1)
			continue;
		copy = node_new(&shared->mapping, shared->priority);
		if (!copy)
			return false;
		copy->below = node_get(shared->below);
		copy->above = node_get(shared->above);
		shared->users--;
		*link = copy;
	}
	return true;
}

/* Our own address is in the hash, so that a traced program cannot choose its priorities. */
static uint32_t priority_of(const struct mappings *mappings, uint64_t start)
{
	uint64_t hash = (start ^ (uintptr_t)mappings) * HASH_MULTIPLIER;

	hash = (hash ^ hash >> 32) * HASH_MULTIPLIER;
	return (hash ^ hash >> 32) * HASH_MULTIPLIER >> 32;
}

bool mappings_add(struct mappings *mappings, const struct mapping *mapping)
{
	struct mapping_node **link = &mappings->root, **below, **above, *node, *rest;
	uint64_t start = mapping->start;

	node = unshare_path(mappings, start) ? node_new(mapping, priority_of(mappings, start)) : NULL;
	if (!node)
		return false;
	while (*link && (*link)->priority > node->priority)
		link = link_towards(*link, start);

	/* The subtree that was here is split between the new node's two sides. */
	below = &node->below;
	above = &node->above;
	for (rest = *link; rest; rest = *link_towards(rest, start)) {
		if (rest->mapping.start < start) {
			*below = rest;
			below = &rest->above;
		} else {
			*above = rest;
			above = &rest->below;
		}
	}
	*below = NULL;
	*above = NULL;
	*link = node;
	mappings->count++;
	return true;
}

bool mappings_remove(struct mappings *mappings, uint64_t start)
{
	struct mapping_node **link = &mappings->root, *node, *below, *above;

	if (!unshare_path(mappings, start) || !unshare_path(mappings, start + 1))
		return false;
	while (*link && (*link)->mapping.start != start)
		link = link_towards(*link, start);
	node = *link;
	if (!node)
		return true;

	/* Its two sides are merged in its place. */
	below = node->below;
	above = node->above;
	while (below && above) {
		if (below->priority > above->priority) {
			*link = below;
			link = &below->above;
			below = *link;
		} else {
			*link = above;
			link = &above->below;
			above = *link;
		}
	}
	*link = below ?: above;
	object_put(node->mapping.object);
	free(node);
	mappings->count--;
	return true;
}

static void set_time(struct mapping_node *node, uint64_t time)
{
	for (; node; node = node->above) {
		node->mapping.time = time;
		set_time(node->below, time);
	}
}

void mappings_set_time(struct mappings *mappings, uint64_t time)
{
	set_time(mappings->root, time);
}
