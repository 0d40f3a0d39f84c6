/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers that contexts have changed. All calls need rawpmu_control_lock.
 * Changes also hold off CPU hotplug, whose callbacks then need no lock.
 */
#ifndef RAWPMU_MSR_HELD_H
#define RAWPMU_MSR_HELD_H

#include "claim/claim.h"
#include "x86/msr/registers.h"

/**
 * struct rawpmu_held - one changed register of one CPU
 * @in_context: in @ctx's held_msrs
 * @on_cpu: among those of @cpu, oldest first
 * @ctx: the holder
 * @stamp: higher for one that was written more recently, on any CPU
 * @cpu: its CPU
 * @address: as last written
 * @reg: its description
 * @hold: on its unit, unless an older register of @ctx has that
 * @written: the batch that added it has succeeded
 * @bits: those that writes may have changed
 * @original: what it held before
 * @value: what the last write left in it
 * @parked: what it held when its CPU went offline or to sleep, or a sibling came or went
 * @lost: perf had it by then
 */
struct rawpmu_held {
	struct list_head in_context;
	struct list_head on_cpu;
	struct rawpmu_context *ctx;
	u64 stamp;
	u32 cpu;
	u32 address;
	struct rawpmu_register reg;
	struct rawpmu_hold hold;
	bool written;
	u64 bits;
	u64 original;
	u64 value;
	u64 parked;
	bool lost;
};

DECLARE_PER_CPU(struct list_head, rawpmu_held_lists);

void rawpmu_held_init(void);

/* msr_park.c */
int rawpmu_park_init(void);
void rawpmu_park_exit(void);

/* NULL if nobody has changed the register that has this @home. */
struct rawpmu_held *rawpmu_held_find(u32 cpu, u32 home);

/* EBUSY if someone else uses @reg. */
int rawpmu_held_check_free(struct rawpmu_call *call, u32 cpu, const struct rawpmu_register *reg);

/* Before a write, after it, and after a failed batch. All need cpus_read_lock(). */
int rawpmu_held_add(struct rawpmu_call *call, u32 cpu, const struct rawpmu_register *reg,
		    u64 original);
void rawpmu_held_written(u32 cpu, const struct rawpmu_register *reg, u32 address, u64 bits,
			 u64 value);
void rawpmu_held_forget_unwritten(struct rawpmu_context *ctx);

/* All of a context's PMU registers have one claim between them. */
bool rawpmu_held_has_claim(const struct rawpmu_context *ctx);

/*
 * Puts back all that @ctx changed, and drops that claim. The kernel's log names a
 * register that does not take its original back. So does @call, unless it is NULL.
 */
int rawpmu_held_restore_for(struct rawpmu_call *call, struct rawpmu_context *ctx);

static inline void rawpmu_held_restore(struct rawpmu_context *ctx)
{
	rawpmu_held_restore_for(NULL, ctx);
}

/**
 * struct rawpmu_held_state - how a held register is now
 * @value: what it holds, or will hold once its CPU is back
 * @overwritten: something else has changed bits that were written
 * @offline: its CPU is
 */
struct rawpmu_held_state {
	u64 value;
	bool overwritten;
	bool offline;
};

/* Asks its CPU. Takes cpus_read_lock(). */
struct rawpmu_held_state rawpmu_held_state(const struct rawpmu_held *held);

/* The rest act on this CPU, with interrupts off. */

/* The claim is only advisory, and perf has moved into the register. */
bool rawpmu_held_lost(const struct rawpmu_held *held);

/*
 * Gives @bits of @reg a @value that they have had before, or their @original one.
 * False, with a line in the kernel's log, if the CPU rejects or ignores it.
 */
bool rawpmu_held_update(const struct rawpmu_register *reg, u64 bits, u64 value);
bool rawpmu_held_put_back(const struct rawpmu_register *reg, u64 bits, u64 original);

#endif
