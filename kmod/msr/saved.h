/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers that contexts have changed, with their saved values. All of this needs
 * rawpmu_control_lock. Changes also hold off CPU hotplug, whose callbacks then need no lock.
 */
#ifndef RAWPMU_MSR_SAVED_H
#define RAWPMU_MSR_SAVED_H

#include "arch.h"
#include "claim/reg_lock.h"

/**
 * struct rawpmu_saved_msr - one changed register of one CPU
 * @in_context: in @ctx's saved_msrs
 * @on_cpu: among those of @cpu, oldest first
 * @ctx: who changed it
 * @stamp: higher for one that was written more recently, on any CPU
 * @cpu: its CPU
 * @address: as last written
 * @reg: its description
 * @reg_lock: on its unit, unless an older register of @ctx has locked that
 * @written: the batch that added it has succeeded
 * @by_member: the last write was made under a grant, without CAP_SYS_RAWIO
 * @aliased: it was written at another address too, whose grant nobody remembers
 * @bits: those that writes may have changed
 * @original: what it held before
 * @value: what the last write left in it
 * @last_seen: what it held when its CPU went offline or to sleep, or a sibling came or went
 * @taken_by_perf: perf was using it by then
 */
struct rawpmu_saved_msr {
	struct list_head in_context;
	struct list_head on_cpu;
	struct rawpmu_context *ctx;
	u64 stamp;
	u32 cpu;
	u32 address;
	struct rawpmu_register reg;
	struct rawpmu_reg_lock reg_lock;
	bool written;
	bool by_member;
	bool aliased;
	u64 bits;
	u64 original;
	u64 value;
	u64 last_seen;
	bool taken_by_perf;
};

DECLARE_PER_CPU(struct list_head, rawpmu_saved_msrs);

void rawpmu_saved_init(void);

/* NULL if nobody has changed the register that has this @canonical. */
struct rawpmu_saved_msr *rawpmu_saved_find(u32 cpu, u32 canonical);

/* EBUSY if someone else uses @reg. */
int rawpmu_saved_check_free(struct rawpmu_request *req, u32 cpu, const struct rawpmu_register *reg);

/* These run before a write, after it, and after a failed batch. All need cpus_read_lock(). */
int rawpmu_saved_add(struct rawpmu_request *req, u32 cpu, const struct rawpmu_register *reg,
		     u64 original, bool by_member);
void rawpmu_saved_written(u32 cpu, const struct rawpmu_register *reg, u32 address, u64 bits,
			  u64 value, bool by_member);
void rawpmu_saved_forget_unwritten(struct rawpmu_context *ctx);

/* Whether @ctx holds a write that was made with CAP_SYS_RAWIO. */
bool rawpmu_saved_has_privileged(const struct rawpmu_context *ctx);

/* A context takes the claim once for all the PMU registers that it has changed. */
bool rawpmu_saved_has_claim(const struct rawpmu_context *ctx);

/*
 * Puts back all that @ctx changed, and drops that claim. The kernel's log names a
 * register that does not take its original back. So does @req, unless it is NULL.
 */
int rawpmu_saved_restore(struct rawpmu_request *req, struct rawpmu_context *ctx);

/**
 * struct rawpmu_saved_state - how a changed register is now
 * @value: what it holds, or will hold once its CPU is back
 * @overwritten: something else has changed bits that were written
 * @offline: its CPU is offline
 */
struct rawpmu_saved_state {
	u64 value;
	bool overwritten;
	bool offline;
};

/* Reads it on its CPU. Takes cpus_read_lock(). */
struct rawpmu_saved_state rawpmu_saved_state(const struct rawpmu_saved_msr *saved);

/* The rest act on this CPU, with interrupts off. */

/*
 * Reads @reg into *@now, and returns whether @bits fail to hold their @value. False for
 * a register that cannot be expected to: a command, or one that is running.
 */
bool rawpmu_register_differs(const struct rawpmu_register *reg, u64 bits, u64 value, u64 *now);

/* Whether perf has started to use the register, as it can where the claim is only advisory. */
bool rawpmu_saved_taken_by_perf(const struct rawpmu_saved_msr *saved);

/*
 * Gives @bits of @reg a @value that they have had before, or their @original one.
 * False, with a line in the kernel's log, if the CPU rejects or ignores it.
 * A command is not written, since it would act again.
 */
bool rawpmu_saved_update(const struct rawpmu_register *reg, u64 bits, u64 value);
bool rawpmu_saved_put_back(const struct rawpmu_register *reg, u64 bits, u64 original);

#endif
