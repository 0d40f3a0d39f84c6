/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Intel's cores: their generic events, counters and extra registers. */
#ifndef RAWPMU_EVENTS_CPU_INTEL_H
#define RAWPMU_EVENTS_CPU_INTEL_H

#include "events/cpu/uarch.h"
#include "intel/core.h"
#include "rawpmu-events.h"

extern const struct uarch intel_uarchs[NR_INTEL_CORES];

/* The core that EAX of CPUID leaf 0x1A names, or else one with only architectural events. */
const struct uarch *intel_uarch_of(uint32_t native_id);

/* perf's pseudo-code for a field of the top-down metrics register. */
#define INTEL_METRIC(field)	((0x80 + (field)) << 8)
#define INTEL_NR_METRICS	8

/* Whether the selector is exactly such a code, or exactly that of fixed counter 3. */
bool intel_is_metric(uint64_t config);
bool intel_is_slots(uint64_t config);

/* Whether the selector has perf's pseudo-code for a fixed counter or for the metrics register. */
bool intel_is_fixed_only(uint64_t config);

/* The counters that can count the selector, as a mask. */
uint32_t intel_fixed_counters(const struct uarch *uarch, uint64_t config);
uint32_t intel_general_counters(const struct uarch *uarch, uint64_t config);

/* For an unlisted core: the likeliest pair of offcore codes, given one that the user wrote. */
const __u16 *intel_guess_offcore_codes(uint16_t code, bool is_atom);

/*
 * The code that reads the second offcore register, given the one that an event
 * table lists for it. Some tables list the first register's code for both.
 */
uint16_t intel_second_offcore_code(const struct uarch *uarch, uint16_t listed);

/* Which of these two registers the selector reads on some core, if either. */
enum rawpmu_event_extra intel_frontend_or_ldlat(uint64_t config);

#endif
