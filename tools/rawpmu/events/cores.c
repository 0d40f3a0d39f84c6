// SPDX-License-Identifier: GPL-2.0
/* Prints this machine's counters and architectural events. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "arm/pmuv3.h"
#include "array-size.h"
#include "common/escape.h"
#include "common/message.h"
#include "events/cores.h"
#include "events/encoding.h"
#include "events/event-options.h"
#include "rawpmu-count.h"
#include "rawpmu-events.h"

#define NR_COMMON_EVENTS	128

static uint64_t common_event_at(unsigned int bit)
{
	return bit < 64 ? bit : ARM_EXTENDED_EVENTS + bit - 64;
}

static bool is_from_table(const struct rawpmu_event_info *info)
{
	static const char *const others[] = { "generic", "cache", "preset", "free-running", "software", "tool" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcmp(info->source, others[i]))
			return false;
	return true;
}

static int take_name(const struct rawpmu_event_info *info, void *names)
{
	uint64_t config = info->encoding.config;
	uint64_t bit = config < ARM_EXTENDED_EVENTS ? config : config - ARM_EXTENDED_EVENTS + 64;
	char (*name)[RAWPMU_EVENT_NAME_SIZE] = names;

	if (bit < NR_COMMON_EVENTS && common_event_at(bit) == config && !*name[bit] && is_from_table(info))
		snprintf(name[bit], sizeof(name[bit]), "%s", info->name);
	return 0;
}

/* Those that an Arm core's ID registers list. */
static void print_common_events(const struct rawpmu_core_info *core, bool json)
{
	static char names[NR_COMMON_EVENTS][RAWPMU_EVENT_NAME_SIZE];

	if (core->vendor != RAWPMU_VENDOR_ARM)
		return;
	rawpmu_catalog_walk(event_catalog(), take_name, names);
	for (unsigned int bit = 0; bit < NR_COMMON_EVENTS; bit++) {
		uint64_t config = common_event_at(bit);

		if (!(core->common_events[bit / 64] >> bit % 64 & 1))
			continue;
		if (!*names[bit])
			snprintf(names[bit], sizeof(names[bit]), "r%" PRIx64, config);
		if (json)
			print_json_line(stdout, json_pack("{s:s, s:s, s:o, s:o}", "type", "common",
							  "pmu", rawpmu_core_type_name(core->core_type),
							  "event", json_text(names[bit]),
							  "config", json_hex(config)));
		else
			printf("  %-40s %-14" PRIx64 " common, present\n", names[bit], config);
	}
}

static void print_core_json(const struct rawpmu_core_info *core, void *unused)
{
	static const char *const vendors[] = {
		[RAWPMU_VENDOR_INTEL] = "intel", [RAWPMU_VENDOR_AMD] = "amd",
		[RAWPMU_VENDOR_ARM] = "arm", [RAWPMU_VENDOR_IBM] = "ibm",
	};
	const char *pmu = rawpmu_core_type_name(core->core_type);

	print_json_line(stdout, json_pack("{s:s, s:s, s:s, s:i, s:o, s:i, s:o, s:i, s:[oo], s:o}",
					  "type", "counters",
					  "pmu", pmu,
					  "vendor", core->vendor < ARRAY_SIZE(vendors) ? vendors[core->vendor] : "unknown",
					  "version", core->version,
					  "general", json_bit_numbers(core->general),
					  "general_width", core->general_width,
					  "fixed", json_bit_numbers(core->fixed),
					  "fixed_width", core->fixed_width,
					  "offcore_bits", json_hex(core->offcore_bits[0]),
					  json_hex(core->offcore_bits[1]),
					  "frontend_bits", json_hex(core->frontend_bits)));
	for (unsigned int i = 0; i < core->nr_events; i++) {
		const struct rawpmu_arch_event *event = &core->events[i];

		print_json_line(stdout, json_pack("{s:s, s:s, s:o, s:o, s:o, s:i, s:b}",
						  "type", "architectural",
						  "pmu", pmu, "event", json_text(event->name),
						  "config", json_hex(event->config),
						  "fixed", json_bit_numbers(event->fixed),
						  "bit", event->bit, "present", event->present));
	}
	print_common_events(core, true);
}

static void print_counters(const char *kind, uint32_t mask, unsigned int width)
{
	bool has_holes = mask & (mask + 1);
	const char *before = " (";

	printf(", %d %s", __builtin_popcount(mask), kind);
	for (uint32_t left = mask; has_holes && left; left &= left - 1, before = ",")
		printf("%s%d", before, __builtin_ctz(left));
	printf("%s of %u bits", has_holes ? ")" : "", width);
}

static void print_core_text(const struct rawpmu_core_info *core, void *unused)
{
	static const char *const amd_versions[] = { "legacy", "PerfCtrCore", "PerfMonV2" };

	printf("counters  %s: ", rawpmu_core_type_name(core->core_type));
	if (core->vendor == RAWPMU_VENDOR_AMD && core->version < ARRAY_SIZE(amd_versions))
		printf("AMD %s", amd_versions[core->version]);
	else if (core->vendor == RAWPMU_VENDOR_ARM)
		printf("PMUv3, PMUVer %u", core->version);
	else if (core->vendor == RAWPMU_VENDOR_IBM)
		printf("Power ISA %u.%u", core->version / 10, core->version % 10);
	else
		printf("perfmon v%u", core->version);
	print_counters("general", core->general, core->general_width);
	if (core->fixed)
		print_counters("fixed", core->fixed, core->fixed_width);
	if (core->offcore_bits[0])
		printf(", offcore %#llx", core->offcore_bits[0]);
	if (core->frontend_bits)
		printf(", front end %#llx", core->frontend_bits);
	putchar('\n');

	for (unsigned int i = 0; i < core->nr_events; i++) {
		const struct rawpmu_arch_event *event = &core->events[i];

		printf("  %-40s %-14x architectural, %s", event->name, event->config,
		       event->present ? "present" : "absent");
		if (event->fixed)
			printf(", on fixed counter %d", __builtin_ctz(event->fixed));
		putchar('\n');
	}
	print_common_events(core, false);
	putchar('\n');
}

int print_cores(bool json)
{
	return rawpmu_list_cores(json ? print_core_json : print_core_text, NULL);
}
