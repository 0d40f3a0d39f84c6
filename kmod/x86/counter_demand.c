// SPDX-License-Identifier: GPL-2.0
/* Refusing the events that would fault, or count nothing without saying so. */
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/kernel.h>

#include "counter_demand.h"
#include "pmu_family.h"

#define SELECT_EVENT		GENMASK_ULL(7, 0)
#define SELECT_UMASK		GENMASK_ULL(15, 8)
#define SELECT_AMD_EVENT_HIGH	GENMASK_ULL(35, 32)
#define SELECT_PIN_CONTROL	BIT_ULL(19)

/* Ours to set or to leave clear, even when unchecked. */
#define SELECT_RESERVED_TO_US	(RAWPMU_SELECT_USER | RAWPMU_SELECT_KERNEL | SELECT_PIN_CONTROL | \
				 RAWPMU_SELECT_INTERRUPT | RAWPMU_SELECT_ENABLE)

#define OFFCORE_REQUESTS	GENMASK_ULL(15, 0)
#define OFFCORE_RESPONSES	GENMASK_ULL(37, 16)

/* Retired FLOPs, which can pass the 15 a cycle that one counter takes. */
#define AMD_LARGE_EVENT		0x003

/* A core may count later ones under the same code though CPUID denies them. */
#define NR_FIRST_ARCH_EVENTS	7

static unsigned int event_of(const struct rawpmu_pmu *pmu, u64 config)
{
	return FIELD_GET(SELECT_EVENT, config) |
	       (pmu->amd ? FIELD_GET(SELECT_AMD_EVENT_HIGH, config) << 8 : 0);
}

static u32 general_by_table(const struct rawpmu_pmu *pmu, u64 config)
{
	const struct rawpmu_constraint *limit;
	unsigned int event = event_of(pmu, config);

	if (!pmu->amd && config & RAWPMU_SELECT_IN_TXCP)
		return BIT(2);
	for (limit = pmu->constraints; limit && limit->counters; limit++) {
		if (event >= limit->first && event <= limit->last &&
		    (!limit->umask || limit->umask == FIELD_GET(SELECT_UMASK, config)))
			return limit->counters;
	}
	return ~0U;
}

/* Its bit in CPUID's list, or -1. */
static int arch_event_of(const struct rawpmu_pmu *pmu, u64 config)
{
	int bit;

	for (bit = 0; bit < fls(pmu->events_listed); bit++) {
		if (rawpmu_pmu_family(pmu)->events[bit].code == (config & RAWPMU_SELECT_CODE))
			return bit;
	}
	return -1;
}

/* By perf's convention, event 0 with unit mask N + 1 stands for fixed counter N. */
static u32 fixed_by_convention(const struct rawpmu_pmu *pmu, u64 config)
{
	unsigned int umask = FIELD_GET(SELECT_UMASK, config);

	if (pmu->amd || config & SELECT_EVENT || !umask || umask > RAWPMU_NR_FIXED)
		return 0;
	return BIT(umask - 1);
}

static int choose_counters(struct rawpmu_call *call, const struct rawpmu_pmu *pmu,
			   const struct rawpmu_counter *counter, bool unchecked, u64 *allowed)
{
	u32 only_fixed = fixed_by_convention(pmu, counter->config);
	u32 general = counter->general, fixed = counter->fixed;
	int arch = arch_event_of(pmu, counter->config);

	if (!general && !fixed) {
		general = only_fixed ? 0 : ~0U;
		fixed = arch < 0 ? only_fixed : rawpmu_pmu_family(pmu)->events[arch].fixed;
	}
	if (counter->config & ~(RAWPMU_SELECT_CODE | RAWPMU_SELECT_ANY_THREAD))
		fixed = 0;
	if (!unchecked) {
		general &= only_fixed ? 0 : general_by_table(pmu, counter->config);
		general &= ~pmu->unreliable;
		if (arch >= 0 && arch < NR_FIRST_ARCH_EVENTS && !(pmu->events_present & BIT(arch)))
			general = 0;
	}

	*allowed = (general | (u64)fixed << RAWPMU_FIRST_FIXED) & rawpmu_pmu_counters(pmu);
	if (!*allowed)
		return rawpmu_refuse(call, -EOPNOTSUPP, "no counter of this CPU can count event %#llx",
				     counter->config);
	return 0;
}

static int refuse_bits(struct rawpmu_call *call, const char *what, u64 value, u64 valid)
{
	DECLARE_BITMAP(bad, 64) = { value & ~valid };

	return rawpmu_refuse(call, -EINVAL,
			     "%s %#llx has invalid bits %#llx (bit %64pbl): this CPU takes %#llx",
			     what, value, value & ~valid, bad, valid);
}

static bool reads_offcore(const struct rawpmu_pmu *pmu, u16 code)
{
	return rawpmu_pmu_extras_read(pmu, code) & ~BIT(RAWPMU_REG_FRONTEND);
}

static bool reads_frontend(const struct rawpmu_pmu *pmu, u16 code)
{
	return rawpmu_pmu_extras_read(pmu, code) & BIT(RAWPMU_REG_FRONTEND);
}

static int check_offcore(struct rawpmu_call *call, const struct rawpmu_pmu *pmu, u16 code,
			 u64 value)
{
	u64 valid = pmu->extra_bits[RAWPMU_REG_OFFCORE_0];

	if (!valid)
		return rawpmu_refuse(call, -EOPNOTSUPP,
				     "this CPU's offcore registers are absent or unknown: the module parameters offcore_events and offcore_mask describe them");
	if (!reads_offcore(pmu, code))
		return rawpmu_refuse(call, -EINVAL,
				     "event %#x reads no offcore register on this CPU: %#x and %#x do",
				     code, pmu->offcore_code[0], pmu->offcore_code[1]);
	if (value & ~valid && value & ~pmu->extra_bits[RAWPMU_REG_OFFCORE_1])
		return refuse_bits(call, "the offcore value", value, valid);
	/* Some cores have requests and responses above these two fields. */
	if (!(value & ~OFFCORE_REQUESTS) || !(value & ~OFFCORE_RESPONSES))
		return rawpmu_refuse(call, -EINVAL,
				     "the offcore value %#llx would count nothing: it needs a request (bits 0-15) and a response (from bit 16)",
				     value);
	return 0;
}

static void demand_offcore(const struct rawpmu_pmu *pmu, const struct rawpmu_counter *counter,
			   bool unchecked, struct rawpmu_demand *demand)
{
	u16 code = counter->config & RAWPMU_SELECT_CODE;
	bool known = reads_offcore(pmu, code);
	unsigned int reg;

	demand->offcore_code[0] = known ? pmu->offcore_code[0] :
				  code == counter->second_code ? 0 : code;
	demand->offcore_code[1] = known ? pmu->offcore_code[1] : counter->second_code;
	for (reg = 0; reg < ARRAY_SIZE(demand->offcore_code); reg++) {
		if (demand->offcore_code[reg] &&
		    (unchecked || !(counter->config1 & ~pmu->extra_bits[reg])))
			demand->extras |= BIT(reg);
	}
}

static int check_frontend(struct rawpmu_call *call, const struct rawpmu_pmu *pmu, u16 code,
			  u64 value)
{
	u64 valid = pmu->extra_bits[RAWPMU_REG_FRONTEND];

	if (!valid)
		return rawpmu_refuse(call, -EOPNOTSUPP,
				     "this CPU's front-end register is absent or unknown: the module parameter frontend_mask describes it");
	if (!reads_frontend(pmu, code))
		return rawpmu_refuse(call, -EINVAL,
				     "event %#x does not read the front-end register on this CPU",
				     code);
	if (value & ~valid)
		return refuse_bits(call, "the front-end value", value, valid);
	if (!value)
		return rawpmu_refuse(call, -EINVAL,
				     "event %#x would count nothing without a front-end value",
				     code);
	return 0;
}

static int demand_extra(struct rawpmu_call *call, const struct rawpmu_pmu *pmu,
			const struct rawpmu_counter *counter, bool unchecked,
			struct rawpmu_demand *demand)
{
	u16 code = counter->config & RAWPMU_SELECT_CODE;
	bool offcore = counter->flags & RAWPMU_COUNTER_OFFCORE;
	bool frontend = counter->flags & RAWPMU_COUNTER_FRONTEND;

	if (!offcore && !frontend) {
		offcore = reads_offcore(pmu, code);
		frontend = reads_frontend(pmu, code);
	}
	if (!offcore && !frontend && !counter->config1)
		return 0;
	if (pmu->amd || !code || offcore == frontend)
		return rawpmu_refuse(call, -EINVAL,
				     "event %#x reads no one extra register that could take %#llx",
				     code, counter->config1);

	demand->extra = counter->config1;
	if (frontend) {
		demand->extras = BIT(RAWPMU_REG_FRONTEND);
		return unchecked ? 0 : check_frontend(call, pmu, code, counter->config1);
	}
	demand_offcore(pmu, counter, unchecked, demand);
	return unchecked ? 0 : check_offcore(call, pmu, code, counter->config1);
}

int rawpmu_demand(struct rawpmu_call *call, const struct rawpmu_pmu *pmu,
		  const struct rawpmu_counter *counter, bool unchecked,
		  struct rawpmu_demand *demand)
{
	u64 valid = pmu->selector_bits & ~SELECT_RESERVED_TO_US;

	if (counter->config & SELECT_RESERVED_TO_US)
		return rawpmu_refuse(call, -EINVAL,
				     "event %#llx sets bits %#llx: mode, enable, pin control and interrupt are the module's",
				     counter->config, counter->config & SELECT_RESERVED_TO_US);
	if (!unchecked && counter->config & ~valid)
		return refuse_bits(call, "event", counter->config, valid);

	demand->selector = counter->config | RAWPMU_SELECT_ENABLE |
			   (counter->flags & RAWPMU_COUNTER_USER ? RAWPMU_SELECT_USER : 0) |
			   (counter->flags & RAWPMU_COUNTER_KERNEL ? RAWPMU_SELECT_KERNEL : 0);
	demand->paired = !unchecked && pmu->merges &&
			 event_of(pmu, counter->config) == AMD_LARGE_EVENT;
	return demand_extra(call, pmu, counter, unchecked, demand) ?:
	       choose_counters(call, pmu, counter, unchecked, &demand->allowed);
}
