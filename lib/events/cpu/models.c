// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The list of CPU models that we know. Intel's come from intel/models.h, which the
 * module shares. The generic events have the codes that Linux's drivers use.
 */
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "events/cpu/intel.h"
#include "events/cpu/models.h"

static const __u16 no_offcore[2];

#define AMD_UARCH(name, cache_family, references, misses, ...)		\
	static const struct uarch name = {				\
		.generic = {						\
			[GENERIC_CYCLES] = 0x76,			\
			[GENERIC_INSTRUCTIONS] = 0xc0,			\
			[GENERIC_CACHE_REFERENCES] = (references),	\
			[GENERIC_CACHE_MISSES] = (misses),		\
			[GENERIC_BRANCHES] = 0xc2,			\
			[GENERIC_BRANCH_MISSES] = 0xc3,			\
			[GENERIC_TAKEN_BRANCHES] = 0xc4,		\
			__VA_ARGS__					\
		},							\
		.cache = CACHE_##cache_family,				\
		.offcore = no_offcore,					\
	}

AMD_UARCH(amd, NONE, 0, 0);
AMD_UARCH(k7, K7, 0x77d, 0x77e, STALLS(0xd0, 0xd1));
AMD_UARCH(zen1, ZEN, 0xff60, 0x964, STALLS(0x287, 0x187));
AMD_UARCH(zen2, ZEN, 0xff60, 0x964, STALLS(0xa9, 0));
AMD_UARCH(zen4, ZEN, 0xff60, 0x964, STALLS(0xa9, 0), [GENERIC_REF_CYCLES] = 0x100000120);

static const struct uarch armv8 = {
	.generic = {
		[GENERIC_CYCLES] = 0x11,
		[GENERIC_INSTRUCTIONS] = 0x08,
		[GENERIC_BUS_CYCLES] = 0x1d,
		[GENERIC_CACHE_REFERENCES] = 0x04,
		[GENERIC_CACHE_MISSES] = 0x03,
		[GENERIC_BRANCHES] = 0x21,
		[GENERIC_BRANCH_MISSES] = 0x10,
		STALLS(0x23, 0x24),
	},
	.cache = CACHE_ARMV8,
	.offcore = no_offcore,
};

static const struct uarch power8 = {
	.generic = { [GENERIC_CYCLES] = 0x1e, [GENERIC_INSTRUCTIONS] = 0x2 },
	.offcore = no_offcore,
};

static const struct uarch power10 = {
	.generic = {
		[GENERIC_CYCLES] = 0x600f4,
		[GENERIC_INSTRUCTIONS] = 0x500fa,
		[GENERIC_CACHE_REFERENCES] = 0x100fc,
		[GENERIC_CACHE_MISSES] = 0x400f0,
		[GENERIC_BRANCHES] = 0x2f04a,
		[GENERIC_BRANCH_MISSES] = 0x3e098,
	},
	.cache = CACHE_POWER10,
	.offcore = no_offcore,
};

static const struct uarch unknown = { .offcore = no_offcore };

#define MODEL(model, pmu_name, design, vendor_id, ...) {				\
	.name = (model), .table = (model), .pmu = (pmu_name), .uarch = &(design),	\
	.vendor = (vendor_id), __VA_ARGS__						\
}
#define AMD(name, pmu, uarch, number, ...) \
	MODEL(name, pmu, uarch, VENDOR_AMD, .family = (number), .ranges = { __VA_ARGS__ })
#define ARM(name, pmu, midr)	MODEL(name, pmu, armv8, VENDOR_ARM, .numbers = { midr })
#define POWER(name, uarch, ...)	MODEL(name, name, uarch, VENDOR_IBM, .numbers = { __VA_ARGS__ })

#define OTHER_CORE(id)	((id) ? &intel_uarchs[id] : NULL)
#define INTEL_MODEL(name, family, core, atom, low_power, list, table, pmu, first_stepping) {	\
	name, table, pmu, &intel_uarchs[INTEL_CORE_##core], OTHER_CORE(INTEL_CORE_##atom),	\
	OTHER_CORE(INTEL_CORE_##low_power), VENDOR_INTEL, family, first_stepping,		\
	.numbers = { INTEL_LIST list }								\
},

/* The first match counts. */
static const struct model models[] = {
#include "intel/models.h"

	AMD("barcelona", "amd64_fam10h_barcelona", k7, 0x10, { 0x02, 0x02 }),
	AMD("shanghai", "amd64_fam10h_shanghai", k7, 0x10, { 0x04, 0x06 }),
	AMD("istanbul", "amd64_fam10h_istanbul", k7, 0x10, { 0x08, 0x0a }),
	AMD("turion", "amd64_fam11h_turion", k7, 0x11, { 0x00, 0xff }),
	AMD("llano", "amd64_fam12h_llano", k7, 0x12, { 0x00, 0xff }),
	AMD("bobcat", "amd64_fam14h_bobcat", k7, 0x14, { 0x00, 0xff }),
	AMD("interlagos", "amd64_fam15h_interlagos", k7, 0x15, { 0x00, 0xff }),
	AMD("jaguar", "amd64_fam16h", k7, 0x16, { 0x00, 0xff }),
	AMD("amdzen1", "amd64_fam17h_zen1", zen1, 0x17, { 0x00, 0x2f }, { 0x50, 0x5f }),
	AMD("amdzen2", "amd64_fam17h_zen2", zen2, 0x17, { 0x30, 0x4f }, { 0x60, 0x7f },
	    { 0x90, 0x91 }, { 0xa0, 0xaf }),
	AMD("amdzen3", "amd64_fam19h_zen3", zen2, 0x19, { 0x00, 0x0f }, { 0x20, 0x5f }),
	AMD("amdzen4", "amd64_fam19h_zen4", zen4, 0x19, { 0x10, 0x1f }, { 0x60, 0xaf }),
	AMD("amdzen5", "amd64_fam1ah_zen5", zen4, 0x1a, { 0x00, 0x2f }, { 0x40, 0x4f },
	    { 0x60, 0x7f }, { 0xd0, 0xd7 }),
	AMD("amdzen6", NULL, zen4, 0x1a, { 0x50, 0x5f }, { 0x80, 0xaf }, { 0xc0, 0xcf }),

	/* These are here only for their presets and generic names. */
	ARM("cortex-a53", "arm_ac53", 0x410fd030),
	ARM("cortex-a57", "arm_ac57", 0x410fd070),
	ARM("cortex-a72", "arm_ac72", 0x410fd080),
	ARM("cortex-a76", "arm_ac76", 0x410fd0b0),
	ARM("neoverse-n1", "arm_n1", 0x410fd0c0),
	ARM("neoverse-n2", "arm_n2", 0x410fd490),
	ARM("neoverse-v1", "arm_v1", 0x410fd400),
	ARM("neoverse-v2", "arm_v2", 0x410fd4f0),
	ARM("thunderx2", "arm_thunderx2", 0x430f0af0),
	ARM("a64fx", "arm_a64fx", 0x460f0010),
	POWER("power8", power8, 0x4b, 0x4c, 0x4d, 0x66),
	POWER("power9", power8, 0x4e),
	POWER("power10", power10, 0x80, 0x82),
};

static bool has_number(const struct model *model, unsigned int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(model->numbers) && model->numbers[i]; i++)
		if (number == model->numbers[i])
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(model->ranges) && model->ranges[i].last; i++)
		if (number >= model->ranges[i].first && number <= model->ranges[i].last)
			return true;
	return false;
}

const struct model *model_of(const struct cpu *cpu)
{
	if (cpu->is_compatible)
		return NULL;
	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++)
		if (model->vendor == cpu->vendor && model->family == cpu->family &&
		    has_number(model, cpu->model) &&
		    (!model->first_stepping || cpu->stepping >= model->first_stepping))
			return model;
	return NULL;
}

const struct model *model_named(const char *name)
{
	for (const struct model *model = models; model < models + ARRAY_SIZE(models); model++)
		if (!strcmp(model->name, name) ||
		    (!strncmp(model->name, "amd", 3) && !strcmp(model->name + 3, name)))
			return model;
	return NULL;
}

const struct model *model_of_zen(unsigned int generation)
{
	char name[16];

	snprintf(name, sizeof(name), "zen%u", generation);
	return model_named(name);
}

const struct uarch *architectural_uarch(const struct cpu *cpu)
{
	switch (cpu->vendor) {
	case VENDOR_INTEL:
		/* On a hybrid, native_id describes only the core that we happened to run on. */
		return intel_uarch_of(cpu->is_hybrid ? 0 : cpu->native_id);
	case VENDOR_AMD:
		return cpu->family < 0x17 ? &k7 : &amd;
	case VENDOR_ARM:
		return &armv8;
	default:
		return &unknown;
	}
}
