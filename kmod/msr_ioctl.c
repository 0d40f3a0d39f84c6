// SPDX-License-Identifier: GPL-2.0
/* Moving a batch in from the device, and its values out. */
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "msr.h"

static void copy_to_pages(struct page **pages, size_t offset, const char *from, size_t size)
{
	while (size) {
		size_t part = min(size, PAGE_SIZE - offset);

		memcpy_to_page(*pages++, offset, from, part);
		from += part;
		size -= part;
		offset = 0;
	}
}

/* Nothing may fail once the writes are made, so the buffer is pinned before them. */
static int run_into_pinned(struct rawpmu_call *call, struct rawpmu_msr_job *job,
			   unsigned long buffer, size_t size)
{
	int wanted = DIV_ROUND_UP(offset_in_page(buffer) + size, PAGE_SIZE);
	struct page **pages = kvmalloc_array(wanted, sizeof(*pages), GFP_KERNEL);
	int pinned, err;

	if (!pages)
		return -ENOMEM;
	pinned = pin_user_pages_fast(buffer & PAGE_MASK, wanted, FOLL_WRITE, pages);
	err = pinned == wanted ? rawpmu_msr_run(call, job) : -EFAULT;
	if (!err)
		copy_to_pages(pages, offset_in_page(buffer), (const char *)job->values, size);
	if (pinned > 0)
		unpin_user_pages_dirty_lock(pages, pinned, !err);
	kvfree(pages);
	return err;
}

static int run_into(struct rawpmu_call *call, struct rawpmu_msr_job *job, u64 buffer)
{
	size_t size = (size_t)job->nr_cpus * job->nr_ops * sizeof(*job->values);
	int err;

	if (buffer && job->writes)
		return run_into_pinned(call, job, buffer, size);
	err = rawpmu_msr_run(call, job);
	if (!err && buffer && copy_to_user(u64_to_user_ptr(buffer), job->values, size))
		return -EFAULT;
	return err;
}

int rawpmu_msr_batch(struct rawpmu_call *call, struct rawpmu_msr_batch *request)
{
	struct rawpmu_msr_job job = {
		.flags = request->flags,
		.nr_ops = request->nr_ops,
		.nr_cpus = request->nr_cpus,
	};
	int err = rawpmu_msr_job_alloc(call, &job);

	if (err)
		return err;
	if (copy_from_user(job.ops, u64_to_user_ptr(request->ops), job.nr_ops * sizeof(*job.ops)) ||
	    copy_from_user(job.cpus, u64_to_user_ptr(request->cpus),
			   job.nr_cpus * sizeof(*job.cpus)))
		err = -EFAULT;
	else
		err = rawpmu_msr_check(call, &job) ?: run_into(call, &job, request->values);
	rawpmu_msr_job_free(&job);
	return err;
}
