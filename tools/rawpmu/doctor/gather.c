// SPDX-License-Identifier: GPL-2.0
/* Collects the facts about this machine. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array-size.h"
#include "capabilities.h"
#include "common/escape.h"
#include "common/left-enabled.h"
#include "common/message.h"
#include "common/x86-cpuid.h"
#include "doctor/facts.h"
#include "doctor/intel-pt.h"
#include "platform.h"
#include "rawpmu-count.h"
#include "rawpmu-msr.h"
#include "rawpmu-syscalls.h"

#define SECURE_BOOT	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define MAX_PERF_USERS	4

#define CORE_FILES(pmu) \
	PERF_PMUS pmu "/type", PERF_PMUS pmu "/caps/branches", PERF_PMUS pmu "/caps/max_precise", \
	PERF_PMUS pmu "/events/mem-loads", PERF_PMUS pmu "/format/offcore_rsp"

static const char *const files[] = {
	FILE_RELEASE, FILE_PARANOID, FILE_WATCHDOG, FILE_NO_MODULES, FILE_LOCKDOWN, FILE_SIGNED,
	FILE_HYPERVISOR, CORE_FILES("cpu"), CORE_FILES("cpu_core"), (PERF_PMUS "ibs_op/type"),
	(FILE_SPE),
};

static const uint32_t leaves[] = { 0, 1, 7, 0xa, 0x40000000, 0x40000100, 0x80000001, 0x80000022 };

static json_t *gather_cpuid(void)
{
	json_t *values = allocated(json_object());

	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++) {
		struct cpuid_leaf leaf = read_cpuid(leaves[i]);
		char key[sizeof("0x12345678")];

		if (!has_cpuid_leaf(leaves[i]))
			continue;
		snprintf(key, sizeof(key), "0x%x", leaves[i]);
		json_object_set_new(values, key,
				    json_pack("[oooo]", json_hex(leaf.eax), json_hex(leaf.ebx),
					      json_hex(leaf.ecx), json_hex(leaf.edx)));
	}
	return values;
}

static bool read_line(const char *path, char *line, int size)
{
	FILE *file = fopen(path, "re");
	bool done = file && fgets(line, size, file);

	if (file)
		fclose(file);
	if (done)
		line[strcspn(line, "\n")] = '\0';
	return done;
}

static json_t *gather_files(void)
{
	json_t *texts = allocated(json_object());
	char line[256];

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (read_line(files[i], line, sizeof(line)))
			json_object_set_new(texts, files[i], json_text(line));
	}
	return texts;
}

/* Four bytes of attributes come before the value. */
static bool secure_boot_is_on(void)
{
	char variable[6] = {};

	return read_line(SECURE_BOOT, variable, sizeof(variable)) && variable[4] == 1;
}

static bool kernel_has(const json_t *facts, const char *pattern)
{
	char path[PATH_MAX];
	glob_t found;
	bool has;

	snprintf(path, sizeof(path), "/lib/modules/%s/%s", fact_file(facts, FILE_RELEASE) ?: "",
		 pattern);
	has = !glob(path, GLOB_BRACE, NULL, &found);
	globfree(&found);
	return has;
}

/* Names processes with perf events open, among those we may inspect. Software events count too. */
static json_t *gather_perf_users(void)
{
	char names[MAX_PERF_USERS * 48] = "", path[64], text[32];
	int count = 0, last = 0;
	glob_t fds;

	glob("/proc/[0-9]*/fd/*", 0, NULL, &fds);
	for (size_t i = 0; i < fds.gl_pathc && count < MAX_PERF_USERS; i++) {
		int pid = (int)strtol(fds.gl_pathv[i] + strlen("/proc/"), NULL, 10);

		memset(text, 0, sizeof(text));
		if (pid == last || readlink(fds.gl_pathv[i], text, sizeof(text) - 1) < 0 ||
		    strcmp(text, "anon_inode:[perf_event]"))
			continue;
		last = pid;
		snprintf(path, sizeof(path), "/proc/%d/comm", pid);
		if (read_line(path, text, sizeof(text)))
			snprintf(names + strlen(names), sizeof(names) - strlen(names),
				 "%sprocess %d (%s)", count++ ? ", " : "", pid, text);
	}
	globfree(&fds);
	return count ? json_text(names) : json_null();
}

static void note_core(const struct rawpmu_core_info *core, void *facts)
{
	long counters = __builtin_popcount(core->general);

	if (counters > fact_number(facts, "module_counters"))
		json_object_set_new(facts, "module_counters", json_integer(counters));
	if (core->offcore_bits[0])
		json_object_set_new(facts, "module_offcore", json_true());
}

static void try_device(json_t *facts)
{
	struct rawpmu *pmu = rawpmu_open();
	struct rawpmu_count_reset found;

	if (!pmu) {
		json_object_set_new(facts, "device_errno", json_integer(errno));
		return;
	}
	gather_pt(facts, pmu);
	/* Only under the claim can the module tell whose the enabled counters are. */
	if (rawpmu_count_reset(pmu, RAWPMU_COUNT_TRY, &found)) {
		if (errno == EBUSY)
			json_object_set_new(facts, "claim_refused", json_text(rawpmu_error()));
	} else if (found.counters) {
		char *which = describe_left_enabled(&found);

		json_object_set_new(facts, "stray_counters", json_text(which));
		free(which);
	}
	rawpmu_close(pmu);
}

static void ask_module(json_t *facts)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();

	json_object_set_new(facts, "module_loaded", json_boolean(caps));
	if (!caps)
		return;
	json_object_set_new(facts, "module_recorder_depth", json_integer(caps->depth));
	if (!caps->depth)
		json_object_set_new(facts, "module_no_recorder", json_text(caps->no_recorder_reason));
	json_object_set_new(facts, "pmu_claimed", json_boolean(caps->claim));
	free(caps);

	if (rawpmu_list_cores(note_core, facts))
		die("%s", rawpmu_error());
	try_device(facts);
}

static void gather_family(json_t *facts)
{
	if (IS_X86)
		return;
	json_object_set_new(facts, "machine", json_string(rawpmu_abi_name(RAWPMU_ABI_NATIVE)));
	json_object_set_new(facts, "isa_3_1", json_boolean(has_power_isa_3_1()));
	json_object_set_new(facts, "partition", json_boolean(is_partition()));
	json_object_set_new(facts, "pmuv3_driver", json_boolean(has_pmuv3_driver()));
}

json_t *gather_facts(void)
{
	json_t *facts = allocated(json_pack("{so so sb so so}", "cpuid", gather_cpuid(),
					    "files", gather_files(),
					    "secure_boot", secure_boot_is_on(),
					    "capabilities", json_hex(own_capabilities()),
					    "perf_users", gather_perf_users()));

	json_object_set_new(facts, "kernel_headers",
			    json_boolean(kernel_has(facts, "build/Makefile")));
	json_object_set_new(facts, "module_installed",
			    json_boolean(kernel_has(facts, "{extra,updates}/{,*/}rawpmu.ko*")));
	gather_family(facts);
	ask_module(facts);
	return facts;
}
