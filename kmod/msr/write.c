// SPDX-License-Identifier: GPL-2.0
/*
 * A batch with writes is all or nothing. A dry run, which only reads, finds every
 * mistake except a value that the CPU rejects or ignores. If that happens, the
 * writes made so far are undone, newest first. Those that cannot be undone stay,
 * and the refusal says so.
 */
#include <linux/cpu.h>
#include <linux/panic.h>

#include "claim/claim.h"
#include "core/notice.h"
#include "needs.h"
#include "pass.h"
#include "saved.h"
#include "write.h"

static int refuse_forbidden(struct rawpmu_request *req, struct rawpmu_msr_job *job,
			    const struct rawpmu_write *write)
{
	u64 bits = rawpmu_write_forbidden(write->permit, &write->op, write->before);
	const char *reason = "";

	if (bits & write->reg.unsafe)
		reason = " (interrupts, or writes to memory)";
	else if (write->reg.writable && !job->by_member)
		reason = " (reserved, or not the PMU's)";

	if (write->permit.writable)
		rawpmu_explain(req, "bits %#llx of MSR %#x are not in the allowlist%s", bits,
			       write->op.address, reason);
	else if (job->by_member)
		rawpmu_explain(req, "the allowlist lets your groups only read MSR %#x",
			       write->op.address);
	else
		rawpmu_explain(req, "MSR %#x is not in the allowlist", write->op.address);
	return -EACCES;
}

static int refuse_final(struct rawpmu_request *req, const struct rawpmu_write *write)
{
	const char *kind = "gives up its undo";

	if (write->reg.is_command)
		kind = "is a command, which cannot be undone";
	else if (!(write->op.flags & RAWPMU_MSR_OP_NO_UNDO))
		kind = "sets a lock bit, which cannot be undone";
	return rawpmu_refuse(req, -EINVAL,
			     "the write to MSR %#x %s, so it cannot be temporary: make it a kept write, with no CMD",
			     write->op.address, kind);
}

static int refuse_write(struct rawpmu_request *req, const struct rawpmu_pass *pass,
			const struct rawpmu_write *write)
{
	u32 address = write->op.address;

	switch (pass->outcome) {
	case RAWPMU_PASS_NO_KNOWN_BITS:
		return rawpmu_refuse(req, -EACCES,
				     "on CPU %u, the built-in allowlist has none of those bits of MSR %#x: give a value",
				     pass->cpu, address);
	case RAWPMU_PASS_PART_OF_COMMAND:
		return rawpmu_refuse(req, -EINVAL,
				     "MSR %#x takes commands, and does not hold the last one: write all 64 bits",
				     address);
	case RAWPMU_PASS_NEEDS_UNDO:
		return rawpmu_refuse(req, -EINVAL,
				     "MSR %#x belongs to the PMU, so its write must be undone for perf",
				     address);
	case RAWPMU_PASS_FINAL:
		return refuse_final(req, write);
	case RAWPMU_PASS_UNSAFE:
		return rawpmu_refuse(req, -EPERM,
				     "bits %#llx of MSR %#x cause interrupts or writes to memory, which needs CAP_SYS_RAWIO",
				     write->op.value & write->reg.unsafe, address);
	case RAWPMU_PASS_LOCKS:
		return rawpmu_refuse(req, -EPERM,
				     "the write to MSR %#x sets a lock bit, which needs CAP_SYS_RAWIO",
				     address);
	case RAWPMU_PASS_FORBIDDEN:
		return refuse_forbidden(req, pass->job, write);
	case RAWPMU_PASS_TOO_WIDE:
		return rawpmu_refuse(req, -EIO,
				     "CPU %u would ignore the top of %#llx, as MSR %#x takes 32 bits and extends their sign%s%s",
				     pass->cpu, write->value, address,
				     write->reg.canonical_name ? ": write " : "",
				     write->reg.canonical_name ?: "");
	case RAWPMU_PASS_IGNORED:
		return rawpmu_refuse(req, -EIO,
				     "CPU %u ignored bits %#llx of the write to MSR %#x: it read back as %#llx, not %#llx",
				     pass->cpu, (pass->read_back ^ write->result) & write->bits,
				     address, pass->read_back, write->result);
	default:
		return rawpmu_refuse(req, -EIO,
				     "CPU %u rejected %#llx for MSR %#x: a reserved bit is set, or the register is read-only",
				     pass->cpu, write->value, address);
	}
}

static int run(struct rawpmu_request *req, struct rawpmu_pass *pass)
{
	struct rawpmu_write write;

	if (rawpmu_pass_run(pass))
		return rawpmu_msr_refuse_cpu(req, pass->cpu);
	if (pass->outcome == RAWPMU_PASS_DONE)
		return 0;
	if (pass->outcome == RAWPMU_PASS_UNREADABLE ||
	    !rawpmu_pass_get_write(pass, pass->reached, &write))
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
	int err;

	for (row = 0; row < job->nr_cpus; row++) {
		struct rawpmu_pass pass = rawpmu_pass_on(job, row);

		pass.dry_run = true;
		err = run(req, &pass);
		if (pass.outcome == RAWPMU_PASS_FORBIDDEN)
			return rawpmu_msr_refuse_with_needs(req, job);
		if (err)
			return err;
	}
	return 0;
}

typedef int write_visitor(struct rawpmu_request *req, const struct rawpmu_pass *pass,
			  const struct rawpmu_write *write);

/* Stops at the first result that is not 0. */
static int visit_writes(struct rawpmu_request *req, struct rawpmu_msr_job *job,
			write_visitor *visit)
{
	struct rawpmu_write write;
	unsigned int row, i;
	int result = 0;

	for (row = 0; row < job->nr_cpus && !result; row++) {
		struct rawpmu_pass pass = rawpmu_pass_on(job, row);

		for (i = 0; i < job->nr_ops && !result; i++) {
			if (rawpmu_pass_get_write(&pass, i, &write))
				result = visit(req, &pass, &write);
		}
		cond_resched();
	}
	return result;
}

static int needs_claim(struct rawpmu_request *req, const struct rawpmu_pass *pass,
		       const struct rawpmu_write *write)
{
	return write->reg.claims;
}

static int check_free(struct rawpmu_request *req, const struct rawpmu_pass *pass,
		      const struct rawpmu_write *write)
{
	return rawpmu_saved_check_free(req, pass->cpu, &write->reg);
}

static int save(struct rawpmu_request *req, const struct rawpmu_pass *pass,
		const struct rawpmu_write *write)
{
	if (write->final)
		return check_free(req, pass, write);
	return rawpmu_saved_add(req, pass->cpu, &write->reg, write->before, pass->job->by_member);
}

/* A write outside the built-in allowlist taints the kernel, beforehand so that a crash shows it. */
static int taint(struct rawpmu_request *req, const struct rawpmu_pass *pass,
		 const struct rawpmu_write *write)
{
	if (rawpmu_write_forbidden(rawpmu_built_in_permit(&write->reg), &write->op, write->before))
		add_taint(TAINT_CPU_OUT_OF_SPEC, LOCKDEP_STILL_OK);
	return 0;
}

static void announce(struct rawpmu_request *req, u32 cpu, const struct rawpmu_write *write)
{
	rawpmu_notice_register(RAWPMU_NOTICE_KIND_WRITTEN, req->ctx, cpu, write->op.address,
			       write->before, write->result);
	rawpmu_notice_make_room();
}

static int record(struct rawpmu_request *req, const struct rawpmu_pass *pass,
		  const struct rawpmu_write *write)
{
	if (!write->final)
		rawpmu_saved_written(pass->cpu, &write->reg, write->op.address, write->bits,
				     write->result, pass->job->by_member);
	announce(req, pass->cpu, write);
	return 0;
}

/* Announces the writes of a failed pass that stay, and returns how many there are. */
static unsigned int announce_final(struct rawpmu_request *req, const struct rawpmu_pass *pass)
{
	unsigned int count = 0, i;
	struct rawpmu_write write;

	for (i = 0; i < rawpmu_pass_made(pass); i++) {
		if (rawpmu_pass_get_write(pass, i, &write) && write.final) {
			announce(req, pass->cpu, &write);
			count++;
		}
	}
	return count;
}

static int perform(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	unsigned int row, staying;
	struct rawpmu_pass pass;
	int err;

	for (row = 0; row < job->nr_cpus; row++) {
		pass = rawpmu_pass_on(job, row);
		err = run(req, &pass);
		if (err)
			goto undo;
	}
	return 0;

undo:
	staying = announce_final(req, &pass);
	while (row--) {
		pass = rawpmu_pass_on(job, row);
		pass.reached = job->nr_ops;
		rawpmu_pass_undo(&pass);
		staying += announce_final(req, &pass);
	}
	if (staying)
		strlcat(req->why, "; writes that cannot be undone had already been made",
			sizeof(req->why));
	else if (err == -EACCES)
		return rawpmu_msr_refuse_with_needs(req, job);
	return err;
}

static int write_all(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	int err;

	cpus_read_lock();
	err = dry_run(req, job) ?: visit_writes(req, job, save) ?:
	      visit_writes(req, job, taint) ?: perform(req, job);
	if (!err)
		visit_writes(req, job, record);
	rawpmu_saved_forget_unwritten(req->ctx);
	cpus_read_unlock();
	return err;
}

int rawpmu_msr_write(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	bool had_claim = rawpmu_saved_has_claim(req->ctx);
	int err;

	/* Here in the worker, so that no write is made under a list that has been replaced. */
	rawpmu_msr_look_up(req, job);
	err = rawpmu_msr_refuse_unlisted(req, job);
	if (err)
		return err;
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
