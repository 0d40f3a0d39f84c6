// SPDX-License-Identifier: GPL-2.0
/* Prints selftest's report. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "array-size.h"
#include "common/escape.h"
#include "events/cores.h"
#include "family.h"
#include "selftest/report.h"

#define DETAIL_COLUMN	32
#define LINE_WIDTH	100

static const char *const status_names[NR_CHECK_STATUSES] = {
	[PASSED] = "ok",
	[FAILED] = "FAILED",
	[NOT_VERIFIED] = "not verified",
	[NOT_APPLICABLE] = "n/a",
	[NOT_RUN] = "NOT RUN",
};

static unsigned int totals[NR_CHECK_STATUSES];

/* The value in the first line that starts with key, or with an empty key the first line. */
static void print_from_file(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	const char *value = NULL;
	char *line = NULL;
	size_t room = 0;

	while (file && !value && getline(&line, &room, file) > 0) {
		line[strcspn(line, "\n")] = '\0';
		if (!strncmp(line, key, strlen(key)))
			value = line + strlen(key) + strspn(line + strlen(key), "\t :");
	}
	print_text(stdout, value ?: "unknown");
	free(line);
	if (file)
		fclose(file);
}

static void print_recorder(const struct rawpmu_caps *caps)
{
	static const char *const names[] = {
		[RAWPMU_RECORDER_NONE] = "none",
		[RAWPMU_RECORDER_INTEL_LEGACY] = "Intel legacy LBR",
		[RAWPMU_RECORDER_INTEL_ARCH] = "Architectural LBR",
		[RAWPMU_RECORDER_AMD_V2] = "AMD LbrExtV2",
		[RAWPMU_RECORDER_POWER_BHRB] = "Power BHRB",
	};

	printf("recorder  %s", caps->recorder < ARRAY_SIZE(names) ? names[caps->recorder] : "other");
	if (caps->recorder != RAWPMU_RECORDER_NONE)
		printf(", %u deep, filters %#x, timing %#x", caps->depth, caps->filters,
		       caps->timing);
	putchar('\n');
}

void report_machine(const struct check_env *env)
{
	struct utsname system = {};

	printf("selftest  rawpmu %s, module ", RAWPMU_VERSION);
	print_from_file("/sys/module/rawpmu/version", "");
	printf(", %s event tables", rawpmu_catalog_has_tables(env->catalog) ? "with" : "no");

	uname(&system);
	printf("\nkernel    ");
	print_text(stdout, system.release);
	putchar(' ');
	print_text(stdout, system.version);

	printf("\ncpu       ");
	print_text(stdout, rawpmu_catalog_cpu(env->catalog));
	if (!IS_ARM64) {
		printf(", ");
		print_from_file("/proc/cpuinfo", IS_X86 ? "model name" : "cpu");
	}
	if (IS_X86) {
		printf("\nmicrocode ");
		print_from_file("/proc/cpuinfo", "microcode");
	}
	printf("\nsmt       ");
	print_from_file("/sys/devices/system/cpu/smt/control", "");
	printf("\nvirtual   ");
	print_text(stdout, hypervisor_signature() ?: IS_ARM64 ? "unknown" : "no");
	puts(env->emulated ? ": an emulator, so this says nothing about silicon" : "");

	print_recorder(env->caps);
	/* Each kind of core ends with an empty line. */
	print_cores(false);
}

void report_core_type(const struct check_env *env)
{
	const struct cpuid_leaf *leaf = &env->perfmon;

	printf("%s, on CPU %d", rawpmu_core_type_name(env->core->type), env->core->first_cpu);
	if (IS_X86)
		printf(": perfmon leaf %#x %#x %#x %#x, capabilities %#" PRIx64,
		       leaf->eax, leaf->ebx, leaf->ecx, leaf->edx, env->capabilities);
	putchar('\n');
}

void report_outcome(const struct check *check, const struct outcome *outcome)
{
	char *detail = escape_text(outcome->detail), *rest = detail;
	int column = printf("  %-15s  %s", check->name, status_names[outcome->status]);

	totals[outcome->status]++;
	/* Lines break between the detail's items. */
	while (rest && *rest) {
		const char *item = strsep(&rest, ";");

		item += *item == ' ';
		if (column > DETAIL_COLUMN && column + strlen(item) + 2 > LINE_WIDTH) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%s%s", column < DETAIL_COLUMN ? DETAIL_COLUMN + 1 - column : 1,
				 "", item, rest ? ";" : "");
	}
	putchar('\n');
	free(detail);
}

bool report_result(double seconds)
{
	const char *result = totals[FAILED] ? "FAILED" : totals[NOT_RUN] ? "INCOMPLETE" : "passed";

	printf("result    %s: %u ok, %u failed, %u not verified, %u n/a, %u not run, in %.1f s\n",
	       result, totals[PASSED], totals[FAILED], totals[NOT_VERIFIED], totals[NOT_APPLICABLE],
	       totals[NOT_RUN], seconds);
	return !totals[FAILED] && !totals[NOT_RUN];
}
