// SPDX-License-Identifier: GPL-2.0
/* Allocating a batch, and checking it and its requester. */
#include <linux/security.h>
#include <linux/slab.h>

#include "allowlist.h"
#include "job.h"

#define WRITE_OPTIONS	(RAWPMU_MSR_OP_KNOWN_BITS | RAWPMU_MSR_OP_NO_READ_BACK | \
			 RAWPMU_MSR_OP_NO_UNDO)

int rawpmu_msr_require_writing(struct rawpmu_request *req)
{
	if (security_locked_down(LOCKDOWN_MSR))
		return rawpmu_refuse(req, -EPERM, "kernel lockdown forbids writing MSRs");
	return 0;
}

int rawpmu_msr_refuse_cpu(struct rawpmu_request *req, u32 cpu)
{
	if (cpu < nr_cpu_ids && cpu_present(cpu))
		return rawpmu_refuse(req, -ENXIO, "CPU %u is offline", cpu);
	return rawpmu_refuse(req, -ENXIO, "there is no CPU %u", cpu);
}

int rawpmu_msr_refuse_absent(struct rawpmu_request *req, u32 cpu, u32 address)
{
	return rawpmu_refuse(req, -EIO, "CPU %u has no MSR %#x, or none that can be read", cpu,
			     address);
}

int rawpmu_msr_check_flags(struct rawpmu_request *req, u32 flags)
{
	if (flags & ~RAWPMU_MSR_KEEP)
		return rawpmu_refuse(req, -EINVAL, "unknown flags %#x", flags & ~RAWPMU_MSR_KEEP);
	return 0;
}

int rawpmu_msr_job_alloc(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	size_t nr_values = (size_t)job->nr_cpus * job->nr_ops;
	size_t per_op = sizeof(*job->ops) + sizeof(*job->needed) + sizeof(*job->masks);
	int err = rawpmu_msr_check_flags(req, job->flags) ?:
		  rawpmu_msr_check_requester(req, &job->by_member);

	if (err)
		return err;
	if (!job->nr_ops || job->nr_ops > RAWPMU_MSR_MAX_OPS)
		return rawpmu_refuse(req, -EINVAL, "a batch has from 1 to %u accesses, not %u",
				     RAWPMU_MSR_MAX_OPS, job->nr_ops);
	if (!job->nr_cpus || job->nr_cpus > nr_cpu_ids)
		return rawpmu_refuse(req, -EINVAL, "a batch here runs on 1 to %u CPUs, not %u",
				     nr_cpu_ids, job->nr_cpus);

	/* A privileged request may be in the control worker, which charges nobody. */
	job->ops = kvmalloc(job->nr_ops * per_op + nr_values * sizeof(*job->values) +
			    job->nr_cpus * sizeof(*job->cpus),
			    job->by_member ? GFP_KERNEL_ACCOUNT : GFP_KERNEL);
	if (!job->ops)
		return -ENOMEM;
	job->needed = (struct rawpmu_msr_rule *)(job->ops + job->nr_ops);
	job->masks = (u64 *)(job->needed + job->nr_ops);
	job->values = job->masks + job->nr_ops;
	job->cpus = (u32 *)(job->values + nr_values);
	return 0;
}

void rawpmu_msr_job_free(struct rawpmu_msr_job *job)
{
	kvfree(job->ops);
}

void rawpmu_msr_look_up(const struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	struct rawpmu_msr_requester who;
	unsigned int i;

	if (!job->by_member) {
		for (i = 0; i < job->nr_ops; i++)
			job->masks[i] = rawpmu_msr_loaded_mask(job->ops[i].address);
		return;
	}
	who = rawpmu_msr_requester(req);
	for (i = 0; i < job->nr_ops; i++)
		__assign_bit(i, job->unlisted,
			     !rawpmu_msr_granted(who, job->ops[i].address, &job->masks[i]));
}

static int check_write(struct rawpmu_request *req, const struct rawpmu_msr_job *job,
		       const struct rawpmu_msr_op *op)
{
	if ((op->flags & ~WRITE_OPTIONS) != RAWPMU_MSR_OP_WRITE)
		return rawpmu_refuse(req, -EINVAL,
				     "the access to MSR %#x has unknown flags, or is a read with a value",
				     op->address);
	if (op->value & op->preserve || op->preserve == U64_MAX)
		return rawpmu_refuse(req, -EINVAL,
				     "the write to MSR %#x preserves bits that it sets, or all bits",
				     op->address);
	/* Otherwise a member could make changes that root cannot take back. */
	if (op->flags & RAWPMU_MSR_OP_NO_UNDO && job->by_member)
		return rawpmu_refuse(req, -EPERM,
				     "giving up the undo of a write needs CAP_SYS_RAWIO: run as root");
	return 0;
}

static int check_cpus(struct rawpmu_request *req, const struct rawpmu_msr_job *job)
{
	unsigned int i, j;

	for (i = 0; i < job->nr_cpus; i++) {
		u32 cpu = job->cpus[i];

		if (cpu >= nr_cpu_ids || !cpu_online(cpu))
			return rawpmu_msr_refuse_cpu(req, cpu);
		for (j = 0; j < i; j++) {
			if (job->cpus[j] == cpu)
				return rawpmu_refuse(req, -EINVAL, "CPU %u is given twice", cpu);
		}
	}
	return 0;
}

int rawpmu_msr_check(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	const struct rawpmu_msr_op *op;
	int err = 0;

	for (op = job->ops; op < job->ops + job->nr_ops && !err; op++) {
		if (op->flags | op->value | op->preserve) {
			job->writes = true;
			err = check_write(req, job, op);
		}
	}
	if (!err && job->writes)
		err = rawpmu_msr_require_writing(req);
	return err ?: check_cpus(req, job);
}
