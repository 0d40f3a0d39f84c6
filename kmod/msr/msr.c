// SPDX-License-Identifier: GPL-2.0
/* Running batches, and restoring what they wrote. */
#include <linux/smp.h>

#include "allowlist.h"
#include "hotplug.h"
#include "kept.h"
#include "msr.h"
#include "needs.h"
#include "saved.h"
#include "write.h"

struct reading {
	const struct rawpmu_msr_job *job;
	u64 *values;
	const struct rawpmu_msr_op *failed;
};

static void read_here(void *data)
{
	struct reading *reading = data;
	const struct rawpmu_msr_op *op = reading->job->ops, *end = op + reading->job->nr_ops;
	u64 *value = reading->values;

	while (op < end && !rawpmu_arch_msr_read(op->address, value++))
		op++;
	if (op < end)
		reading->failed = op;
}

/* Reads take no lock. */
static int read_all(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	struct reading reading = { job, job->values };
	unsigned int i;

	for (i = 0; i < job->nr_cpus; i++, reading.values += job->nr_ops) {
		if (i)
			cond_resched();
		if (smp_call_function_single(job->cpus[i], read_here, &reading, true))
			return rawpmu_msr_refuse_cpu(req, job->cpus[i]);
		if (reading.failed)
			return rawpmu_msr_refuse_absent(req, job->cpus[i], reading.failed->address);
	}
	return 0;
}

static int read_as_member(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	rawpmu_msr_look_up(req, job);
	return rawpmu_msr_refuse_unlisted(req, job) ?: read_all(req, job);
}

/* Root may have passed its descriptor on. Its writes are not the receiver's to change or undo. */
static int check_context(struct rawpmu_request *req, bool by_member)
{
	if (by_member && rawpmu_saved_has_privileged(req->ctx))
		return rawpmu_refuse(req, -EPERM,
				     "this context holds writes that needed CAP_SYS_RAWIO: open another");
	return 0;
}

static int write_as_caller(struct rawpmu_request *req, void *arg)
{
	struct rawpmu_msr_job *job = arg;

	return check_context(req, job->by_member) ?: rawpmu_msr_write(req, job);
}

int rawpmu_msr_run(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	if (!job->writes)
		return job->by_member ? read_as_member(req, job) : read_all(req, job);
	if (job->flags & RAWPMU_MSR_KEEP)
		return rawpmu_kept_write(req, job);
	return rawpmu_control(req, write_as_caller, job);
}

static int restore_callers(struct rawpmu_request *req, void *by_member)
{
	if (!req->ctx)
		return 0;
	return check_context(req, *(bool *)by_member) ?: rawpmu_saved_restore(req, req->ctx);
}

/* Lockdown does not stand in the way: this only takes changes back. */
int rawpmu_msr_restore(struct rawpmu_request *req, struct rawpmu_msr_restore *args)
{
	bool by_member;
	int err = rawpmu_msr_check_flags(req, args->flags) ?:
		  rawpmu_msr_check_requester(req, &by_member);

	if (err)
		return err;
	if (args->flags & RAWPMU_MSR_KEEP)
		return rawpmu_kept_restore(req, by_member);
	return rawpmu_control(req, restore_callers, &by_member);
}

int rawpmu_msr_may_open(const struct file *file)
{
	struct rawpmu_request req = { .file = file };
	bool by_member;

	return rawpmu_msr_check_requester(&req, &by_member);
}

void rawpmu_msr_close(struct rawpmu_context *ctx)
{
	rawpmu_saved_restore(NULL, ctx);
}

int __init rawpmu_msr_init(void)
{
	rawpmu_saved_init();
	return rawpmu_cpu_hooks_register(&rawpmu_msr_cpu_hooks);
}

void rawpmu_msr_exit(void)
{
	rawpmu_kept_restore(NULL, false);
	rawpmu_cpu_hooks_unregister(&rawpmu_msr_cpu_hooks);
	rawpmu_msr_allowlist_exit();
}
