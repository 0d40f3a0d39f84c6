// SPDX-License-Identifier: GPL-2.0
/*
 * A batch with writes is all or nothing. A dry run, which only reads, finds every
 * mistake except a value that the CPU rejects or ignores. If that happens, the
 * writes made so far are undone, newest first.
 */
#include <linux/cpu.h>
#include <linux/panic.h>

#include "allowlist.h"
#include "claim/claim.h"
#include "core/notice.h"
#include "rules.h"
#include "saved.h"
#include "write.h"

enum outcome { DONE, UNREADABLE, NO_KNOWN_BITS, FORBIDDEN, TOO_WIDE, REJECTED, IGNORED };

/* The batch on one CPU, which got as far as access number @reached. */
struct pass {
	const struct rawpmu_msr_job *job;
	u32 cpu;
	u64 *values;
	bool dry_run;
	unsigned int reached;
	enum outcome outcome;
	u64 read_back;
};

/* One write on one CPU. */
struct write {
	struct rawpmu_msr_op op;
	struct rawpmu_register reg;
	struct rawpmu_permit permit;
	u64 before;
};

static struct pass pass_on(const struct rawpmu_msr_job *job, unsigned int row)
{
	return (struct pass){
		.job = job,
		.cpu = job->cpus[row],
		.values = job->values + row * job->nr_ops,
	};
}

static struct rawpmu_permit built_in_permit(const struct rawpmu_register *reg)
{
	return (struct rawpmu_permit){ reg->writable, reg->unsafe, reg->clearable };
}

/* False if access number @i is a read. */
static bool get_write(const struct pass *pass, unsigned int i, struct write *write)
{
	write->op = pass->job->ops[i];
	if (!(write->op.flags & RAWPMU_MSR_OP_WRITE))
		return false;
	write->reg = rawpmu_arch_msr_describe(pass->cpu, write->op.address);
	write->permit = built_in_permit(&write->reg);
	write->permit.writable |= rawpmu_msr_loaded_mask(write->op.address);
	write->before = pass->values[i];
	if (write->op.flags & RAWPMU_MSR_OP_KNOWN_BITS) {
		write->op.value &= write->reg.writable;
		write->op.preserve |= ~write->reg.writable;
	}
	if (write->op.flags & RAWPMU_MSR_OP_NO_READ_BACK)
		write->reg.is_command = true;
	return true;
}

static u64 value_of(const struct write *write)
{
	return rawpmu_write_value(write->permit, &write->op, write->before);
}

static u64 forbidden_in(const struct write *write)
{
	return rawpmu_write_forbidden(write->permit, &write->op, write->before);
}

/* What the register should hold afterwards. */
static u64 result_of(const struct write *write)
{
	u64 value = value_of(write);

	return write->reg.narrow ? sign_extend64(value, 31) & write->reg.writable : value;
}

/* The bits that the write can change. */
static u64 bits_of(const struct write *write)
{
	return write->reg.narrow ? write->reg.writable :
				   rawpmu_write_bits(write->permit, &write->op);
}

/* A 32-bit value is meant to have its sign extended. A wider one would lose its top. */
static bool is_too_wide(const struct write *write)
{
	return !write->reg.is_command && upper_32_bits(value_of(write)) &&
	       result_of(write) != value_of(write);
}

static enum outcome write_here(struct pass *pass, const struct write *write)
{
	if (rawpmu_arch_msr_write(write->op.address, value_of(write)))
		return REJECTED;
	if (rawpmu_register_differs(&write->reg, bits_of(write), result_of(write),
				    &pass->read_back))
		return IGNORED;
	return DONE;
}

static enum outcome access(struct pass *pass, unsigned int i)
{
	u32 address = pass->job->ops[i].address;
	struct write write;

	if (rawpmu_arch_msr_read(address, &pass->values[i]))
		return UNREADABLE;
	if (!get_write(pass, i, &write))
		return DONE;
	if (write.op.preserve == U64_MAX)
		return NO_KNOWN_BITS;
	if (forbidden_in(&write))
		return FORBIDDEN;
	if (is_too_wide(&write))
		return TOO_WIDE;
	return pass->dry_run ? DONE : write_here(pass, &write);
}

static void undo_here(void *data)
{
	const struct pass *pass = data;
	/* The CPU may have taken some bits of a write, and ignored only the others. */
	unsigned int i = pass->reached + (pass->outcome == IGNORED);
	struct write write;

	while (i--) {
		if (get_write(pass, i, &write))
			rawpmu_saved_put_back(&write.reg, bits_of(&write), write.before);
	}
}

static void run_here(void *data)
{
	struct pass *pass = data;

	for (pass->reached = 0; pass->reached < pass->job->nr_ops; pass->reached++) {
		pass->outcome = access(pass, pass->reached);
		if (pass->outcome != DONE)
			break;
	}
	if (pass->outcome != DONE && !pass->dry_run)
		undo_here(pass);
}

static int refuse_forbidden(struct rawpmu_request *req, const struct write *write)
{
	u32 address = write->op.address;
	u64 bits = forbidden_in(write);
	u64 mask = bits | rawpmu_msr_loaded_mask(address);
	const char *reason = "";

	if (!write->permit.writable)
		return rawpmu_refuse(req, -EACCES,
				     "MSR %#x is not in the allowlist; this line would permit the write: 0x%08X 0x%016llX",
				     address, address, mask);
	if (bits & write->reg.unsafe)
		reason = " (interrupts, or writes to memory)";
	else if (write->reg.writable)
		reason = " (reserved, or not the PMU's)";
	return rawpmu_refuse(req, -EACCES,
			     "bits %#llx of MSR %#x are not in the allowlist%s; this line would permit the write: 0x%08X 0x%016llX",
			     bits, address, reason, address, mask);
}

static int refuse_write(struct rawpmu_request *req, const struct pass *pass,
			const struct write *write)
{
	u32 address = write->op.address;
	u64 value = value_of(write);

	switch (pass->outcome) {
	case NO_KNOWN_BITS:
		return rawpmu_refuse(req, -EACCES,
				     "on CPU %u, the built-in allowlist has none of those bits of MSR %#x: give a value",
				     pass->cpu, address);
	case FORBIDDEN:
		return refuse_forbidden(req, write);
	case TOO_WIDE:
		return rawpmu_refuse(req, -EIO,
				     "CPU %u would ignore the top of %#llx, as MSR %#x takes 32 bits and extends their sign%s%s",
				     pass->cpu, value, address,
				     write->reg.canonical_name ? ": write " : "",
				     write->reg.canonical_name ?: "");
	case IGNORED:
		return rawpmu_refuse(req, -EIO,
				     "CPU %u ignored bits %#llx of the write to MSR %#x: it read back as %#llx, not %#llx",
				     pass->cpu,
				     (pass->read_back ^ result_of(write)) & bits_of(write),
				     address, pass->read_back, result_of(write));
	default:
		return rawpmu_refuse(req, -EIO,
				     "CPU %u rejected %#llx for MSR %#x: a reserved bit is set, or the register is read-only",
				     pass->cpu, value, address);
	}
}

static int run(struct rawpmu_request *req, struct pass *pass)
{
	struct write write;

	if (smp_call_function_single(pass->cpu, run_here, pass, true))
		return rawpmu_msr_refuse_cpu(req, pass->cpu);
	if (pass->outcome == DONE)
		return 0;
	if (pass->outcome == UNREADABLE || !get_write(pass, pass->reached, &write))
		return rawpmu_msr_refuse_absent(req, pass->cpu,
						pass->job->ops[pass->reached].address);
	return refuse_write(req, pass, &write);
}

/*
 * Leaves in job->values what the registers hold before any write. A register
 * that several CPUs share thus has the same original on each.
 */
static int dry_run(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	unsigned int row;
	int err = 0;

	for (row = 0; row < job->nr_cpus && !err; row++) {
		struct pass pass = pass_on(job, row);

		pass.dry_run = true;
		err = run(req, &pass);
	}
	return err;
}

typedef int write_visitor(struct rawpmu_request *req, u32 cpu, const struct write *write);

/* Stops at the first result that is not 0. */
static int visit_writes(struct rawpmu_request *req, const struct rawpmu_msr_job *job,
			write_visitor *visit)
{
	unsigned int row, i;
	struct write write;
	int result = 0;

	for (row = 0; row < job->nr_cpus && !result; row++) {
		struct pass pass = pass_on(job, row);

		for (i = 0; i < job->nr_ops && !result; i++) {
			if (get_write(&pass, i, &write))
				result = visit(req, pass.cpu, &write);
		}
		cond_resched();
	}
	return result;
}

static int needs_claim(struct rawpmu_request *req, u32 cpu, const struct write *write)
{
	return write->reg.claims;
}

static int check_free(struct rawpmu_request *req, u32 cpu, const struct write *write)
{
	return rawpmu_saved_check_free(req, cpu, &write->reg);
}

static int save(struct rawpmu_request *req, u32 cpu, const struct write *write)
{
	return rawpmu_saved_add(req, cpu, &write->reg, write->before);
}

/* A write outside the built-in allowlist taints the kernel, beforehand so that a crash shows it. */
static int taint(struct rawpmu_request *req, u32 cpu, const struct write *write)
{
	if (rawpmu_write_forbidden(built_in_permit(&write->reg), &write->op, write->before))
		add_taint(TAINT_CPU_OUT_OF_SPEC, LOCKDEP_STILL_OK);
	return 0;
}

static int record(struct rawpmu_request *req, u32 cpu, const struct write *write)
{
	rawpmu_saved_written(cpu, &write->reg, write->op.address, bits_of(write), result_of(write));
	rawpmu_notice_register(RAWPMU_NOTICE_KIND_WRITTEN, req->ctx, cpu, write->op.address,
			       write->before, result_of(write));
	rawpmu_notice_make_room();
	return 0;
}

static int perform(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	unsigned int row;
	struct pass pass;
	int err;

	for (row = 0; row < job->nr_cpus; row++) {
		pass = pass_on(job, row);
		err = run(req, &pass);
		if (err)
			goto undo;
	}
	return 0;

undo:
	while (row--) {
		pass = pass_on(job, row);
		pass.reached = job->nr_ops;
		smp_call_function_single(pass.cpu, undo_here, &pass, true);
	}
	return err;
}

static int write_all(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	int err;

	cpus_read_lock();
	err = dry_run(req, job) ?: visit_writes(req, job, save) ?:
	      visit_writes(req, job, taint) ?: perform(req, job);
	if (err)
		rawpmu_saved_forget_unwritten(req->ctx);
	else
		visit_writes(req, job, record);
	cpus_read_unlock();
	return err;
}

int rawpmu_msr_write(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	bool had_claim = rawpmu_saved_has_claim(req->ctx);
	int err;

	if (!visit_writes(req, job, needs_claim))
		return write_all(req, job);

	/* Check first, so that a bad batch leaves the watchdog alone. write_all() checks again. */
	err = dry_run(req, job) ?: visit_writes(req, job, check_free) ?:
	      rawpmu_claim_take(req);
	if (err)
		return err;
	err = write_all(req, job);
	if (err || had_claim)
		rawpmu_claim_drop(req->ctx);
	return err;
}
