// SPDX-License-Identifier: GPL-2.0
/* Moving a batch in from the device, and its values out. */
#include <linux/uaccess.h>

#include "core/reply.h"
#include "msr.h"
#include "needs.h"

static int run_into(struct rawpmu_request *req, struct rawpmu_msr_job *job, u64 buffer)
{
	size_t size = (size_t)job->nr_cpus * job->nr_ops * sizeof(*job->values);
	struct rawpmu_reply reply;
	int err;

	if (buffer && job->writes)
		return rawpmu_reply_pin(&reply, u64_to_user_ptr(buffer), size) ?:
		       rawpmu_reply_finish(&reply, job->values, rawpmu_msr_run(req, job));
	err = rawpmu_msr_run(req, job);
	if (!err && buffer && copy_to_user(u64_to_user_ptr(buffer), job->values, size))
		return -EFAULT;
	return err;
}

static int tell_needs(struct rawpmu_request *req, struct rawpmu_msr_job *job, u64 buffer)
{
	int count;

	rawpmu_msr_look_up(req, job);
	count = rawpmu_msr_find_needs(req, job);
	if (count > 0 &&
	    copy_to_user(u64_to_user_ptr(buffer), job->needed, count * sizeof(*job->needed)))
		return -EFAULT;
	return count;
}

int rawpmu_msr_batch(struct rawpmu_request *req, struct rawpmu_msr_batch *args)
{
	struct rawpmu_msr_job job = {
		.flags = args->flags,
		.nr_ops = args->nr_ops,
		.nr_cpus = args->nr_cpus,
	};
	int err = rawpmu_msr_job_alloc(req, &job);

	if (err)
		return err;
	if (copy_from_user(job.ops, u64_to_user_ptr(args->ops), job.nr_ops * sizeof(*job.ops)) ||
	    copy_from_user(job.cpus, u64_to_user_ptr(args->cpus),
			   job.nr_cpus * sizeof(*job.cpus)))
		err = -EFAULT;
	else
		err = rawpmu_msr_check(req, &job);
	if (!err)
		err = args->needed ? tell_needs(req, &job, args->needed) :
				     run_into(req, &job, args->values);
	rawpmu_msr_job_free(&job);
	return err;
}
