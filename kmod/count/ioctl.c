// SPDX-License-Identifier: GPL-2.0
/* Fetching what RAWPMU_IOC_COUNT and RAWPMU_IOC_COUNT_ADD_SET point to. */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "requests.h"

/* As in sched_setaffinity(), but a CPU that does not exist is an error. */
static int fetch_cpus(struct rawpmu_request *req, const struct rawpmu_count_config *config,
		      struct cpumask *cpus)
{
	unsigned long *bits;
	unsigned int cpu;
	int err = 0;

	if (config->cpus_size > PAGE_SIZE)
		return rawpmu_refuse(req, -EINVAL, "the set of CPUs has more than %lu bytes",
				     PAGE_SIZE);
	bits = bitmap_zalloc(config->cpus_size * BITS_PER_BYTE, GFP_KERNEL);
	if (!bits)
		return -ENOMEM;

	if (copy_from_user(bits, u64_to_user_ptr(config->cpus), config->cpus_size))
		err = -EFAULT;
	for_each_set_bit(cpu, bits, config->cpus_size * BITS_PER_BYTE)
		err = err ?: rawpmu_count_add_cpu(req, cpu, cpus);
	bitmap_free(bits);
	return err;
}

static struct rawpmu_counter *fetch_counters(struct rawpmu_request *req, u64 address, u32 nr)
{
	if (nr > RAWPMU_MAX_COUNTERS)
		return ERR_PTR(rawpmu_refuse(req, -EINVAL, "a context has at most %u events",
					     RAWPMU_MAX_COUNTERS));
	return memdup_user(u64_to_user_ptr(address), nr * sizeof(struct rawpmu_counter));
}

int rawpmu_count_add_set_ioctl(struct rawpmu_request *req, struct rawpmu_count_add_set *args)
{
	struct rawpmu_counter *counters = fetch_counters(req, args->counters, args->nr_counters);
	int ret;

	if (IS_ERR(counters))
		return PTR_ERR(counters);
	ret = rawpmu_count_add_set(req, counters, args->nr_counters);
	kfree(counters);
	return ret;
}

int rawpmu_count_ioctl(struct rawpmu_request *req, struct rawpmu_count_config *config)
{
	struct rawpmu_counter *counters;
	cpumask_var_t cpus;
	int err;

	counters = fetch_counters(req, config->counters, config->nr_counters);
	if (IS_ERR(counters))
		return PTR_ERR(counters);
	if (!zalloc_cpumask_var(&cpus, GFP_KERNEL)) {
		kfree(counters);
		return -ENOMEM;
	}

	if (config->cpus_size)
		err = fetch_cpus(req, config, cpus) ?:
		      rawpmu_count_setup(req, config, counters, cpus);
	else
		err = rawpmu_count_setup(req, config, counters, NULL);
	free_cpumask_var(cpus);
	kfree(counters);
	return err;
}
