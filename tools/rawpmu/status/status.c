// SPDX-License-Identifier: GPL-2.0
/* rawpmu status: what the machine has, and the open contexts. */
#include <inttypes.h>
#include <stdlib.h>

#include "array-size.h"
#include "common/command.h"
#include "common/escape.h"
#include "common/message.h"
#include "rawpmu-filter.h"
#include "rawpmu.h"
#include "status/status-claim.h"

enum { OPTION_JSON = OPTION_LONG_ONLY };

static const char *recorder_name(enum rawpmu_recorder recorder)
{
	static const char *const names[] = {
		[RAWPMU_RECORDER_NONE] = "none",
		[RAWPMU_RECORDER_INTEL_LEGACY] = "intel-legacy",
		[RAWPMU_RECORDER_INTEL_ARCH] = "intel-arch",
		[RAWPMU_RECORDER_AMD_V2] = "amd-v2",
		[RAWPMU_RECORDER_POWER_BHRB] = "power-bhrb",
	};

	return recorder < ARRAY_SIZE(names) ? names[recorder] : "unknown";
}

static const char *readout_name(enum rawpmu_readout readout)
{
	static const char *const names[] = {
		[RAWPMU_READOUT_MSR] = "msr",
		[RAWPMU_READOUT_XSAVES] = "xsaves",
		[RAWPMU_READOUT_XSAVES_FAILED] = "xsaves-failed",
	};

	return readout < ARRAY_SIZE(names) ? names[readout] : "unknown";
}

static json_t *supported_filters(const struct rawpmu_caps *caps)
{
	json_t *names = allocated(json_array());
	const char *name;
	uint32_t bits;

	for (unsigned int i = 0; (name = rawpmu_filter_name_at(i, &bits)); i++) {
		if (rawpmu_caps_have_filter(caps, bits))
			json_array_append_new(names, json_string(name));
	}
	return names;
}

static json_t *supported_timing(const struct rawpmu_caps *caps)
{
	json_t *names = allocated(json_array());

	if (caps->timing & RAWPMU_TIMING_CAP_MISPREDICT)
		json_array_append_new(names, json_string("mispredict"));
	if (caps->timing & RAWPMU_TIMING_CAP_CYCLES)
		json_array_append_new(names, json_string("cycles"));
	return names;
}

static json_t *filter_in_use(const struct rawpmu_context_info *info)
{
	json_t *names = allocated(json_array());
	uint32_t bits = info->filter;
	const char *name;

	while ((name = rawpmu_filter_take_name(&bits)))
		json_array_append_new(names, json_string(name));
	return names;
}

/* Takes over the array. */
static void print_names(json_t *names)
{
	for (size_t i = 0; i < json_array_size(names); i++)
		printf("%s%s", i ? "," : "", json_string_value(json_array_get(names, i)));
	if (!json_array_size(names))
		fputs("none", stdout);
	json_decref(names);
}

static void print_caps_text(const struct rawpmu_caps *caps)
{
	printf("recorder  %s", recorder_name(caps->recorder));
	if (caps->recorder == RAWPMU_RECORDER_NONE) {
		fputs(": ", stdout);
		print_text(stdout, caps->no_recorder_reason);
	} else {
		printf(", %u deep\nfilters   ", caps->depth);
		print_names(supported_filters(caps));
		fputs("\ntiming    ", stdout);
		print_names(supported_timing(caps));
		/* No other recorder has a choice. */
		if (caps->recorder == RAWPMU_RECORDER_INTEL_ARCH)
			printf("\nreadout   %s", readout_name(caps->readout));
	}
	putchar('\n');
	print_claim_text(caps->claim);
}

static void print_caps_json(const struct rawpmu_caps *caps)
{
	json_t *reason = NULL;

	if (caps->recorder == RAWPMU_RECORDER_NONE)
		reason = json_text(caps->no_recorder_reason);
	print_json_line(stdout, json_pack("{s:s, s:s, s:i, s:o, s:o, s:o*, s:b, s:b, s:s}",
					  "type", "caps",
					  "recorder", recorder_name(caps->recorder),
					  "depth", caps->depth, "filters", supported_filters(caps),
					  "timing", supported_timing(caps), "reason", reason,
					  "claimed", caps->claim & RAWPMU_CLAIM_STATE_HELD,
					  "watchdog_paused",
					  caps->claim & RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED,
					  "readout", readout_name(caps->readout)));
}

static void print_context_text(const struct rawpmu_context_info *info, void *arg)
{
	char *comm = escape_text(info->comm);
	size_t *count = arg;

	if (!(*count)++)
		printf("\n%7s %7s %5s %-15s %7s %5s %8s %10s %7s %s\n", "CONTEXT", "PID", "UID",
		       "COMMAND", "THREADS", "DEPTH", "RING", "RECORDS", "LOST", "FILTER");
	printf("%7" PRIu64 " %7u %5u %-15s %7u %5u %8u %10" PRIu64 " %7" PRIu64 " ",
	       info->id, info->pid, info->uid, comm, info->threads, info->depth,
	       info->ring_size, info->records, info->lost);
	print_names(filter_in_use(info));
	putchar('\n');
	free(comm);
}

static void print_context_json(const struct rawpmu_context_info *info, void *unused)
{
	print_json_line(stdout, json_pack("{s:s, s:I, s:i, s:I, s:o, s:i, s:o, s:i, s:i, s:I, s:I, s:b, s:b}",
					  "type", "context",
					  "id", (json_int_t)info->id, "pid", info->pid,
					  "uid", (json_int_t)info->uid,
					  "comm", json_text(info->comm),
					  "threads", info->threads, "filter", filter_in_use(info),
					  "depth", info->depth, "ring_size", info->ring_size,
					  "records", (json_int_t)info->records,
					  "lost", (json_int_t)info->lost,
					  "claims", info->claim, "kept", info->kept));
}

static int run_status(int argc, char **argv)
{
	struct rawpmu_caps *caps;
	size_t contexts = 0;
	bool json = false;

	while (next_option(&status_command, argc, argv) == OPTION_JSON)
		json = true;
	refuse_operands(argc, argv);

	caps = rawpmu_get_caps();
	if (!caps)
		die("%s", rawpmu_error());
	if (json)
		print_caps_json(caps);
	else
		print_caps_text(caps);

	if (rawpmu_list_contexts(json ? print_context_json : print_context_text, &contexts))
		die("%s", rawpmu_error());
	if (!json && !contexts)
		puts("contexts  none");
	print_saved_registers(caps->claim, json);
	free(caps);
	return 0;
}

const struct command status_command = {
	.name = "status",
	.synopsis = "[--json]",
	.summary = "Show the branch recorder, the claim, contexts and changed registers",
	.options = (const struct option_spec[]){
		JSON_OPTION(OPTION_JSON),
		{}
	},
	.notes = "Other users' contexts show only with CAP_SYS_ADMIN, and registers only\n"
		 "with CAP_SYS_RAWIO.",
	.run = run_status,
};
