// SPDX-License-Identifier: GPL-2.0
/* Where Intel's and AMD's free-running counters are, and the units of RAPL's energy. */
#include <linux/topology.h>
#include <asm/cpufeature.h>
#include <asm/msr-index.h>

#include "arch.h"
#include "msr_io.h"

#define AMD_CORE_ENERGY_MSR	0xc001029a

/* A unit of energy is 2^-N J. These are values of N. */
#define UNIT_OF(power_unit)	(((power_unit) >> 8) & 0x1f)
#define UNIT_OF_COUNTS		32
#define SERVER_RAM_UNIT		16
#define SERVER_PSYS_UNIT	0
/* With this one, 32 bits last for RAWPMU_COLLECT_MS at 4 kW. */
#define FINEST_UNIT		22

/* The Intel models on which the register of units does not tell the whole truth. */
enum unit_quirk {
	NO_QUIRK,
	FIXED_RAM_UNIT,
	FIXED_PSYS_UNIT,
	MICROJOULES,
};

static bool is_intel(void)
{
	return boot_cpu_data.x86_vendor == X86_VENDOR_INTEL;
}

static enum unit_quirk unit_quirk(void)
{
	if (!is_intel() || boot_cpu_data.x86 != 6)
		return NO_QUIRK;

	switch (boot_cpu_data.x86_model) {
	case 0x3f:		/* Haswell-X */
	case 0x4f: case 0x56:	/* Broadwell-X and -D */
	case 0x55:		/* Skylake-X to Cooper Lake */
	case 0x57: case 0x85:	/* Knights Landing and Mill */
	case 0x6a: case 0x6c:	/* Ice Lake-X and -D */
		return FIXED_RAM_UNIT;
	case 0x8f: case 0xcf:	/* Sapphire and Emerald Rapids */
	case 0xad: case 0xae:	/* Granite Rapids */
		return FIXED_PSYS_UNIT;
	case 0x37: case 0x4a:	/* Silvermont */
	case 0x4c: case 0x5a:	/* Airmont */
		return MICROJOULES;
	default:
		return NO_QUIRK;
	}
}

/* 0 if the vendor has no such register. */
static u32 energy_msr(enum rawpmu_free_running which)
{
	static const u32 intel[RAWPMU_FREE_ENERGY_CORE + 1] = {
		[RAWPMU_FREE_ENERGY_PKG] = MSR_PKG_ENERGY_STATUS,
		[RAWPMU_FREE_ENERGY_CORES] = MSR_PP0_ENERGY_STATUS,
		[RAWPMU_FREE_ENERGY_GPU] = MSR_PP1_ENERGY_STATUS,
		[RAWPMU_FREE_ENERGY_RAM] = MSR_DRAM_ENERGY_STATUS,
		[RAWPMU_FREE_ENERGY_PSYS] = MSR_PLATFORM_ENERGY_STATUS,
	};
	static const u32 amd[RAWPMU_FREE_ENERGY_CORE + 1] = {
		[RAWPMU_FREE_ENERGY_PKG] = MSR_AMD_PKG_ENERGY_STATUS,
		[RAWPMU_FREE_ENERGY_CORE] = AMD_CORE_ENERGY_MSR,
	};

	return is_intel() ? intel[which] : amd[which];
}

/* Intel has no CPUID bit for RAPL, and a hypervisor may show zeros instead of a fault. */
static const char *find_energy(enum rawpmu_free_running which, struct rawpmu_free_register *reg)
{
	enum unit_quirk quirk = unit_quirk();
	u32 msr = energy_msr(which);
	unsigned int unit;
	u64 units, value;

	if ((!is_intel() && !boot_cpu_has(X86_FEATURE_RAPL)) ||
	    rawpmu_rdmsr_safe(is_intel() ? MSR_RAPL_POWER_UNIT : MSR_AMD_RAPL_POWER_UNIT, &units))
		return "it has no RAPL, or a hypervisor hides that";
	if (!msr || rawpmu_rdmsr_safe(msr, &value))
		return "its RAPL has no such register";
	if (!(u32)value)
		return "the register reads as zero";

	unit = UNIT_OF(units);
	if (quirk == FIXED_RAM_UNIT && which == RAWPMU_FREE_ENERGY_RAM)
		unit = SERVER_RAM_UNIT;
	if (quirk == FIXED_PSYS_UNIT && which == RAWPMU_FREE_ENERGY_PSYS)
		unit = SERVER_PSYS_UNIT;
	if (quirk == MICROJOULES || unit > FINEST_UNIT)
		return "its unit of energy is not supported";
	*reg = (struct rawpmu_free_register){ msr, 32, UNIT_OF_COUNTS - unit };
	return NULL;
}

const char *rawpmu_arch_free_find(enum rawpmu_free_running which, struct rawpmu_free_register *reg)
{
	bool listed;
	u64 value;

	switch (which) {
	case RAWPMU_FREE_TSC:
		*reg = (struct rawpmu_free_register){ MSR_IA32_TSC, 64 };
		return NULL;
	case RAWPMU_FREE_APERF:
		*reg = (struct rawpmu_free_register){ MSR_IA32_APERF, 64 };
		listed = boot_cpu_has(X86_FEATURE_APERFMPERF);
		break;
	case RAWPMU_FREE_MPERF:
		*reg = (struct rawpmu_free_register){ MSR_IA32_MPERF, 64 };
		listed = boot_cpu_has(X86_FEATURE_APERFMPERF);
		break;
	case RAWPMU_FREE_SMI:
		if (!is_intel())
			return "only Intel's have that register";
		*reg = (struct rawpmu_free_register){ MSR_SMI_COUNT, 32 };
		listed = true;
		break;
	default:
		return find_energy(which, reg);
	}
	if (!listed || rawpmu_rdmsr_safe(reg->address, &value))
		return "it has no such register, or a hypervisor hides that";
	return NULL;
}

int rawpmu_arch_free_read(const struct rawpmu_free_register *reg, u64 *value)
{
	if (reg->address != MSR_IA32_TSC)
		return rawpmu_arch_msr_read(reg->address, value);
	*value = rdtsc_ordered();
	return 0;
}

const struct cpumask *rawpmu_arch_energy_cpus(enum rawpmu_free_running which, unsigned int cpu)
{
	if (which == RAWPMU_FREE_ENERGY_PSYS)
		return cpu_online_mask;
	if (which == RAWPMU_FREE_ENERGY_CORE)
		return topology_sibling_cpumask(cpu);
	/* Cascade Lake-AP has two dies in a package, each with its own registers. */
	return is_intel() ? topology_die_cpumask(cpu) : topology_core_cpumask(cpu);
}
