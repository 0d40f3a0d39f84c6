// SPDX-License-Identifier: GPL-2.0
/* A bad request gets the error that the header documents, and changes nothing. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "tracing.h"

static void sizes_are_checked(void)
{
	struct { struct rawpmu_trace_config config; uint64_t excess; } longer = {};
	int fd = open_context()->fd;

	refused(ioctl(fd, _IO(RAWPMU_IOC_TYPE, 0xff), &longer), ENOTTY);
	refused(ioctl(fd, RAWPMU_IOC_TRACE, NULL), EFAULT);
	longer.config.size = sizeof(longer.config) - 8;
	refused(ioctl(fd, RAWPMU_IOC_TRACE, &longer), EINVAL);
	longer.config.size = sizeof(longer);
	longer.excess = 1;
	refused(ioctl(fd, RAWPMU_IOC_TRACE, &longer), E2BIG);
	longer.excess = 0;
	must(ioctl(fd, RAWPMU_IOC_TRACE, &longer));
}

static void bad_configurations(void)
{
	static const struct rawpmu_trace_config bad[] = {
		{ .flags = 1U << 31 },
		{ .filter = 1U << 31 },
		{ .filter = RAWPMU_BRANCH_CALL_STACK | RAWPMU_BRANCH_COND },
		{ .filter = RAWPMU_BRANCH_CALL_STACK | RAWPMU_BRANCH_KERNEL },
		{ .depth = RAWPMU_MAX_DEPTH + 1 },
		{ .ring_size = RAWPMU_MIN_RING_SIZE / 2 },
		{ .ring_size = RAWPMU_MIN_RING_SIZE * 3 },
		{ .ring_size = RAWPMU_MAX_RING_SIZE * 2 },
		{ .wakeup_bytes = RAWPMU_DEFAULT_RING_SIZE },
	};
	struct rawpmu *pmu = open_context();

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct rawpmu_trace_config config = bad[i];

		config.size = sizeof(config);
		require(rawpmu_trace(pmu, &config) < 0 && (errno == EINVAL || errno == EOPNOTSUPP),
			"configuration %zu: %s", i, strerror(errno));
		require(strcmp(rawpmu_error(), strerror(errno)) != 0, "%zu has no cause", i);
	}
	succeeds(rawpmu_trace(pmu, NULL));
}

static void order_and_targets(void)
{
	struct rawpmu *pmu = open_context();
	const pid_t kthreadd = 2;

	refused(rawpmu_attach(pmu, 0, 0), EINVAL);
	succeeds(rawpmu_trace(pmu, NULL));
	refused(rawpmu_trace(pmu, NULL), EINVAL);
	refused(rawpmu_attach(pmu, 0, 1U << 31), EINVAL);
	refused(rawpmu_attach(pmu, INT32_MAX, 0), ESRCH);
	assert_true(rawpmu_attach(pmu, -1, 0) < 0);
	assert_true(rawpmu_attach(pmu, kthreadd, 0) < 0);
}

static void an_impossible_tail(void)
{
	struct rawpmu_trace_config config = { .size = sizeof(config) };
	struct pollfd poller = { .fd = open_context()->fd, .events = POLLIN };
	struct rawpmu_ring_header *header;

	must(ioctl(poller.fd, RAWPMU_IOC_TRACE, &config));
	header = mmap(NULL, getpagesize() + 2UL * config.ring_size, PROT_READ | PROT_WRITE,
		      MAP_SHARED, poller.fd, 0);
	assert_ptr_not_equal(header, MAP_FAILED);
	assert_int_equal(poll(&poller, 1, 0), 0);
	header->tail = header->head + 8;
	assert_int_equal(poll(&poller, 1, 0), 1);
	assert_true(poller.revents & POLLERR);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(sizes_are_checked),
		isolated_test(bad_configurations),
		isolated_test(order_and_targets),
		isolated_test(an_impossible_tail),
	};

	return run_cases(cases, argc, argv);
}
