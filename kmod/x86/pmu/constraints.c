// SPDX-License-Identifier: GPL-2.0
/* What an event can be counted on. One that would fault or count nothing is refused. */
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/kernel.h>

#include "constraints.h"
#include "vendor.h"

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

/* Retired loads and stores: errata BJ122, BV98 and HSD29. */
#define FIRST_SMT_EVENT	0xd0
#define LAST_SMT_EVENT	0xd3

/* With event 0, the unit masks from this one on are perf's way to ask for the top-down metrics. */
#define PERF_FIRST_METRIC	0x80

/* CPUID's word is final for these. A core may count a later one that CPUID denies. */
#define NR_FIRST_ARCH_EVENTS	7

static unsigned int event_of(const struct rawpmu_pmu *pmu, u64 config)
{
	return FIELD_GET(SELECT_EVENT, config) |
	       (pmu->amd ? FIELD_GET(SELECT_AMD_EVENT_HIGH, config) << 8 : 0);
}

static u64 with_code(u64 selector, u16 code)
{
	return (selector & ~RAWPMU_SELECT_CODE) | code;
}

/* Its bit in CPUID's list, or -1. */
static int arch_event_of(const struct rawpmu_pmu *pmu, u64 config)
{
	int bit;

	for (bit = 0; bit < fls(pmu->events_listed); bit++) {
		if (rawpmu_pmu_vendor(pmu)->events[bit].code == (config & RAWPMU_SELECT_CODE))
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

bool rawpmu_is_architectural(const struct rawpmu_pmu *pmu, u64 config)
{
	int arch = arch_event_of(pmu, config);

	if (arch >= 0)
		return arch < NR_FIRST_ARCH_EVENTS && pmu->events_present & BIT(arch);
	return fixed_by_convention(pmu, config) & pmu->fixed;
}

/* The general counters that are known to count @config, of those in @named. */
static u32 general_counters(const struct rawpmu_pmu *pmu, u64 config, u32 named)
{
	int arch = arch_event_of(pmu, config);
	bool present = arch >= 0 && pmu->events_present & BIT(arch);

	if (arch >= 0 && arch < NR_FIRST_ARCH_EVENTS && !present)
		return 0;
	named &= ~pmu->unreliable;
	if (!pmu->amd && config & RAWPMU_SELECT_IN_TXCP)
		return named & BIT(2);
	/* The architecture, or the caller's table of events, knows better than our caution. */
	if (pmu->unlisted && (present || named != ~pmu->unreliable))
		return named;
	return named & rawpmu_constrain(pmu->constraints, event_of(pmu, config),
					FIELD_GET(SELECT_UMASK, config));
}

static bool is_metric(const struct rawpmu_pmu *pmu, u64 config)
{
	return !pmu->amd && !(config & ~SELECT_UMASK) &&
	       FIELD_GET(SELECT_UMASK, config) - PERF_FIRST_METRIC < RAWPMU_NR_METRICS;
}

static int choose_metric(struct rawpmu_request *req, const struct rawpmu_pmu *pmu, u64 config,
			 struct rawpmu_event_constraints *constraints)
{
	constraints->metric = 1 + FIELD_GET(SELECT_UMASK, config) - PERF_FIRST_METRIC;
	if (constraints->metric > pmu->nr_metrics)
		return rawpmu_refuse(req, -EOPNOTSUPP,
				     "event %#llx is a part of the top-down metrics register that this CPU lacks, or that a hypervisor hides",
				     config);
	return 0;
}

static int choose_counters(struct rawpmu_request *req, const struct rawpmu_pmu *pmu,
			   const struct rawpmu_counter *counter, bool unchecked,
			   struct rawpmu_event_constraints *constraints)
{
	u32 general = counter->general, fixed = counter->fixed;
	u64 config = counter->config;
	u32 by_convention = fixed_by_convention(pmu, config);

	if (is_metric(pmu, config))
		return choose_metric(req, pmu, config, constraints);
	if (!general && !fixed) {
		fixed = by_convention ?:
			intel_fixed_for_code(pmu->fixed_on_general, config & RAWPMU_SELECT_CODE);
		general = by_convention & ~pmu->fixed_on_general ? 0 : ~0U;
		/* Only a general counter looks at the code, so it gets the one that it knows. */
		if (general && by_convention) {
			config = with_code(config, intel_general_code(__ffs(by_convention)));
			constraints->selector = with_code(constraints->selector, config);
		}
	}
	if (config & ~(RAWPMU_SELECT_CODE | RAWPMU_SELECT_ANY_THREAD))
		fixed = 0;
	/* Event 0 counts nothing on Intel's general counters. */
	if (!unchecked && !pmu->amd && !(config & SELECT_EVENT)) {
		if (!by_convention && !fixed)
			return rawpmu_refuse(req, -EOPNOTSUPP,
					     "event %#llx would count nothing: its event code is 0, and its unit mask names no fixed counter",
					     config);
		general = 0;
	}
	if (!unchecked)
		general = general_counters(pmu, config, general);

	constraints->allowed = (general | (u64)fixed << RAWPMU_FIRST_FIXED) &
			       rawpmu_pmu_counters(pmu);
	if (!constraints->allowed)
		return rawpmu_refuse(req, -EOPNOTSUPP,
				     "no counter of this CPU can count event %#llx",
				     counter->config);
	return 0;
}

static int refuse_bits(struct rawpmu_request *req, const char *what, u64 value, u64 valid)
{
	DECLARE_BITMAP(bad, 64) = { value & ~valid };

	return rawpmu_refuse(req, -EINVAL,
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

static int check_offcore(struct rawpmu_request *req, const struct rawpmu_pmu *pmu, u16 code,
			 u64 value)
{
	u64 valid = pmu->extra_bits[RAWPMU_REG_OFFCORE_0];

	if (!valid)
		return rawpmu_refuse(req, -EOPNOTSUPP,
				     "this CPU's offcore registers are absent or unknown: the module parameters offcore_events and offcore_mask describe them");
	if (!reads_offcore(pmu, code))
		return rawpmu_refuse(req, -EINVAL,
				     "event %#x reads no offcore register on this CPU: %#x and %#x do",
				     code, pmu->offcore_code[0], pmu->offcore_code[1]);
	if (value & ~valid && value & ~pmu->extra_bits[RAWPMU_REG_OFFCORE_1])
		return refuse_bits(req, "the offcore value", value, valid);
	/* Some cores have requests and responses above these two fields. */
	if (!(value & ~OFFCORE_REQUESTS) || !(value & ~OFFCORE_RESPONSES))
		return rawpmu_refuse(req, -EINVAL,
				     "the offcore value %#llx would count nothing: it needs a request (bits 0-15) and a response (from bit 16)",
				     value);
	return 0;
}

static void constrain_offcore(const struct rawpmu_pmu *pmu, const struct rawpmu_counter *counter,
			      bool unchecked, struct rawpmu_event_constraints *constraints)
{
	u16 code = counter->config & RAWPMU_SELECT_CODE;
	bool known = reads_offcore(pmu, code);
	unsigned int reg;

	constraints->offcore_code[0] = known ? pmu->offcore_code[0] :
				       code == counter->second_code ? 0 : code;
	constraints->offcore_code[1] = known ? pmu->offcore_code[1] : counter->second_code;
	for (reg = 0; reg < ARRAY_SIZE(constraints->offcore_code); reg++) {
		if (constraints->offcore_code[reg] &&
		    (unchecked || !(counter->config1 & ~pmu->extra_bits[reg])))
			constraints->extras |= BIT(reg);
	}
}

static int check_frontend(struct rawpmu_request *req, const struct rawpmu_pmu *pmu, u16 code,
			  u64 value)
{
	u64 valid = pmu->extra_bits[RAWPMU_REG_FRONTEND];

	if (!valid)
		return rawpmu_refuse(req, -EOPNOTSUPP,
				     "this CPU's front-end register is absent or unknown: the module parameter frontend_mask describes it");
	if (!reads_frontend(pmu, code))
		return rawpmu_refuse(req, -EINVAL,
				     "event %#x does not read the front-end register on this CPU",
				     code);
	if (value & ~valid)
		return refuse_bits(req, "the front-end value", value, valid);
	if (!value)
		return rawpmu_refuse(req, -EINVAL,
				     "event %#x would count nothing without a front-end value",
				     code);
	return 0;
}

static int constrain_extra(struct rawpmu_request *req, const struct rawpmu_pmu *pmu,
			   const struct rawpmu_counter *counter, bool unchecked,
			   struct rawpmu_event_constraints *constraints)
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
		return rawpmu_refuse(req, -EINVAL,
				     "event %#x reads no one extra register that could take %#llx",
				     code, counter->config1);

	constraints->extra = counter->config1;
	if (frontend) {
		constraints->extras = BIT(RAWPMU_REG_FRONTEND);
		return unchecked ? 0 : check_frontend(req, pmu, code, counter->config1);
	}
	constrain_offcore(pmu, counter, unchecked, constraints);
	return unchecked ? 0 : check_offcore(req, pmu, code, counter->config1);
}

int rawpmu_constrain_event(struct rawpmu_request *req, const struct rawpmu_pmu *pmu,
			   const struct rawpmu_counter *counter, bool unchecked,
			   struct rawpmu_event_constraints *constraints)
{
	u64 valid = pmu->selector_bits & ~SELECT_RESERVED_TO_US;

	if (counter->config & SELECT_RESERVED_TO_US)
		return rawpmu_refuse(req, -EINVAL,
				     "event %#llx sets bits %#llx: mode, enable, pin control and interrupt are the module's",
				     counter->config, counter->config & SELECT_RESERVED_TO_US);
	if (!unchecked && counter->config & ~valid)
		return refuse_bits(req, "event", counter->config, valid);

	constraints->selector = counter->config | RAWPMU_SELECT_ENABLE |
				(counter->flags & RAWPMU_COUNTER_USER ? RAWPMU_SELECT_USER : 0) |
				(counter->flags & RAWPMU_COUNTER_KERNEL ? RAWPMU_SELECT_KERNEL : 0);
	constraints->paired = !unchecked && pmu->merges &&
			      event_of(pmu, counter->config) == AMD_LARGE_EVENT;
	constraints->smt_miscounts = pmu->smt_miscounts &&
				     event_of(pmu, counter->config) >= FIRST_SMT_EVENT &&
				     event_of(pmu, counter->config) <= LAST_SMT_EVENT;
	return constrain_extra(req, pmu, counter, unchecked, constraints) ?:
	       choose_counters(req, pmu, counter, unchecked, constraints);
}
