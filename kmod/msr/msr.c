// SPDX-License-Identifier: GPL-2.0
/* Batches: who may run them, reading, and the context that keeps writes. */
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core/context.h"
#include "msr.h"
#include "saved.h"
#include "x86/msr/registers.h"

#define READS_IN_A_ROW	8
#define WRITE_OPTIONS	(RAWPMU_MSR_OP_KNOWN_BITS | RAWPMU_MSR_OP_NO_READ_BACK)

/* The module's own context, while it holds anything; rawpmu_control_lock. */
static struct rawpmu_context *keeper;

int rawpmu_msr_require_writing(struct rawpmu_call *call)
{
	if (security_locked_down(LOCKDOWN_MSR))
		return rawpmu_refuse(call, -EPERM, "kernel lockdown forbids writing MSRs");
	return 0;
}

int rawpmu_msr_refuse_cpu(struct rawpmu_call *call, u32 cpu)
{
	if (cpu < nr_cpu_ids && cpu_present(cpu))
		return rawpmu_refuse(call, -ENXIO, "CPU %u is offline", cpu);
	return rawpmu_refuse(call, -ENXIO, "there is no CPU %u", cpu);
}

int rawpmu_msr_refuse_absent(struct rawpmu_call *call, u32 cpu, u32 address)
{
	return rawpmu_refuse(call, -EIO, "CPU %u has no MSR %#x, or none that can be read", cpu,
			     address);
}

static int check_request(struct rawpmu_call *call, u32 flags)
{
	if (flags & ~RAWPMU_MSR_KEEP)
		return rawpmu_refuse(call, -EINVAL, "unknown flags %#x", flags & ~RAWPMU_MSR_KEEP);
	return rawpmu_may_access_msrs(call);
}

int rawpmu_msr_job_alloc(struct rawpmu_call *call, struct rawpmu_msr_job *job)
{
	size_t nr_values = (size_t)job->nr_cpus * job->nr_ops;
	int err = check_request(call, job->flags);

	if (err)
		return err;
	if (!job->nr_ops || job->nr_ops > RAWPMU_MSR_MAX_OPS)
		return rawpmu_refuse(call, -EINVAL, "a batch has from 1 to %u accesses, not %u",
				     RAWPMU_MSR_MAX_OPS, job->nr_ops);
	if (!job->nr_cpus || job->nr_cpus > nr_cpu_ids)
		return rawpmu_refuse(call, -EINVAL, "a batch here runs on 1 to %u CPUs, not %u",
				     nr_cpu_ids, job->nr_cpus);

	/* Not charged to the user: it is bounded, privileged and freed before the call ends. */
	job->ops = kvmalloc(job->nr_ops * sizeof(*job->ops) + nr_values * sizeof(*job->values) +
			    job->nr_cpus * sizeof(*job->cpus), GFP_KERNEL);
	if (!job->ops)
		return -ENOMEM;
	job->values = (u64 *)(job->ops + job->nr_ops);
	job->cpus = (u32 *)(job->values + nr_values);
	return 0;
}

void rawpmu_msr_job_free(struct rawpmu_msr_job *job)
{
	kvfree(job->ops);
}

static int check_write(struct rawpmu_call *call, const struct rawpmu_msr_op *op)
{
	if ((op->flags & ~WRITE_OPTIONS) != RAWPMU_MSR_OP_WRITE)
		return rawpmu_refuse(call, -EINVAL,
				     "the access to MSR %#x has unknown flags, or is a read with a value",
				     op->address);
	if (op->value & op->preserve || op->preserve == U64_MAX)
		return rawpmu_refuse(call, -EINVAL,
				     "the write to MSR %#x preserves bits that it sets, or all bits",
				     op->address);
	return 0;
}

static int check_cpus(struct rawpmu_call *call, const struct rawpmu_msr_job *job)
{
	unsigned int i, j;

	for (i = 0; i < job->nr_cpus; i++) {
		u32 cpu = job->cpus[i];

		if (cpu >= nr_cpu_ids || !cpu_online(cpu))
			return rawpmu_msr_refuse_cpu(call, cpu);
		for (j = 0; j < i; j++) {
			if (job->cpus[j] == cpu)
				return rawpmu_refuse(call, -EINVAL, "CPU %u is given twice", cpu);
		}
	}
	return 0;
}

static bool only_reads(const struct rawpmu_msr_job *job)
{
	const struct rawpmu_msr_op *op, *end = job->ops + job->nr_ops;
	u64 extras = 0;

#pragma GCC unroll 8
	for (op = job->ops; op != end; op++) {
		extras |= op->flags;
		extras |= op->value;
		extras |= op->preserve;
	}
	return !extras;
}

static int check_writes(struct rawpmu_call *call, const struct rawpmu_msr_job *job)
{
	const struct rawpmu_msr_op *op;
	int err = 0;

	for (op = job->ops; op < job->ops + job->nr_ops && !err; op++) {
		if (op->flags || op->value || op->preserve)
			err = check_write(call, op);
	}
	return err ?: rawpmu_msr_require_writing(call);
}

int rawpmu_msr_check(struct rawpmu_call *call, struct rawpmu_msr_job *job)
{
	job->writes = !only_reads(job);
	return (job->writes ? check_writes(call, job) : 0) ?: check_cpus(call, job);
}

struct reading {
	const struct rawpmu_msr_job *job;
	u64 *values;
	const struct rawpmu_msr_op *failed;
};

/* A read is four instructions, so a loop around each would double the cost. */
static void read_here(void *data)
{
	struct reading *reading = data;
	const struct rawpmu_msr_op *ops = reading->job->ops;
	size_t count = reading->job->nr_ops, i;
	u64 *values = reading->values;

	for (; count >= READS_IN_A_ROW; count -= READS_IN_A_ROW) {
#pragma GCC unroll 8
		for (i = 0; i < READS_IN_A_ROW; i++) {
			if (rawpmu_register_read(ops[i].address, &values[i]))
				goto failed;
		}
		ops += READS_IN_A_ROW;
		values += READS_IN_A_ROW;
	}
	for (i = 0; i < count; i++) {
		if (rawpmu_register_read(ops[i].address, &values[i]))
			goto failed;
	}
	return;

failed:
	reading->failed = &ops[i];
}

/* Reads take no lock. */
static int read_all(struct rawpmu_call *call, struct rawpmu_msr_job *job)
{
	struct reading reading = { job, job->values };
	unsigned int i;

	for (i = 0; i < job->nr_cpus; i++, reading.values += job->nr_ops) {
		if (i)
			cond_resched();
		if (smp_call_function_single(job->cpus[i], read_here, &reading, true))
			return rawpmu_msr_refuse_cpu(call, job->cpus[i]);
		if (reading.failed)
			return rawpmu_msr_refuse_absent(call, job->cpus[i], reading.failed->address);
	}
	return 0;
}

static void close_keeper(void)
{
	if (keeper)
		rawpmu_context_close(keeper);
	keeper = NULL;
}

static int write_as_keeper(struct rawpmu_call *call, void *job)
{
	struct rawpmu_context *callers = call->ctx, *ctx = keeper ?: rawpmu_context_open();
	int err;

	if (IS_ERR(ctx))
		return rawpmu_refuse_context(call, PTR_ERR(ctx));
	keeper = ctx;

	keeper->is_modules = true;
	call->ctx = keeper;
	err = rawpmu_msr_write(call, job);
	call->ctx = callers;

	if (list_empty(&keeper->held_msrs))
		close_keeper();
	return err;
}

static int write_and_keep(struct rawpmu_call *call, struct rawpmu_msr_job *job)
{
	int err;

	/* A netlink request can still arrive after unloading has closed the keeper. */
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	err = rawpmu_control(call, write_as_keeper, job);
	module_put(THIS_MODULE);
	return err;
}

static int write_as_caller(struct rawpmu_call *call, void *job)
{
	return rawpmu_msr_write(call, job);
}

int rawpmu_msr_run(struct rawpmu_call *call, struct rawpmu_msr_job *job)
{
	if (!job->writes)
		return read_all(call, job);
	if (job->flags & RAWPMU_MSR_KEEP)
		return write_and_keep(call, job);
	return rawpmu_control(call, write_as_caller, job);
}

static int restore(struct rawpmu_call *call, void *ctx)
{
	return ctx ? rawpmu_held_restore_for(call, ctx) : 0;
}

static int restore_kept(struct rawpmu_call *call, void *unused)
{
	int err = restore(call, keeper);

	close_keeper();
	return err;
}

/* Lockdown does not stand in the way: this only takes changes back. */
int rawpmu_msr_restore(struct rawpmu_call *call, struct rawpmu_msr_restore *request)
{
	int err = check_request(call, request->flags);

	if (err)
		return err;
	return rawpmu_control(call, request->flags & RAWPMU_MSR_KEEP ? restore_kept : restore,
			      call->ctx);
}

int __init rawpmu_msr_init(void)
{
	rawpmu_held_init();
	return rawpmu_park_init();
}

void rawpmu_msr_exit(void)
{
	rawpmu_control(NULL, restore_kept, NULL);
	rawpmu_park_exit();
	rawpmu_msr_allowlist_exit();
}
