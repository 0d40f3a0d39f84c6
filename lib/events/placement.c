// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which counters and which extra register an encoding can use. */
#include "catalog.h"
#include "selector.h"

#define EVENT_CODE(config)	((config) & 0xff)
#define UMASK(config)		((config) >> 8 & 0xff)
#define EVENT_AND_UMASK(config)	((config) & 0xffff)
#define ANY_THREAD		(1ULL << 21)
#define NR_FIXED		16

/* Instructions and cycles have a fixed counter, and count the same on a general one. */
#define ON_EVERY_CORE		0x3

/* perf writes fixed counter N as event 0 with unit mask N + 1. */
static bool is_fixed_only(uint64_t config)
{
	uint64_t code = EVENT_AND_UMASK(config);

	return code && !EVENT_CODE(code) && code >> 8 <= NR_FIXED;
}

/* A fixed counter can count for both threads, but has no threshold, edge or inversion. */
static uint32_t fixed_counters(const struct uarch *uarch, uint64_t config)
{
	config &= ~ANY_THREAD;
	if (config != EVENT_AND_UMASK(config))
		return 0;
	if (is_fixed_only(config))
		return 1U << (UMASK(config) - 1);
	return intel_fixed_for_code(uarch->intel ? uarch->intel->fixed_on_general : ON_EVERY_CORE,
				    config);
}

static bool is_generic(const struct uarch *uarch, uint64_t config)
{
	for (int i = 0; i < GENERIC_REF_CYCLES; i++)
		if (config && config == uarch->generic[i])
			return true;
	return false;
}

static uint32_t general_counters(const struct rawpmu_catalog *catalog, const struct core *core,
				 uint64_t config)
{
	const struct intel_core *intel = core->uarch->intel;
	uint32_t listed;

	if (catalog->cpu.vendor != VENDOR_INTEL || is_generic(core->uarch, config))
		return RAWPMU_EVENT_ANY_COUNTER;
	listed = tables_counters(catalog, core, config);
	if (listed)
		return listed;
	/* Where we know nothing, the module may, and it errs on the safe side. */
	return rawpmu_constrain(intel ? intel->constraints : NULL, EVENT_CODE(config), UMASK(config));
}

/* On an unlisted core, the code shows its family. Only 0x1b7 is in two of them. */
static const uint16_t *offcore_pair(const struct rawpmu_catalog *catalog, const struct core *core,
				    const struct rawpmu_encoding *encoding)
{
	static const uint16_t pairs[][2] = { { 0x1b7, 0x1bb }, { 0x12a, 0x12b }, { 0x1b7, 0x2b7 } };
	uint16_t code = EVENT_AND_UMASK(encoding->config);

	if (core->uarch->intel || catalog->cpu.vendor != VENDOR_INTEL || !encoding->config1)
		return core->uarch->offcore;
	if (code == 0x12a || code == 0x12b)
		return pairs[1];
	return code == 0x2b7 || core->unit == RAWPMU_EVENT_CPU_ATOM ? pairs[2] : pairs[0];
}

void place_selector(const struct rawpmu_catalog *catalog, const struct core *core,
		    struct rawpmu_encoding *encoding)
{
	const uint16_t *pair = offcore_pair(catalog, core, encoding);
	uint64_t code = EVENT_AND_UMASK(encoding->config), config;

	if (catalog->cpu.arch == ARCH_X86)
		encoding->config &= ~SELECTOR_CONTROL;
	config = encoding->config;
	encoding->offcore = 0;
	encoding->second_config = 0;
	if (code && (code == pair[0] || code == pair[1])) {
		encoding->extra = RAWPMU_EVENT_OFFCORE;
		encoding->offcore = (code == pair[0]) | !!pair[1] << 1;
		encoding->second_config = pair[1];
		config += pair[0] - code;
	}
	encoding->general = general_counters(catalog, core, config);
}

enum rawpmu_event_extra place_other_extra(uint64_t config)
{
	if ((config & 0xff) == 0xc6 || (config & 0xffff) == 0x40ad || (config & 0xffff) == 0x4c2)
		return RAWPMU_EVENT_FRONTEND;
	if ((config & 0xffff) == 0x1cd || (config & 0xffff) == 0x100b || (config & 0xfeff) == 0x4d0)
		return RAWPMU_EVENT_LDLAT;
	return RAWPMU_EVENT_NO_EXTRA;
}

void place_finish(const struct rawpmu_catalog *catalog, const struct core *core,
		  struct rawpmu_encoding *encoding)
{
	uint64_t config = encoding->config;

	encoding->core_type = core->type;
	if (encoding->second_config)
		encoding->second_config = config - EVENT_AND_UMASK(config) +
					  EVENT_AND_UMASK(encoding->second_config);
	if (catalog->cpu.vendor != VENDOR_INTEL)
		return;
	encoding->fixed = fixed_counters(core->uarch, config);
	if (is_fixed_only(config))
		encoding->general = 0;
}
