/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The cores of each Intel model. Before including this file, define
 *
 *	INTEL_MODEL(name, family, core, atom, low_power, (numbers), table, pmu, first_stepping)
 *
 * numbers is a list in parentheses, which INTEL_LIST removes.
 * table is the folder of perf's events, and pmu is libpfm4's and PAPI's name.
 * atom and low_power are a hybrid's E-cores and low-power E-cores.
 * A row applies from first_stepping on. The first row that matches a CPU is used.
 */
#define INTEL_LIST(...)	__VA_ARGS__
#define NAMED(name, pmu, core, ...) \
	INTEL_MODEL(name, 6, core, UNLISTED, UNLISTED, (__VA_ARGS__), name, pmu, 0)
#define HYBRID(name, core, atom, ...) \
	INTEL_MODEL(name, 6, core, atom, UNLISTED, (__VA_ARGS__), name, NULL, 0)

NAMED("core2", "core", MEROM, 0x0f, 0x16, 0x17, 0x1d)
NAMED("nehalemep", "nhm", NEHALEM, 0x1a, 0x1e, 0x1f)
NAMED("nehalemex", "nhm_ex", NEHALEM, 0x2e)
NAMED("westmereep-sp", "wsm", WESTMERE, 0x25)
NAMED("westmereep-dp", "wsm_dp", WESTMERE, 0x2c)
NAMED("westmereex", "wsm_dp", WESTMERE, 0x2f)
NAMED("sandybridge", "snb", SANDY_BRIDGE, 0x2a)
NAMED("jaketown", "snb_ep", SANDY_BRIDGE_EP, 0x2d)
NAMED("ivybridge", "ivb", IVY_BRIDGE, 0x3a)
NAMED("ivytown", "ivb_ep", IVY_BRIDGE_EP, 0x3e)
NAMED("haswell", "hsw", HASWELL, 0x3c, 0x45, 0x46)
NAMED("haswellx", "hsw_ep", HASWELL, 0x3f)
NAMED("broadwell", "bdw", BROADWELL, 0x3d, 0x47)
NAMED("broadwellde", "bdw", BROADWELL, 0x56)
NAMED("broadwellx", "bdw_ep", BROADWELL, 0x4f)
NAMED("skylake", "skl", SKYLAKE, 0x5e, 0x4e, 0x8e, 0x9e, 0xa5, 0xa6)
INTEL_MODEL("cascadelakex", 6, SKYLAKE, UNLISTED, UNLISTED, (0x55), "cascadelakex", "clx", 5)
NAMED("skylakex", "skx", SKYLAKE, 0x55)
NAMED("cannonlake", NULL, PALM_COVE, 0x66)
NAMED("icelake", "icl", SUNNY_COVE, 0x7d, 0x7e, 0x9d)
NAMED("icelakex", "icx", SUNNY_COVE, 0x6a, 0x6c)
NAMED("tigerlake", "icl", SUNNY_COVE, 0x8c, 0x8d)
NAMED("rocketlake", "icl", SUNNY_COVE, 0xa7)
NAMED("sapphirerapids", "spr", GOLDEN_COVE, 0x8f)
NAMED("emeraldrapids", "spr", GOLDEN_COVE, 0xcf)
NAMED("graniterapids", "gnr", REDWOOD_COVE, 0xad, 0xae)
INTEL_MODEL("diamondrapids", 19, PANTHER_COVE, UNLISTED, UNLISTED, (0x01), "diamondrapids", NULL, 0)

HYBRID("lakefield", SUNNY_COVE, TREMONT, 0x8a)
HYBRID("alderlake", GOLDEN_COVE, GRACEMONT, 0x97, 0x9a, 0xb7, 0xba, 0xbf)
/* A Raptor Lake that has only P-cores. */
INTEL_MODEL("bartlettlake", 6, GOLDEN_COVE, UNLISTED, UNLISTED, (0xd7), "alderlake", NULL, 0)
HYBRID("meteorlake", REDWOOD_COVE, CRESTMONT, 0xaa, 0xac, 0xb5)
HYBRID("lunarlake", LION_COVE, SKYMONT, 0xbd)
HYBRID("arrowlake", LION_COVE, SKYMONT, 0xc6)
INTEL_MODEL("arrowlake-h", 6, LION_COVE, SKYMONT, CRESTMONT, (0xc5), "arrowlake", NULL, 0)
HYBRID("pantherlake", COUGAR_COVE, DARKMONT, 0xcc, 0xd5, 0xe5)
INTEL_MODEL("novalake", 18, PANTHER_COVE, ARCTIC_WOLF, UNLISTED, (0x01, 0x03), "novalake", NULL, 0)

NAMED("bonnell", "atom", BONNELL, 0x1c, 0x26, 0x27, 0x35, 0x36)
NAMED("silvermont", "slm", SILVERMONT, 0x37, 0x4a, 0x4c, 0x4d, 0x5a, 0x75)
NAMED("knightslanding", "knl", KNIGHTS, 0x57)
INTEL_MODEL("knightsmill", 6, KNIGHTS, UNLISTED, UNLISTED, (0x85), "knightslanding", "knm", 0)
NAMED("goldmont", "glm", GOLDMONT, 0x5c, 0x5f)
NAMED("goldmontplus", NULL, GOLDMONT_PLUS, 0x7a)
NAMED("snowridgex", "tmt", TREMONT, 0x86)
NAMED("elkhartlake", "tmt", TREMONT, 0x96, 0x9c)
NAMED("alderlaken", NULL, GRACEMONT, 0xbe)
NAMED("sierraforest", NULL, CRESTMONT, 0xaf)
NAMED("grandridge", NULL, CRESTMONT, 0xb6)
NAMED("clearwaterforest", NULL, DARKMONT, 0xdd)

#undef INTEL_LIST
#undef NAMED
#undef HYBRID
#undef INTEL_MODEL
