// SPDX-License-Identifier: LGPL-2.1-or-later
/* The requests for counters. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "abi.h"
#include "context.h"
#include "failure.h"
#include "rawpmu-count.h"

int rawpmu_set_add(struct rawpmu_counter_set *set, uint64_t config, uint64_t config1,
		   unsigned int flags)
{
	if (set->nr_counts >= RAWPMU_MAX_COUNTS || set->nr_counters >= RAWPMU_MAX_COUNTERS)
		return rawpmu_fail(ENOSPC, "at most %d events fit in a set", RAWPMU_MAX_COUNTS);

	set->counters[set->nr_counters++] = (struct rawpmu_counter){
		.config = config,
		.config1 = config1,
		.flags = flags,
		.count = set->nr_counts,
	};
	return (int)set->nr_counts++;
}

static struct rawpmu_count_config config_of(const struct rawpmu_counter_set *set,
					    unsigned int flags)
{
	return (struct rawpmu_count_config){
		.size = sizeof(struct rawpmu_count_config),
		.flags = flags,
		.counters = (uintptr_t)set->counters,
		.nr_counters = set->nr_counters,
	};
}

int rawpmu_count_threads(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
			 unsigned int flags)
{
	struct rawpmu_count_config config = config_of(set, flags);

	return context_request(pmu, RAWPMU_IOC_COUNT, &config);
}

static int count_on_cpus(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
			 unsigned int flags, const void *cpus, size_t cpus_size, int cgroup_fd)
{
	struct rawpmu_count_config config = config_of(set, flags | RAWPMU_COUNT_PER_CPU);

	if (cpus && (!cpus_size || cpus_size > UINT32_MAX))
		return rawpmu_fail(EINVAL, "a set of CPUs cannot have %zu bytes", cpus_size);
	config.cpus = (uintptr_t)cpus;
	config.cpus_size = cpus ? cpus_size : 0;
	config.cgroup_fd = cgroup_fd;
	return context_request(pmu, RAWPMU_IOC_COUNT, &config);
}

int rawpmu_count_cpus(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
		      unsigned int flags, const void *cpus, size_t cpus_size)
{
	return count_on_cpus(pmu, set, flags, cpus, cpus_size, 0);
}

int rawpmu_count_cgroup(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
			unsigned int flags, const void *cpus, size_t cpus_size, int cgroup_fd)
{
	return count_on_cpus(pmu, set, flags | RAWPMU_COUNT_CGROUP, cpus, cpus_size, cgroup_fd);
}

int rawpmu_count_add_set(struct rawpmu *pmu, const struct rawpmu_counter_set *set)
{
	struct rawpmu_count_add_set add = {
		.size = sizeof(add),
		.nr_counters = set->nr_counters,
		.counters = (uintptr_t)set->counters,
	};
	int number = ioctl(pmu->fd, RAWPMU_IOC_COUNT_ADD_SET, &add);

	return number < 0 ? rawpmu_request_failed(pmu, errno) : number;
}

int rawpmu_count_select(struct rawpmu *pmu, unsigned int set)
{
	struct rawpmu_count_select select = { .size = sizeof(select), .set = set };

	return context_request(pmu, RAWPMU_IOC_COUNT_SELECT, &select);
}

int rawpmu_count_self(struct rawpmu *pmu, const struct rawpmu_counter_set *set,
		      unsigned int flags, struct rawpmu_reader *reader)
{
	struct rawpmu_count_config config = config_of(set, flags | RAWPMU_COUNT_RDPMC);

	if (context_request(pmu, RAWPMU_IOC_COUNT, &config))
		return -1;
	if (!(flags & RAWPMU_COUNT_TRY) && rawpmu_attach(pmu, 0, 0)) {
		int error = errno;

		ioctl(pmu->fd, RAWPMU_IOC_COUNT_END,
		      &(struct rawpmu_count_end){ .size = sizeof(struct rawpmu_count_end) });
		errno = error;
		return -1;
	}

	reader->pmu = pmu;
	reader->mask = config.rdpmc_mask;
	reader->nr_counts = set->nr_counts;
	memcpy(reader->index, config.rdpmc, sizeof(reader->index));
	return 0;
}

int rawpmu_count_end(struct rawpmu *pmu)
{
	struct rawpmu_count_end end = { .size = sizeof(end) };

	return context_request(pmu, RAWPMU_IOC_COUNT_END, &end);
}

int rawpmu_count_read_set_sized(struct rawpmu *pmu, unsigned int set, int scope,
				struct rawpmu_counts *counts, size_t size)
{
	if (check_struct_size(size, FIRST_COUNTS_SIZE))
		return -1;
	memset(counts, 0, size);
	counts->size = size;
	counts->scope = scope;
	counts->set = set;
	return context_request(pmu, RAWPMU_IOC_COUNT_READ, counts);
}

int rawpmu_count_read_sized(struct rawpmu *pmu, int scope, struct rawpmu_counts *counts,
			    size_t size)
{
	return rawpmu_count_read_set_sized(pmu, 0, scope, counts, size);
}

int rawpmu_count_reset_sized(struct rawpmu *pmu, unsigned int flags,
			     struct rawpmu_count_reset *found, size_t size)
{
	if (check_struct_size(size, FIRST_COUNT_RESET_SIZE))
		return -1;
	memset(found, 0, size);
	found->size = size;
	found->flags = flags;
	return context_request(pmu, RAWPMU_IOC_COUNT_RESET, found);
}
