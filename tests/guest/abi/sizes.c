// SPDX-License-Identifier: GPL-2.0
/*
 * The module reads and writes no more of a request than its caller gave.
 * other-modules.sh also runs this on a module whose structures have all grown.
 */
#include <string.h>
#include <sys/mman.h>

#include "stress/ioctl-requests.h"
#include "untouched.h"

#define CANARY	0xa5

/* Sends each example from @room bytes before the end of a page, after which nothing is mapped. */
static void send_each(size_t room)
{
	uint8_t *page = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	struct anchor anchor = drop_anchor();

	assert_ptr_not_equal(page, MAP_FAILED);
	must(mprotect(page + PAGE, PAGE, PROT_NONE));
	example_thread = start_sleeper();
	for (size_t i = 0; i < nr_request_kinds; i++) {
		const struct request_kind *kind = &request_kinds[i];
		uint8_t *request = page + PAGE - room - kind->size;
		struct rawpmu *pmu = context_for(kind);
		int error;

		memset(page, CANARY, PAGE);
		memcpy(request, example_of(kind), kind->size);
		error = send_request(pmu->fd, kind->number, (uintptr_t)request);
		require(!error, "%s: %s", kind->name, strerror(error));
		require(*(uint32_t *)request == kind->size, "%s came back with the size %u",
			kind->name, *(uint32_t *)request);
		for (size_t at = kind->size; at < kind->size + room; at++)
			require(request[at] == CANARY, "%s wrote byte %zu", kind->name, at);
		succeeds(rawpmu_msr_allow(pmu, NULL, 0));
		rawpmu_close(pmu);
	}
	raise_anchor(anchor);
}

static void the_bytes_after_a_request_are_left_alone(void)
{
	send_each(64);
}

static void a_request_may_end_with_its_page(void)
{
	send_each(0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(the_bytes_after_a_request_are_left_alone),
		isolated_test(a_request_may_end_with_its_page),
	};

	return run_cases(cases, argc, argv);
}
