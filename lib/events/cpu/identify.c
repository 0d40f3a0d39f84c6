// SPDX-License-Identifier: LGPL-2.1-or-later
/* Identifies a CPU from the id or model name that the user gave. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "core/failure.h"
#include "events/cpu/core-type.h"
#include "events/cpu/host.h"
#include "events/cpu/identify.h"
#include "events/cpu/models.h"
#include "events/text/text.h"
#include "number.h"

#define MAX_STEPPING	0xf

static bool next_number(char **rest, enum number_base base, unsigned int limit,
			unsigned int *number)
{
	uint64_t value;

	if (!*rest || number_parse(strsep(rest, "-"), base, &value, NULL) || value > limit)
		return false;
	*number = value;
	return true;
}

static bool parse_x86(struct cpu *cpu, char *rest)
{
	const char *vendor = strsep(&rest, "-");
	unsigned int stepping;

	if (!next_number(&rest, NUMBER_DECIMAL, 0x10e, &cpu->family) ||
	    !next_number(&rest, NUMBER_HEX, 0xff, &cpu->model))
		return false;
	if (rest) {
		if (!next_number(&rest, NUMBER_HEX, MAX_STEPPING, &stepping) || rest)
			return false;
		cpu->stepping = stepping;
	}
	cpu_name_x86(cpu, vendor);
	return cpu->vendor != VENDOR_OTHER;
}

/* An arm64 MIDR or a Power PVR. Only a MIDR has a nonzero top byte: its implementer. */
static bool parse_register(struct cpu *cpu, char *text)
{
	uint64_t value;

	if (strncmp(text, "0x", 2) != 0)
		return false;
	/* An x stands for any digit. */
	for (char *any = text + 2; (any = strchr(any, 'x'));)
		*any = '0';
	if (number_parse(text, NUMBER_HEX, &value, NULL) || value >> 32 || !(value >> 16))
		return false;
	(value >> 24 ? cpu_name_arm64 : cpu_name_power)(cpu, value);
	return true;
}

static bool parse_model_name(struct cpu *cpu, const char *name)
{
	const struct model *model = model_named(name);

	if (!model || !model->family)
		return false;
	cpu->family = model->family;
	cpu->model = model->numbers[0] ?: model->ranges[0].first;
	cpu->stepping = model->first_stepping;
	cpu_name_x86(cpu, model->vendor == VENDOR_INTEL ? "GenuineIntel" : "AuthenticAMD");
	return true;
}

static bool parse_id(struct cpu *cpu, const char *id)
{
	char copy[CPU_ID_SIZE], *text;

	if (snprintf(copy, sizeof(copy), "%s", id) >= CPU_ID_SIZE)
		return false;
	text = text_trim(copy);
	text_lower(text);
	return parse_model_name(cpu, text) || parse_register(cpu, text) || parse_x86(cpu, text);
}

/* Two models may share a number, and differ only in their steppings. */
static int check_stepping(const struct cpu *cpu)
{
	const struct model *earlier, *later;
	struct cpu latest = *cpu;

	if (cpu->stepping >= 0)
		return 0;
	latest.stepping = MAX_STEPPING;
	earlier = model_of(cpu);
	later = model_of(&latest);
	if (!earlier || earlier == later)
		return 0;
	return rawpmu_fail(EINVAL, "%s needs a stepping: -0 to -%X are %s, and -%X and up %s",
			   cpu->id, later->first_stepping - 1, earlier->name, later->first_stepping,
			   later->name);
}

/* This machine, as if it had been booted with only one type of core. */
static int identify_cores(struct cpu *cpu, const char *name, unsigned int core_type)
{
	if (cpu_identify_host(cpu))
		return -1;
	if (!cpu->is_hybrid)
		return rawpmu_fail(EINVAL, "%s is no hybrid, so it has no %s", cpu->id, name);
	cpu->is_hybrid = false;
	cpu->core_type = core_type;
	return 0;
}

int cpu_identify(struct cpu *cpu, const char *id)
{
	unsigned int core_type = id ? core_type_named(id, strlen(id)) : 0;

	*cpu = (struct cpu){ .stepping = -1 };
	if (!id)
		return cpu_identify_host(cpu);
	if (core_type)
		return identify_cores(cpu, id, core_type);
	if (!parse_id(cpu, id))
		return rawpmu_fail(EINVAL,
				   "'%.64s' is not a CPU id: give VENDOR-FAMILY-MODEL[-STEPPING] with a decimal family, as in GenuineIntel-6-5E-3, a name such as skylake, or an arm64 MIDR or Power PVR after 0x",
				   id);
	return check_stepping(cpu);
}
