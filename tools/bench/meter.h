/* SPDX-License-Identifier: GPL-2.0 */
/* What work costs on this CPU: counts on the emulator, and time anywhere else. */
#ifndef BENCH_METER_H
#define BENCH_METER_H

#include <stdbool.h>
#include <stdint.h>

#include "calls.h"

#define METER_MSR_READS		0x1000
#define METER_MSR_WRITES	0x1001
#define METER_INSTRUCTIONS	0x1002
#define METER_XSAVES		0x1003
#define METER_XRSTORS		0x1004

struct cost {
	double work;		/* in work_unit() */
	double msrs;		/* accesses to the PMU's; 0 unless counting */
	double xsaves;		/* XSAVES and XRSTORS of the recorder; likewise */
};

/* The emulator's meters are in use, not the clock. */
extern bool counting;

/* Takes the clock if there are no meters, or if $BENCH_TIME is set. */
void choose_meter(void);
/* Must come before the clock is read. */
void calibrate_meter(void);
const char *work_unit(void);

/* Instructions or TSC ticks. */
static inline __attribute__((always_inline)) uint64_t raw_meter(bool counts, uint32_t meter)
{
	uint64_t low, high;

	if (counts)
		__asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(meter) : "memory");
	else
		__asm__ __volatile__("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
	return high << 32 | low;
}

/* This CPU's running totals. */
struct cost read_meters(void);
struct cost cost_above(struct cost cost, struct cost base);

struct call_cost {
	struct cost median;
	double mean_work;	/* with interrupts, and with waking the reader */
};

void make_calls(struct call *calls, size_t count);
const struct call_code *call_code(void);
struct call_cost cost_of_call(struct call call, size_t count);

/* The median for one call of @function, above one that only returns. */
double cost_of_function(void (*function)(void));

#endif
