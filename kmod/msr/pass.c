// SPDX-License-Identifier: GPL-2.0
/* Checking, making and undoing a batch's writes on one CPU, with interrupts off. */
#include <linux/smp.h>

#include "pass.h"
#include "saved.h"

struct rawpmu_pass rawpmu_pass_on(struct rawpmu_msr_job *job, unsigned int row)
{
	return (struct rawpmu_pass){
		.job = job,
		.cpu = job->cpus[row],
		.values = job->values + row * job->nr_ops,
	};
}

struct rawpmu_permit rawpmu_permit_of(const struct rawpmu_msr_job *job,
				      const struct rawpmu_register *reg, u64 mask)
{
	struct rawpmu_permit permit = rawpmu_built_in_permit(reg);

	/* The built-in allowlist gives a group nothing, and no grant gives it an unsafe bit. */
	if (job->by_member)
		return (struct rawpmu_permit){ mask & ~reg->unsafe, reg->unsafe };
	permit.writable |= mask;
	return permit;
}

static bool is_final(const struct rawpmu_write *write)
{
	return (write->reg.is_command && !write->reg.claims) ||
	       write->value & ~write->before & write->reg.locks ||
	       write->op.flags & RAWPMU_MSR_OP_NO_UNDO;
}

bool rawpmu_pass_get_write(const struct rawpmu_pass *pass, unsigned int i,
			   struct rawpmu_write *write)
{
	const struct rawpmu_msr_job *job = pass->job;

	write->op = job->ops[i];
	if (!(write->op.flags & RAWPMU_MSR_OP_WRITE))
		return false;
	write->reg = rawpmu_arch_msr_describe(pass->cpu, write->op.address);
	write->reg.no_read_back = test_bit(i, job->unheld);
	write->permit = rawpmu_permit_of(job, &write->reg, job->masks[i]);
	write->before = write->reg.is_command ? 0 : pass->values[i];
	if (write->op.flags & RAWPMU_MSR_OP_KNOWN_BITS) {
		write->op.value &= write->reg.writable;
		write->op.preserve |= ~write->reg.writable;
	}
	if (write->reg.ones) {
		write->op.preserve = ~write->op.value;
		write->op.value = write->reg.ones == RAWPMU_ONES_SET ? write->op.value : 0;
	}

	write->value = rawpmu_write_value(write->permit, &write->op, write->before);
	if (write->reg.narrow) {
		write->result = sign_extend64(write->value, 31) & write->reg.writable;
		write->bits = write->reg.writable;
	} else {
		write->result = write->value;
		write->bits = rawpmu_write_bits(write->permit, &write->op);
	}
	write->final = is_final(write);
	return true;
}

bool rawpmu_pass_read(const struct rawpmu_pass *pass, unsigned int i, u64 *value)
{
	const struct rawpmu_msr_op *op = &pass->job->ops[i];

	if (!rawpmu_arch_msr_read(op->address, value))
		return true;
	*value = 0;
	return op->flags & RAWPMU_MSR_OP_WRITE &&
	       rawpmu_arch_msr_describe(pass->cpu, op->address).write_only;
}

/* A 32-bit value is meant to have its sign extended. A wider one would lose its top. */
static bool is_too_wide(const struct rawpmu_write *write)
{
	return !(write->op.flags & RAWPMU_MSR_OP_NO_READ_BACK) && upper_32_bits(write->value) &&
	       write->result != write->value;
}

/* What no line of an allowlist would cure comes before what one would. */
static enum rawpmu_pass_outcome check(const struct rawpmu_msr_job *job,
				      const struct rawpmu_write *write)
{
	if (write->op.preserve == U64_MAX && write->op.flags & RAWPMU_MSR_OP_KNOWN_BITS)
		return RAWPMU_PASS_NO_KNOWN_BITS;
	if (write->final && write->reg.is_command && write->op.preserve)
		return RAWPMU_PASS_PART_OF_COMMAND;
	if (write->final && write->reg.claims)
		return RAWPMU_PASS_NEEDS_UNDO;
	if (write->final && !(job->flags & RAWPMU_MSR_KEEP))
		return RAWPMU_PASS_FINAL;
	if (job->by_member && write->op.value & write->reg.unsafe)
		return RAWPMU_PASS_UNSAFE;
	/* The rest of such a write could not be undone when the grant is taken away. */
	if (job->by_member && write->final && !write->reg.is_command)
		return RAWPMU_PASS_LOCKS;
	if (rawpmu_write_forbidden(write->permit, &write->op, write->before))
		return RAWPMU_PASS_FORBIDDEN;
	return is_too_wide(write) ? RAWPMU_PASS_TOO_WIDE : RAWPMU_PASS_DONE;
}

static enum rawpmu_pass_outcome write_here(struct rawpmu_pass *pass, unsigned int i,
					   const struct rawpmu_write *write)
{
	if (rawpmu_arch_msr_write(write->op.address, write->value))
		return RAWPMU_PASS_REJECTED;
	if (write->reg.is_command || write->op.flags & RAWPMU_MSR_OP_NO_UNDO ||
	    !rawpmu_register_differs(&write->reg, write->bits, write->result, &pass->read_back))
		return RAWPMU_PASS_DONE;
	if (!(write->op.flags & RAWPMU_MSR_OP_NO_READ_BACK))
		return RAWPMU_PASS_IGNORED;
	__set_bit(i, pass->job->unheld);
	return RAWPMU_PASS_DONE;
}

static enum rawpmu_pass_outcome access(struct rawpmu_pass *pass, unsigned int i)
{
	enum rawpmu_pass_outcome outcome;
	struct rawpmu_write write;

	if (!rawpmu_pass_read(pass, i, &pass->values[i]))
		return RAWPMU_PASS_UNREADABLE;
	if (!rawpmu_pass_get_write(pass, i, &write))
		return RAWPMU_PASS_DONE;
	outcome = check(pass->job, &write);
	return outcome != RAWPMU_PASS_DONE || pass->dry_run ? outcome : write_here(pass, i, &write);
}

static void undo_here(void *data)
{
	const struct rawpmu_pass *pass = data;
	unsigned int i = rawpmu_pass_made(pass);
	struct rawpmu_write write;

	while (i--) {
		if (rawpmu_pass_get_write(pass, i, &write) && !write.final)
			rawpmu_saved_put_back(&write.reg, write.bits, write.before);
	}
}

static void run_here(void *data)
{
	struct rawpmu_pass *pass = data;

	for (pass->reached = 0; pass->reached < pass->job->nr_ops; pass->reached++) {
		pass->outcome = access(pass, pass->reached);
		if (pass->outcome != RAWPMU_PASS_DONE)
			break;
	}
	if (pass->outcome != RAWPMU_PASS_DONE && !pass->dry_run)
		undo_here(pass);
}

int rawpmu_pass_run(struct rawpmu_pass *pass)
{
	return smp_call_function_single(pass->cpu, run_here, pass, true);
}

void rawpmu_pass_undo(struct rawpmu_pass *pass)
{
	smp_call_function_single(pass->cpu, undo_here, pass, true);
}
