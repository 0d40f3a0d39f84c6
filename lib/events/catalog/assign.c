// SPDX-License-Identifier: LGPL-2.1-or-later
/* Assigns an encoding the counters and the extra register that it may use. */
#include "events/catalog/assign.h"
#include "events/cpu/intel.h"
#include "events/cpu/selector.h"

/* Intel's architectural events, which precede GENERIC_REF_CYCLES, count on any counter. */
static bool is_architectural(const struct uarch *uarch, uint64_t config)
{
	for (int i = 0; i < GENERIC_REF_CYCLES; i++)
		if (config && config == uarch->generic[i])
			return true;
	return false;
}

/*
 * The general counters that the tables allow a selector, or 0. It goes by the events
 * with the same selector, or else the same code and unit mask, or else the same code.
 */
static uint32_t listed_counters(const struct rawpmu_catalog *catalog, const struct core *core,
				uint64_t config)
{
	uint32_t same_selector = 0, same_umask = 0, same_code = 0;
	const struct layer *layer;

	for_each_layer(layer, catalog) {
		const struct index_event *event = index_events(layer->index, layer->table);

		for (uint32_t i = 0; i < layer->table->count; i++, event++) {
			uint64_t difference = event->config ^ config;

			if (difference & 0xff ||
			    (event->core_type && core->table_type &&
			     event->core_type != core->table_type))
				continue;
			same_code |= event->general;
			if (!(difference & SELECTOR_INTEL_UMASK))
				same_umask |= event->general;
			if (!difference)
				same_selector |= event->general;
		}
	}
	return same_selector ?: same_umask ?: same_code;
}

static uint32_t general_counters(const struct rawpmu_catalog *catalog, const struct core *core,
				 uint64_t config)
{
	if (catalog->cpu.vendor != VENDOR_INTEL || is_architectural(core->uarch, config))
		return RAWPMU_EVENT_ANY_COUNTER;
	return listed_counters(catalog, core, config) ?:
	       intel_general_counters(core->uarch, config);
}

void assign_counters(const struct rawpmu_catalog *catalog, const struct core *core,
		     struct rawpmu_encoding *encoding)
{
	uint64_t code = encoding->config & SELECTOR_EVENT_AND_UMASK, config;
	const __u16 *pair = core->uarch->offcore;

	if (catalog->cpu.vendor == VENDOR_INTEL && !core->uarch->intel && encoding->config1)
		pair = intel_guess_offcore_codes(code, core->table_type == RAWPMU_EVENT_CPU_ATOM);
	if (catalog->cpu.arch == ARCH_X86)
		encoding->config &= ~RAWPMU_EVENT_X86_CONTROL_BITS;
	config = encoding->config;
	encoding->offcore = 0;
	encoding->second_config = 0;
	if (code && (code == pair[0] || code == pair[1])) {
		encoding->extra = RAWPMU_EVENT_OFFCORE;
		encoding->offcore = (code == pair[0]) | !!pair[1] << 1;
		encoding->second_config = pair[1];
		/* The tables list offcore events under the first code. */
		config += pair[0] - code;
	}
	encoding->general = general_counters(catalog, core, config);
}

void assign_finish(const struct rawpmu_catalog *catalog, const struct core *core,
		   struct rawpmu_encoding *encoding)
{
	uint64_t config = encoding->config;

	encoding->core_type = core->type;
	if (encoding->second_config)
		encoding->second_config = (config & ~SELECTOR_EVENT_AND_UMASK) |
					  (encoding->second_config & SELECTOR_EVENT_AND_UMASK);
	if (catalog->cpu.vendor != VENDOR_INTEL)
		return;
	encoding->fixed = intel_fixed_counters(core->uarch, config);
	if (intel_is_fixed_only(config))
		encoding->general = 0;
}
