// SPDX-License-Identifier: LGPL-2.1-or-later
/* The requests for branch histories. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "abi.h"
#include "context.h"
#include "failure.h"
#include "syscall-abi.h"

int rawpmu_trace(struct rawpmu *pmu, struct rawpmu_trace_config *config)
{
	struct rawpmu_trace_config defaults = { .size = sizeof(defaults) }, asked;
	size_t known_size;
	int error;

	if (!config)
		config = &defaults;
	known_size = MIN(config->size, sizeof(asked));
	memcpy(&asked, config, known_size);
	if (context_request(pmu, RAWPMU_IOC_TRACE, config))
		return -1;
	if (config->flags & RAWPMU_TRACE_NO_RING ||
	    !ring_map(&context_of(pmu)->ring, pmu->fd, config->ring_size))
		return 0;

	/* The ring cannot be mapped: undo the request and what it wrote back. */
	error = errno;
	ioctl(pmu->fd, RAWPMU_IOC_TRACE_END,
	      &(struct rawpmu_trace_end){ .size = sizeof(struct rawpmu_trace_end) });
	memcpy(config, &asked, known_size);
	errno = error;
	return -1;
}

int rawpmu_get_untraced_sized(struct rawpmu *pmu, struct rawpmu_untraced *untraced, size_t size)
{
	if (check_struct_size(size, FIRST_UNTRACED_SIZE))
		return -1;
	memset(untraced, 0, size);
	untraced->size = size;
	return context_request(pmu, RAWPMU_IOC_UNTRACED, untraced);
}

int rawpmu_choose_syscall(struct rawpmu_trace_config *config,
			  enum rawpmu_abi abi, int nr)
{
	__u64 *chosen = abi_is_32bit(abi) ? config->syscalls_32 : config->syscalls_64;

	if (nr < 0 || nr >= RAWPMU_MAX_SYSCALLS)
		return rawpmu_fail(EINVAL, "syscall number %d is not between 0 and %d",
				   nr, RAWPMU_MAX_SYSCALLS - 1);
	chosen[nr / 64] |= 1ULL << (nr % 64);
	config->flags |= RAWPMU_TRACE_CHOSEN;
	return 0;
}

int rawpmu_open_mapped(struct rawpmu *pmu, const struct rawpmu_record *record)
{
	struct rawpmu_open_mapped request = {
		.size = sizeof(request),
		.file_id = record->map.file_id,
	};
	int fd = ioctl(pmu->fd, RAWPMU_IOC_OPEN_MAPPED, &request);

	return fd < 0 ? rawpmu_request_failed(pmu, errno) : fd;
}

int rawpmu_snapshot_sized(struct rawpmu *pmu, pid_t tid, struct rawpmu_snapshot *snapshot,
			  size_t size)
{
	struct rawpmu_snapshot_request request = {
		.size = sizeof(request),
		.tid = tid,
		.record = (uintptr_t)snapshot,
		.record_size = MIN(size, UINT32_MAX),
	};

	return context_request(pmu, RAWPMU_IOC_SNAPSHOT, &request);
}
