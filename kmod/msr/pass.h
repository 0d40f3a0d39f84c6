/* SPDX-License-Identifier: GPL-2.0 */
/* A batch with writes, on one CPU. */
#ifndef RAWPMU_MSR_PASS_H
#define RAWPMU_MSR_PASS_H

#include "arch.h"
#include "job.h"
#include "rules.h"

/* How a pass ended. write.c puts each failure into words. */
enum rawpmu_pass_outcome {
	RAWPMU_PASS_DONE,
	RAWPMU_PASS_UNREADABLE,
	RAWPMU_PASS_NO_KNOWN_BITS,
	RAWPMU_PASS_PART_OF_COMMAND,
	RAWPMU_PASS_NEEDS_UNDO,
	RAWPMU_PASS_FINAL,
	RAWPMU_PASS_UNSAFE,
	RAWPMU_PASS_LOCKS,
	RAWPMU_PASS_FORBIDDEN,
	RAWPMU_PASS_TOO_WIDE,
	RAWPMU_PASS_REJECTED,
	RAWPMU_PASS_IGNORED,
};

/**
 * struct rawpmu_pass - the batch on one CPU
 * @job: the batch, after rawpmu_msr_look_up()
 * @cpu: the CPU
 * @values: its row of the job's
 * @dry_run: check the writes, but do not make them
 * @reached: the access that failed, or the number of accesses
 * @outcome: how that failed
 * @read_back: what the latest write left in its register
 */
struct rawpmu_pass {
	struct rawpmu_msr_job *job;
	u32 cpu;
	u64 *values;
	bool dry_run;
	unsigned int reached;
	enum rawpmu_pass_outcome outcome;
	u64 read_back;
};

/**
 * struct rawpmu_write - one write on one CPU
 * @op: the access, with RAWPMU_MSR_OP_KNOWN_BITS applied
 * @reg: its register
 * @permit: what the requester may do to that
 * @before: what it held. For a command this is 0, so its mask has the bits that may be set.
 * @value: what is written
 * @result: what the register should hold afterwards
 * @bits: those that the write can change
 * @final: it cannot be undone, and is not saved
 */
struct rawpmu_write {
	struct rawpmu_msr_op op;
	struct rawpmu_register reg;
	struct rawpmu_permit permit;
	u64 before;
	u64 value;
	u64 result;
	u64 bits;
	bool final;
};

struct rawpmu_pass rawpmu_pass_on(struct rawpmu_msr_job *job, unsigned int row);

/* Describes access number @i by the value that it found. False if it is a read. */
bool rawpmu_pass_get_write(const struct rawpmu_pass *pass, unsigned int i,
			   struct rawpmu_write *write);

/* On the pass's CPU, reads the value that access @i finds. False if the read faults. */
bool rawpmu_pass_read(const struct rawpmu_pass *pass, unsigned int i, u64 *value);

/* Runs the pass on its CPU, and undoes it if it fails. Nonzero if the CPU is offline. */
int rawpmu_pass_run(struct rawpmu_pass *pass);
void rawpmu_pass_undo(struct rawpmu_pass *pass);

/* How many accesses were made. The CPU may have ignored only some bits of the last. */
static inline unsigned int rawpmu_pass_made(const struct rawpmu_pass *pass)
{
	return pass->reached + (pass->outcome == RAWPMU_PASS_IGNORED);
}

static inline struct rawpmu_permit rawpmu_built_in_permit(const struct rawpmu_register *reg)
{
	return (struct rawpmu_permit){ reg->writable, reg->unsafe, reg->clearable };
}

/* What @job's requester may do to @reg, if the loaded allowlist gives it @mask. */
struct rawpmu_permit rawpmu_permit_of(const struct rawpmu_msr_job *job,
				      const struct rawpmu_register *reg, u64 mask);

#endif
