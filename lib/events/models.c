// SPDX-License-Identifier: LGPL-2.1-or-later
/* The generic encodings are those that Linux's drivers choose. */
#include <stdio.h>
#include <string.h>

#include "models.h"
#include "text.h"

#define INTEL_EVENTS						\
	[GENERIC_CYCLES] = 0x3c,				\
	[GENERIC_INSTRUCTIONS] = 0xc0,				\
	[GENERIC_BUS_CYCLES] = 0x13c,				\
	[GENERIC_CACHE_REFERENCES] = 0x4f2e,			\
	[GENERIC_CACHE_MISSES] = 0x412e,			\
	[GENERIC_BRANCHES] = 0xc4,				\
	[GENERIC_BRANCH_MISSES] = 0xc5,				\
	[GENERIC_REF_CYCLES] = 0x300

#define STALLS(frontend, backend)				\
	[GENERIC_FRONTEND_STALLS] = (frontend),			\
	[GENERIC_BACKEND_STALLS] = (backend)

#define SLOTS							\
	[GENERIC_SLOTS] = 0x400

#define INTEL_UARCH(name, cache, layout, first, second, split, ...)		\
	static const struct uarch name = {					\
		{ INTEL_EVENTS, __VA_ARGS__ }, CACHE_##cache, OFFCORE_##layout,	\
		{ first, second }, split					\
	}

INTEL_UARCH(intel, NONE, UNKNOWN, 0, 0, false);
INTEL_UARCH(core2, CORE2, UNKNOWN, 0, 0, false);
INTEL_UARCH(nehalem, NEHALEM, NEHALEM, 0x1b7, 0, false, STALLS(0x180010e, 0x1803fb1));
INTEL_UARCH(westmere, WESTMERE, NEHALEM, 0x1b7, 0x1bb, false, STALLS(0x180010e, 0x1803fb1));
INTEL_UARCH(sandy_bridge, SANDY_BRIDGE, SANDY_BRIDGE, 0x1b7, 0x1bb, false,
	    STALLS(0x180010e, 0x18001b1));
INTEL_UARCH(ivy_bridge, IVY_BRIDGE, SANDY_BRIDGE, 0x1b7, 0x1bb, false, STALLS(0x180010e, 0));
INTEL_UARCH(haswell, HASWELL, HASWELL, 0x1b7, 0x1bb, false);
INTEL_UARCH(broadwell, BROADWELL, SKYLAKE, 0x1b7, 0x1bb, false);
INTEL_UARCH(skylake, SKYLAKE, SKYLAKE, 0x1b7, 0x1bb, false);
INTEL_UARCH(ice_lake, ICE_LAKE, LATER, 0x1b7, 0x1bb, true, SLOTS);
INTEL_UARCH(golden_cove, GOLDEN_COVE, LATER, 0x12a, 0x12b, true, SLOTS);
INTEL_UARCH(lion_cove, GOLDEN_COVE, LATER, 0x12a, 0x12b, false, SLOTS);
INTEL_UARCH(bonnell, BONNELL, UNKNOWN, 0, 0, false);
INTEL_UARCH(silvermont, SILVERMONT, LATER, 0x1b7, 0x2b7, false);
INTEL_UARCH(knights, KNIGHTS, LATER, 0x1b7, 0x2b7, false);
INTEL_UARCH(goldmont, GOLDMONT, LATER, 0x1b7, 0x2b7, false);
INTEL_UARCH(goldmont_plus, GOLDMONT_PLUS, LATER, 0x1b7, 0x2b7, false);
/* The later E-cores differ from Tremont only in what their tables say. */
INTEL_UARCH(tremont, TREMONT, LATER, 0x1b7, 0x2b7, false);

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
		[GENERIC_BRANCH_MISSES] = 0x10,
		STALLS(0x23, 0x24),
	},
};

static const struct uarch power8 = {
	.generic = { [GENERIC_CYCLES] = 0x1e, [GENERIC_INSTRUCTIONS] = 0x2 },
};

static const struct uarch power10 = {
	.generic = { [GENERIC_CYCLES] = 0x600f4, [GENERIC_INSTRUCTIONS] = 0x500fa },
};

static const struct uarch unknown;

#define MODEL(name, pmu, uarch, atom, vendor, family, ...) \
	{ name, pmu, &(uarch), atom, vendor, family, { __VA_ARGS__ }, 0 }
#define INTEL(name, pmu, uarch, ...)	MODEL(name, pmu, uarch, NULL, VENDOR_INTEL, 6, __VA_ARGS__)
#define HYBRID(name, uarch, ...) \
	MODEL(name, NULL, uarch, &tremont, VENDOR_INTEL, 6, __VA_ARGS__)
#define AMD(name, pmu, uarch, ...)	MODEL(name, pmu, uarch, NULL, VENDOR_AMD, __VA_ARGS__)
#define ARM(name, pmu, midr)		MODEL(name, pmu, armv8, NULL, VENDOR_ARM, 0, { midr })
#define POWER(name, uarch, ...)		MODEL(name, name, uarch, NULL, VENDOR_IBM, 0, __VA_ARGS__)

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* The first match counts. */
static const struct model models[] = {
	INTEL("core2", "core", core2, { 0x0f }, { 0x16, 0x17 }, { 0x1d }),
	INTEL("nehalemep", "nhm", nehalem, { 0x1a }, { 0x1e, 0x1f }),
	INTEL("nehalemex", "nhm_ex", nehalem, { 0x2e }),
	INTEL("westmereep-sp", "wsm", westmere, { 0x25 }),
	INTEL("westmereep-dp", "wsm_dp", westmere, { 0x2c }),
	INTEL("westmereex", "wsm_dp", westmere, { 0x2f }),
	INTEL("sandybridge", "snb", sandy_bridge, { 0x2a }),
	INTEL("jaketown", "snb_ep", sandy_bridge, { 0x2d }),
	INTEL("ivybridge", "ivb", ivy_bridge, { 0x3a }),
	INTEL("ivytown", "ivb_ep", ivy_bridge, { 0x3e }),
	INTEL("haswell", "hsw", haswell, { 0x3c }, { 0x45, 0x46 }),
	INTEL("haswellx", "hsw_ep", haswell, { 0x3f }),
	INTEL("broadwell", "bdw", broadwell, { 0x3d }, { 0x47 }),
	INTEL("broadwellde", "bdw", broadwell, { 0x56 }),
	INTEL("broadwellx", "bdw_ep", broadwell, { 0x4f }),
	INTEL("skylake", "skl", skylake, { 0x5e }, { 0x4e }, { 0x8e }, { 0x9e }, { 0xa5, 0xa6 }),
	{ "cascadelakex", "clx", &skylake, NULL, VENDOR_INTEL, 6, { { 0x55 } }, 5 },
	INTEL("skylakex", "skx", skylake, { 0x55 }),
	INTEL("icelake", "icl", ice_lake, { 0x7d, 0x7e }),
	INTEL("icelakex", "icx", ice_lake, { 0x6a }, { 0x6c }),
	INTEL("tigerlake", "icl", ice_lake, { 0x8c, 0x8d }),
	INTEL("rocketlake", "icl", ice_lake, { 0xa7 }),
	INTEL("sapphirerapids", "spr", golden_cove, { 0x8f }),
	INTEL("emeraldrapids", "spr", golden_cove, { 0xcf }),
	INTEL("graniterapids", NULL, golden_cove, { 0xad, 0xae }),
	HYBRID("alderlake", golden_cove, { 0x97 }, { 0x9a }, { 0xb7 }, { 0xba }, { 0xbf }),
	HYBRID("meteorlake", golden_cove, { 0xaa }, { 0xac }, { 0xb5 }),
	HYBRID("lunarlake", lion_cove, { 0xbd }),
	HYBRID("arrowlake", lion_cove, { 0xc6 }),
	INTEL("bonnell", "atom", bonnell, { 0x1c }, { 0x26, 0x27 }, { 0x35, 0x36 }),
	INTEL("silvermont", "slm", silvermont, { 0x37 }, { 0x4a }, { 0x4c, 0x4d }, { 0x5a }),
	INTEL("knightslanding", "knl", knights, { 0x57 }),
	INTEL("knightsmill", "knm", knights, { 0x85 }),
	INTEL("goldmont", "glm", goldmont, { 0x5c }, { 0x5f }),
	INTEL("goldmontplus", NULL, goldmont_plus, { 0x7a }),
	INTEL("snowridgex", "tmt", tremont, { 0x86 }),
	INTEL("elkhartlake", "tmt", tremont, { 0x96 }, { 0x9c }),
	INTEL("alderlaken", NULL, tremont, { 0xbe }),
	INTEL("sierraforest", NULL, tremont, { 0xaf }),
	INTEL("grandridge", NULL, tremont, { 0xb6 }),

	AMD("barcelona", "amd64_fam10h_barcelona", k7, 0x10, { 0x02 }),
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
	POWER("power8", power8, { 0x4b, 0x4d }, { 0x66 }),
	POWER("power9", power8, { 0x4e }),
	POWER("power10", power10, { 0x80 }, { 0x82 }),
};

static bool has_number(const struct model *model, unsigned int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(model->numbers); i++) {
		unsigned int first = model->numbers[i].first;
		unsigned int last = model->numbers[i].last ?: first;

		if (last && number >= first && number <= last)
			return true;
	}
	return false;
}

const struct model *model_of(const struct cpu *cpu)
{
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
		return &intel;
	case VENDOR_AMD:
		return cpu->family < 0x17 ? &k7 : &amd;
	case VENDOR_ARM:
		return &armv8;
	default:
		return &unknown;
	}
}
