// SPDX-License-Identifier: GPL-2.0
/* Running batches, and the module's own context for the writes that are kept. */
#include <linux/module.h>
#include <linux/smp.h>

#include "allowlist.h"
#include "hotplug.h"
#include "msr.h"
#include "saved.h"
#include "write.h"

/* The module's own context, while it has changed any register; rawpmu_control_lock. */
static struct rawpmu_context *kept_context;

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

/* Only once its registers are restored, which also drops its claim. */
static void close_kept_context(void)
{
	if (!kept_context)
		return;
	rawpmu_context_remove(kept_context);
	rawpmu_context_put(kept_context);
	kept_context = NULL;
}

static int write_in_kept_context(struct rawpmu_request *req, void *job)
{
	struct rawpmu_context *ctx = kept_context ?: rawpmu_context_create(NULL);
	struct rawpmu_context *callers = req->ctx;
	int err;

	if (IS_ERR(ctx))
		return rawpmu_refuse_context(req, PTR_ERR(ctx));
	kept_context = ctx;

	kept_context->is_kept = true;
	req->ctx = kept_context;
	err = rawpmu_msr_write(req, job);
	req->ctx = callers;

	if (list_empty(&kept_context->saved_msrs))
		close_kept_context();
	return err;
}

static int write_and_keep(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	int err;

	/* A netlink request can still arrive after unloading has closed that context. */
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	err = rawpmu_control(req, write_in_kept_context, job);
	module_put(THIS_MODULE);
	return err;
}

static int write_as_caller(struct rawpmu_request *req, void *job)
{
	return rawpmu_msr_write(req, job);
}

int rawpmu_msr_run(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	if (!job->writes)
		return read_all(req, job);
	if (job->flags & RAWPMU_MSR_KEEP)
		return write_and_keep(req, job);
	return rawpmu_control(req, write_as_caller, job);
}

static int restore(struct rawpmu_request *req, void *ctx)
{
	return ctx ? rawpmu_saved_restore(req, ctx) : 0;
}

static int restore_kept(struct rawpmu_request *req, void *unused)
{
	int err = restore(req, kept_context);

	close_kept_context();
	return err;
}

/* Lockdown does not stand in the way: this only takes changes back. */
int rawpmu_msr_restore(struct rawpmu_request *req, struct rawpmu_msr_restore *args)
{
	int err = rawpmu_msr_check_flags(req, args->flags);

	if (err)
		return err;
	return rawpmu_control(req, args->flags & RAWPMU_MSR_KEEP ? restore_kept : restore,
			      req->ctx);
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
	rawpmu_control(NULL, restore_kept, NULL);
	rawpmu_cpu_hooks_unregister(&rawpmu_msr_cpu_hooks);
	rawpmu_msr_allowlist_exit();
}
