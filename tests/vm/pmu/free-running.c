// SPDX-License-Identifier: GPL-2.0
/*
 * The counters that always run: RAPL's energy, APERF and MPERF.
 *
 * Each RAPL domain draws a constant power, so one clock gives every energy.
 * The guest can stop that clock and move it, which makes energy exact.
 */
#include <pthread.h>

#include "pmu.h"

#define MSR_SMI_COUNT		0x34
#define MSR_MPERF		0xe7
#define MSR_APERF		0xe8
#define MSR_POWER_UNIT		0x606
#define MSR_AMD_POWER_UNIT	0xc0010299

#define POWER_UNIT(energy)	(0xa0003 | (energy) << 8)
#define ENERGY_AT_START		0xfffffff0

#define ENERGY_STOP		0x2000
#define ENERGY_RUN		0x2001
#define ENERGY_SPEND		0x10000
#define ENERGY_MAX_SECONDS	0xffff

static const struct domain {
	uint32_t msr;
	unsigned int watts;
} domains[PMU_NR_DOMAINS] = {
	[RAPL_PACKAGE] = { 0x611, 41 },
	[RAPL_RAM] = { 0x619, 7 },
	[RAPL_CORES] = { 0x639, 23 },
	[RAPL_GPU] = { 0x641, 3 },
	[RAPL_PLATFORM] = { 0x64d, 67 },
	[RAPL_AMD_CORE] = { 0xc001029a, 11 },
	[RAPL_AMD_PACKAGE] = { 0xc001029b, 41 },
};

/* The guest has one package. Its clock is in milliseconds, as often as RAPL updates. */
static struct {
	pthread_mutex_t lock;
	bool stopped;
	uint64_t offset;	/* from the guest's clock, or from zero if stopped */
} package = { .lock = PTHREAD_MUTEX_INITIALIZER };

static uint64_t energy_clock(void)
{
	uint64_t now;

	pthread_mutex_lock(&package.lock);
	now = package.offset + (package.stopped ? 0 : pmu_milliseconds());
	pthread_mutex_unlock(&package.lock);
	return now;
}

bool pmu_control_energy(uint32_t index)
{
	bool known = true;

	pthread_mutex_lock(&package.lock);
	switch (index) {
	case ENERGY_STOP:
		package.stopped = true;
		package.offset = 0;
		break;
	case ENERGY_RUN:
		if (package.stopped)
			package.offset -= pmu_milliseconds();
		package.stopped = false;
		break;
	case ENERGY_SPEND ... ENERGY_SPEND + ENERGY_MAX_SECONDS:
		package.offset += 1000 * (index - ENERGY_SPEND);
		break;
	default:
		known = false;
	}
	pthread_mutex_unlock(&package.lock);
	return known;
}

static int find_domain(uint32_t msr)
{
	for (int domain = 0; domain < PMU_NR_DOMAINS; domain++) {
		if (domains[domain].msr == msr)
			return domain;
	}
	return -1;
}

static bool energy(const struct pmu *pmu, struct pmu_access *access, enum pmu_domain domain)
{
	const struct pmu_rapl *rapl = pmu->core.rapl;
	uint64_t watts = domains[domain].watts, now = energy_clock(), high = 0;
	unsigned int unit = rapl->unit;

	if (rapl->zero & PMU_BIT(domain))
		return pmu_read_only(access, 0);
	if (!(rapl->counting & PMU_BIT(domain)))
		return false;

	if (domain == RAPL_AMD_CORE)
		watts += pmu->core_number;
	if (domain == RAPL_RAM && rapl->fixed_ram_unit)
		unit = 16;
	if (domain == RAPL_PLATFORM && rapl->platform_in_joules) {
		unit = 0;
		/* The upper half is a time stamp, in tens of nanoseconds. */
		high = now * 100000 << 32;
	}
	return pmu_read_only(access,
			     high | (uint32_t)(ENERGY_AT_START + (watts * now << unit) / 1000));
}

/* QEMU counts Intel's SMIs itself. Without a PMU, it reads all of these as zero, as KVM does. */
bool pmu_is_free_running(const struct pmu_core *core, uint32_t msr)
{
	switch (msr) {
	case MSR_SMI_COUNT:
		return core->vendor == PMU_AMD;
	case MSR_MPERF:
	case MSR_APERF:
	case MSR_POWER_UNIT:
	case MSR_AMD_POWER_UNIT:
		return core->vendor != PMU_NONE;
	default:
		return core->vendor != PMU_NONE && find_domain(msr) >= 0;
	}
}

static bool cycles(struct pmu *pmu, struct pmu_access *access, uint64_t *offset, uint64_t weight)
{
	uint64_t since_boot = weight * pmu->tally[PMU_INSTRUCTIONS];

	if (access->write)
		*offset = access->value - since_boot;
	else
		access->value = *offset + since_boot;
	return true;
}

void pmu_free_running_reset(struct pmu *pmu)
{
	pmu->aperf_offset = -PMU_CYCLES * pmu->tally[PMU_INSTRUCTIONS];
	pmu->mperf_offset = -PMU_REFERENCE_CYCLES * pmu->tally[PMU_INSTRUCTIONS];
}

bool pmu_free_running_msr(struct pmu *pmu, struct pmu_access *access)
{
	switch (access->msr) {
	case MSR_SMI_COUNT:
		return false;
	case MSR_APERF:
		return cycles(pmu, access, &pmu->aperf_offset, PMU_CYCLES);
	case MSR_MPERF:
		return cycles(pmu, access, &pmu->mperf_offset, PMU_REFERENCE_CYCLES);
	case MSR_POWER_UNIT:
	case MSR_AMD_POWER_UNIT:
		return (access->msr == MSR_POWER_UNIT) == (pmu->core.vendor == PMU_INTEL) &&
		       pmu_read_only(access, POWER_UNIT(pmu->core.rapl->unit));
	default:
		return energy(pmu, access, find_domain(access->msr));
	}
}
