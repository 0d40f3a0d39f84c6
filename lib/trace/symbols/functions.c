// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Sorts and finds functions. libdwfl would search them all for each lookup. A short
 * run meets few of a file's thousands, so they are only dealt into buckets by address.
 * A bucket is sorted, and names are compared, when a lookup comes to them.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "functions.h"
#include "trace/common/table.h"
#include "trace/names/demangle.h"

#define FUNCTIONS_PER_RANGE	4
/* Up to this many, inserting each in its place is quicker than qsort(). */
#define FEW_FUNCTIONS		48

void functions_empty(struct functions *functions)
{
	free(functions->all);
	free(functions->order);
	free(functions->buckets);
	free(functions->names);
	*functions = (struct functions){};
}

/* Two for each range, and one that marks the end. */
static size_t nr_buckets(const struct functions *functions)
{
	return 2 * (size_t)functions->nr_ranges + 1;
}

size_t functions_size(const struct functions *functions)
{
	return functions->room * sizeof(*functions->all) +
	       nr_buckets(functions) * sizeof(*functions->buckets) +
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

	return (int)strspn(a_name, "_") - (int)strspn(b_name, "_") ?:
	       a->is_local - b->is_local ?:
	       (int)strcspn(a_name, "@") - (int)strcspn(b_name, "@") ?:
	       strcmp(a_name, b_name);
}

/* @last is the last in its bucket that has its address. The best of them takes that place. */
static const struct function *choose_alias(struct functions *functions, uint32_t first, uint32_t last)
{
	struct function *all = functions->all, *best = &all[functions->order[last]];
	uint32_t *order = functions->order, best_at = last;

	if (best->is_chosen)
		return best;
	for (uint32_t i = last; i-- > first && all[order[i]].start == best->start;) {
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

static inline struct bucket *bucket_of(const struct functions *functions, uint64_t address,
				       bool is_label)
{
	struct bucket *buckets = functions->buckets + (is_label ? functions->nr_ranges : 0);

	return buckets + ((address - functions->lowest) >> functions->range_bits);
}

static void choose_ranges(struct functions *functions)
{
	uint64_t lowest = UINT64_MAX, highest = 0;

	for (const struct function *at = functions->all + functions->count; at-- > functions->all;) {
		lowest = MIN(lowest, at->start);
		highest = MAX(highest, at->start);
	}
	while ((highest - lowest) >> functions->range_bits > functions->count / FUNCTIONS_PER_RANGE + 1)
		functions->range_bits++;
	functions->nr_ranges = ((highest - lowest) >> functions->range_bits) + 1;
	functions->lowest = lowest;
	functions->highest = highest;
}

/* A counting sort. The copy lets the compiler keep its fields in registers. */
static void fill_buckets(const struct functions functions)
{
	const struct function *all = functions.all;
	uint32_t total = 0;

	for (size_t i = 0; i < functions.count; i++)
		bucket_of(&functions, all[i].start, all[i].is_label)->first++;
	for (size_t i = 0; i < nr_buckets(&functions); i++) {
		total += functions.buckets[i].first;
		functions.buckets[i].first = total;
	}
	for (size_t i = functions.count; i--;)
		functions.order[--bucket_of(&functions, all[i].start, all[i].is_label)->first] = i;
}

bool functions_index(struct functions *functions)
{
	if (!functions->count)
		return true;
	choose_ranges(functions);
	functions->order = reallocarray(NULL, functions->count, sizeof(*functions->order));
	functions->buckets = calloc(nr_buckets(functions), sizeof(*functions->buckets));
	if (!functions->order || !functions->buckets)
		return false;
	fill_buckets(*functions);
	return true;
}

static int compare_starts(const void *left, const void *right, void *arg)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const struct function *all = arg;

	return ORDER(all[a].start, all[b].start) ?: ORDER(a, b);
}

static void sort_bucket(struct functions *functions, struct bucket *bucket)
{
	uint32_t count = bucket[1].first - bucket->first, *order = functions->order + bucket->first;
	const struct function *all = functions->all;

	if (bucket->is_sorted)
		return;
	bucket->is_sorted = true;
	if (count > FEW_FUNCTIONS) {
		qsort_r(order, count, sizeof(*order), compare_starts, functions->all);
		return;
	}
	for (uint32_t i = 1; i < count; i++) {
		uint32_t index = order[i], at = i;

		for (; at && all[order[at - 1]].start > all[index].start; at--)
			order[at] = order[at - 1];
		order[at] = index;
	}
}

/* The last label, or the last of the rest, that starts at @address or before it. */
static const struct function *find_last(struct functions *functions, uint64_t address, bool is_label)
{
	struct bucket *bucket = bucket_of(functions, MIN(address, functions->highest), is_label);
	uint32_t low = bucket->first, high = bucket[1].first;

	sort_bucket(functions, bucket);
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (functions->all[functions->order[middle]].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == bucket_of(functions, functions->lowest, is_label)->first)
		return NULL;
	if (low == bucket->first) {
		bucket = bucket_of(functions, functions->all[functions->order[low - 1]].start, is_label);
		sort_bucket(functions, bucket);
	}
	return choose_alias(functions, bucket->first, low - 1);
}

const struct function *functions_find(struct functions *functions, uint64_t address)
{
	const struct function *sized, *label;

	if (!functions->buckets || address < functions->lowest)
		return NULL;
	sized = find_last(functions, address, false);
	if (sized && address < sized->end)
		return sized;
	/* A label within a function names nothing. */
	label = find_last(functions, address, true);
	if (!label || (sized && (label->start <= sized->start || label->start < sized->end)))
		return NULL;
	return address < label->end ? label : NULL;
}

bool functions_has_entry(struct functions *functions, uint64_t address)
{
	if (!functions->buckets || address < functions->lowest || address > functions->highest)
		return false;
	for (int is_label = 0; is_label <= 1; is_label++) {
		const struct bucket *bucket = bucket_of(functions, address, is_label);

		for (uint32_t i = bucket->first; i < bucket[1].first; i++) {
			const struct function *function = &functions->all[functions->order[i]];

			if (function->start == address && !(function->is_untyped && function->is_local))
				return true;
		}
	}
	return false;
}

/* Aliases are compared by their symbols, but that is over for one that has been found. */
static __attribute__((noinline)) bool demangle_function(struct functions *functions,
							struct function *function)
{
	char symbol[LONGEST_NAME + 1], *name = functions_reserve_names(functions, LONGEST_NAME + 1);
	const char *versioned = functions->names + function->name;
	size_t length = strchrnul(versioned, '@') - versioned;
	enum demangling result;

	if (!name)
		return false;
	function->is_demangled = true;
	if (length > LONGEST_NAME || functions->has_slow_symbol)
		return true;
	*(char *)mempcpy(symbol, versioned, length) = '\0';
	result = demangle(symbol, name, LONGEST_NAME + 1);
	functions->has_slow_symbol = result == DEMANGLING_TIMED_OUT;
	if (result == DEMANGLED) {
		function->name = functions->names_size;
		functions->names_size += strlen(name) + 1;
	}
	return true;
}

const char *functions_name(struct functions *functions, const struct function *function)
{
	if (looks_mangled(functions->names + function->name) && !function->is_demangled &&
	    !demangle_function(functions, &functions->all[function - functions->all]))
		return NULL;
	return functions->names + function->name;
}
