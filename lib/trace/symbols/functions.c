// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Sorts and finds functions. libdwfl would search them all for each lookup. A short
 * run meets few of a file's thousands, so names are compared only for those few.
 */
#include <stdlib.h>
#include <string.h>

#include "functions.h"

#define DIGIT_BITS	11
#define NR_DIGITS	(1U << DIGIT_BITS)

void functions_empty(struct functions *functions)
{
	free(functions->all);
	free(functions->order);
	free(functions->names);
	*functions = (struct functions){};
}

size_t functions_size(const struct functions *functions)
{
	return functions->room * sizeof(*functions->all) +
	       functions->count * sizeof(*functions->order) + functions->names_room;
}

/* Returns the array with room for @wanted items, or NULL. */
static void *with_room(void *items, uint32_t *room, uint64_t wanted, size_t item_size)
{
	if (items && wanted <= *room)
		return items;
	/* With some to spare, so that adding one at a time takes linear time. */
	wanted += wanted / 8 + 64;
	items = wanted <= UINT32_MAX ? reallocarray(items, wanted, item_size) : NULL;
	if (items)
		*room = wanted;
	return items;
}

struct function *functions_reserve(struct functions *functions, size_t count)
{
	struct function *all = with_room(functions->all, &functions->room, functions->count + count,
					 sizeof(*all));

	if (!all)
		return NULL;
	functions->all = all;
	return all + functions->count;
}

char *functions_reserve_names(struct functions *functions, size_t size)
{
	char *names = with_room(functions->names, &functions->names_room,
				functions->names_size + size, 1);

	if (!names)
		return NULL;
	functions->names = names;
	return names + functions->names_size;
}

/* Of several names for one address, the one that a programmer would have written is first. */
static int compare_aliases(const char *names, const struct function *a, const struct function *b)
{
	const char *a_name = names + a->name, *b_name = names + b->name;

	return a->is_label - b->is_label ?:
	       (int)strspn(a_name, "_") - (int)strspn(b_name, "_") ?:
	       a->is_local - b->is_local ?:
	       (int)strcspn(a_name, "@") - (int)strcspn(b_name, "@") ?:
	       strcmp(a_name, b_name);
}

/* @last is the last in the order that has its address. The best of them takes that place. */
static const struct function *choose_alias(struct functions *functions, uint32_t last)
{
	struct function *all = functions->all, *best = &all[functions->order[last]];
	uint32_t *order = functions->order, best_at = last;

	if (best->is_chosen)
		return best;
	for (uint32_t i = last; i-- && all[order[i]].start == best->start;) {
		if (compare_aliases(functions->names, &all[order[i]], best) <= 0) {
			best = &all[order[i]];
			best_at = i;
		}
	}
	order[best_at] = order[last];
	order[last] = best - all;
	best->is_chosen = true;
	return best;
}

/* One pass of a radix sort. With no @order, it starts from that of @all. */
static inline __attribute__((always_inline))
void sort_by_digit(const struct function *all, uint32_t count, unsigned int shift,
		   const uint32_t *order, uint32_t *sorted)
{
	uint32_t next[NR_DIGITS] = {}, total = 0;

	for (size_t i = 0; i < count; i++)
		next[(all[i].start >> shift) % NR_DIGITS]++;
	for (size_t digit = 0; digit < NR_DIGITS; digit++) {
		total += next[digit];
		next[digit] = total - next[digit];
	}
	for (uint32_t i = 0; i < count; i++) {
		uint32_t index = order ? order[i] : i;

		sorted[next[(all[index].start >> shift) % NR_DIGITS]++] = index;
	}
}

static void drop_labels_in_functions(struct functions *functions)
{
	const struct function *all = functions->all;
	uint32_t *order = functions->order, kept = 1;

	for (uint32_t i = 1, count = functions->count; i < count; i++) {
		const struct function *next = &all[order[i]];

		if (next->is_label && next->start != all[order[kept - 1]].start) {
			const struct function *before = choose_alias(functions, kept - 1);

			if (!before->is_label && next->start < before->end)
				continue;
		}
		order[kept++] = order[i];
	}
	functions->nr_ordered = kept;
}

bool functions_sort(struct functions *functions)
{
	const struct function *all = functions->all;
	uint32_t count = functions->count, *spare;
	uint64_t varying_bits = 0;

	if (!count)
		return true;
	functions->order = reallocarray(NULL, count, sizeof(*spare));
	spare = reallocarray(NULL, count, sizeof(*spare));
	if (!functions->order || !spare) {
		free(spare);
		return false;
	}
	for (size_t i = 0; i < count; i++)
		varying_bits |= all[i].start ^ all->start;
	sort_by_digit(all, count, 0, NULL, functions->order);
	for (unsigned int shift = DIGIT_BITS; shift < 64 && varying_bits >> shift; shift += DIGIT_BITS) {
		uint32_t *sorted = spare;

		sort_by_digit(all, count, shift, functions->order, sorted);
		spare = functions->order;
		functions->order = sorted;
	}
	free(spare);
	drop_labels_in_functions(functions);
	return true;
}

const struct function *functions_find(struct functions *functions, uint64_t address)
{
	uint32_t low = 0, high = functions->nr_ordered;
	const struct function *found;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (functions->all[functions->order[middle]].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	found = low ? choose_alias(functions, low - 1) : NULL;
	return found && address < found->end ? found : NULL;
}
