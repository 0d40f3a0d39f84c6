// SPDX-License-Identifier: GPL-2.0
/*
 * Decodes the data source of a perf mem sample. The layout is that of union
 * perf_mem_data_src, and is spelt out here because older headers lack some fields.
 */
#include <inttypes.h>

#include "array-size.h"
#include "common/message.h"
#include "events/data-source.h"

#define USED_BITS	46

struct field {
	const char *name;
	unsigned int shift, width;
	bool is_number;			/* rather than a set of flags */
	const char *words[16];		/* by bit, or by number */
};

static const struct field fields[] = {
	{ "operation", 0, 5, false, { "not available", "load", "store", "prefetch", "execute" } },
	{ "level", 5, 14, false, {
		"not available", "hit", "miss", "L1", "line fill buffer", "L2", "L3", "local DRAM",
		"remote DRAM (1 hop)", "remote DRAM (2 hops)", "remote cache (1 hop)",
		"remote cache (2 hops)", "I/O memory", "uncached memory",
	} },
	{ "source", 33, 4, true, {
		NULL, "L1", "L2", "L3", "L4", "L2 miss buffer", "memory-side cache", NULL,
		"uncached memory", "CXL", "I/O memory", "any cache", "line fill buffer", "RAM",
		"persistent memory", "not available",
	} },
	{ "distance", 37, 1, false, { "remote" } },
	{ "distance", 43, 3, true, {
		NULL, "another core of this node", "another node of this socket",
		"another socket of this board", "another board",
	} },
	{ "snoop", 19, 5, false, {
		"not available", "none", "hit", "miss", "hit a modified line (HITM)",
	} },
	{ "snoop", 38, 2, false, { "forwarded", "from a peer" } },
	{ "tlb", 26, 7, false, {
		"not available", "hit", "miss", "L1", "L2", "hardware walker", "fault handler",
	} },
	{ "lock", 24, 2, false, { "not available", "locked" } },
	{ "blocked", 40, 3, false, {
		"not available", "data could not be forwarded", "address conflict",
	} },
};

static void add_word(json_t *object, const char *name, json_t *word)
{
	if (!json_object_get(object, name))
		json_object_set_new(object, name, json_array());
	json_array_append_new(json_object_get(object, name), word);
}

json_t *explain_data_source(uint64_t word)
{
	json_t *object = allocated(json_object());

	for (const struct field *field = fields; field < fields + ARRAY_SIZE(fields); field++) {
		unsigned int value = word >> field->shift & ((1U << field->width) - 1);

		if (field->is_number && value)
			add_word(object, field->name,
				 field->words[value] ? json_string(field->words[value]) :
						       json_sprintf("unknown number %u", value));
		for (; !field->is_number && value; value &= value - 1)
			add_word(object, field->name,
				 json_string(field->words[__builtin_ctz(value)]));
	}
	if (word >> USED_BITS)
		add_word(object, "unknown",
			 json_sprintf("%#" PRIx64, word >> USED_BITS << USED_BITS));
	return object;
}
