// SPDX-License-Identifier: GPL-2.0
/* Prints this machine's counters and architectural events. */
#include <stdio.h>

#include "array-size.h"
#include "common/escape.h"
#include "common/message.h"
#include "events/cores.h"
#include "events/encoding.h"
#include "rawpmu-count.h"
#include "rawpmu-events.h"

static void print_core_json(const struct rawpmu_core_info *core, void *unused)
{
	const char *pmu = rawpmu_core_type_name(core->core_type);

	print_json_line(stdout, json_pack("{s:s, s:s, s:s, s:i, s:o, s:i, s:o, s:i, s:[oo], s:o}",
					  "type", "counters",
					  "pmu", pmu,
					  "vendor", core->vendor == RAWPMU_VENDOR_AMD ? "amd" : "intel",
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
	putchar('\n');
}

int print_cores(bool json)
{
	return rawpmu_list_cores(json ? print_core_json : print_core_text, NULL);
}
