// SPDX-License-Identifier: GPL-2.0
/* Each ioctl, spoiled in each way that the headers forbid, gets its errno and changes nothing. */
#include <sys/mman.h>

#include "counting.h"
#include "stress/ioctl-requests.h"
#include "stress/seeded.h"
#include "untouched.h"

static const struct request_kind *kind;
static struct arena *arena;
static struct rawpmu *pmu;
static unsigned int nr_refused;

static void expect_error_at(uint64_t address, int expected, const char *what, uint64_t value)
{
	int error = send_request(pmu->fd, kind->number, address);

	require(error == expected, "%s with %s %#lx: %s, expected %s", kind->name, what, value,
		strerrorname_np(error), strerrorname_np(expected));
	nr_refused++;
}

static void expect_error(const struct field *field, uint64_t value, int expected)
{
	uint64_t valid = get_field(arena, field);

	set_field(arena, field, value);
	expect_error_at((uintptr_t)arena, expected, field->name, value);
	set_field(arena, field, valid);
}

/* A request that has grown is still valid at the size of its first release. */
static uint32_t least_size(void)
{
	switch (kind->number) {
	case RAWPMU_IOC_SNAPSHOT:
		return offsetof(struct rawpmu_snapshot_request, flags);
	case RAWPMU_IOC_COUNT:
		return offsetof(struct rawpmu_count_config, cgroup_fd);
	case RAWPMU_IOC_CORE_INFO:
		return offsetof(struct rawpmu_core_info, common_events);
	case RAWPMU_IOC_MSR_BATCH:
		return offsetof(struct rawpmu_msr_batch, needed);
	case RAWPMU_IOC_MSR_ALLOW:
	case RAWPMU_IOC_MSR_ALLOWED:
		return offsetof(struct rawpmu_msr_rules, grants);
	default:
		return kind->size;
	}
}

static void spoil_size(void)
{
	const struct field size = { FIELD_NUMBER, "size", 0, sizeof(arena->size) };
	const uint32_t wrong[] = {
		0, sizeof(arena->size), least_size() - 1, any_below(least_size()), PAGE + 1,
		INT32_MAX, UINT32_MAX,
	};
	const uint32_t longer[] = { kind->size + 1, kind->size + 8, PAGE };

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		expect_error(&size, wrong[i], EINVAL);
	for (size_t i = 0; i < ARRAY_SIZE(longer); i++) {
		arena->bytes[longer[i] - 1] = 1 << any_below(8);
		expect_error(&size, longer[i], E2BIG);
		arena->bytes[longer[i] - 1] = 0;
	}
}

static void spoil_address(void)
{
	*(uint32_t *)bad_pointer(0) = kind->size;
	for (unsigned int i = 0; i < NR_BAD_POINTERS - 1; i++)
		expect_error_at(bad_pointer(i), EFAULT, "the address", bad_pointer(i));
	if (!kind->replies)
		return;
	must(mprotect(arena, PAGE, PROT_READ));
	expect_error_at((uintptr_t)arena, EFAULT, "read-only memory at", (uintptr_t)arena);
	must(mprotect(arena, PAGE, PROT_READ | PROT_WRITE));
}

static void spoil_field(const struct field *field)
{
	uint64_t all = UINT64_MAX >> (64 - 8 * field->size);

	switch (field->type) {
	case FIELD_BITS:
		for (uint64_t bit = 1; bit & all; bit <<= 1) {
			if (!(bit & field->limit))
				expect_error(field, get_field(arena, field) | bit, EINVAL);
		}
		break;
	case FIELD_NUMBER:
		if (field->limit >= all)
			break;
		expect_error(field, field->limit + 1, EINVAL);
		expect_error(field, all / 2 + 1, EINVAL);
		expect_error(field, all, EINVAL);
		expect_error(field, all - any_below(all - field->limit), EINVAL);
		break;
	case FIELD_THREAD:
		expect_error(field, INT32_MAX, ESRCH);
		expect_error(field, -example_thread, ESRCH);
		break;
	case FIELD_CGROUP:
		expect_error(field, UINT32_MAX, EBADF);
		expect_error(field, INT32_MAX, EBADF);
		expect_error(field, pmu->fd, EBADF);
		break;
	default:
		for (unsigned int i = 0; i + (field->type == FIELD_INPUT) < NR_BAD_POINTERS; i++)
			expect_error(field, bad_pointer(i), EFAULT);
	}
}

static void spoil_in_every_way(void)
{
	struct module_state before;
	const char *change;
	int error;

	pmu = context_for(kind);
	before = read_module_state();
	arena = example_of(kind);
	spoil_size();
	spoil_address();
	for_each_field(field, kind)
		spoil_field(field);
	change = module_change(&before);
	require(!change, "a refused %s changed %s", kind->name, change);

	/* Each was wrong in that one way only, and a longer request passes with zeros. */
	arena->size += any_below(PAGE - kind->size + 1);
	error = send_request(pmu->fd, kind->number, (uintptr_t)arena);
	require(!error, "the example of %s: %s", kind->name, strerror(error));
	succeeds(rawpmu_msr_allow(pmu, NULL, 0));
	rawpmu_close(pmu);
}

static void each_request(void)
{
	struct anchor anchor = drop_anchor();
	struct machine_state before;

	example_thread = start_sleeper();
	read_machine_state(&before);
	for (kind = request_kinds; kind < request_kinds + nr_request_kinds; kind++)
		spoil_in_every_way();
	expect_machine_state(&before);
	raise_anchor(anchor);
	print_message("%u requests were refused\n", nr_refused);
}

/* This also fails for a new request that has no example yet. */
static void unknown_requests(void)
{
	bool is_known[256] = {};

	kind = request_kinds;
	pmu = open_context();
	arena = example_of(kind);
	for (size_t i = 0; i < nr_request_kinds; i++) {
		unsigned int number = request_kinds[i].number;

		is_known[_IOC_NR(number)] = true;
		assert_int_equal(send_request(pmu->fd, number | 1U << (16 + any_below(16)),
					      (uintptr_t)arena), ENOTTY);
	}
	for (unsigned int nr = 0; nr < ARRAY_SIZE(is_known); nr++)
		require(is_known[nr] ||
			send_request(pmu->fd, _IO(RAWPMU_IOC_TYPE, nr), (uintptr_t)arena) == ENOTTY,
			"the module knows request %#x", nr);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(each_request),
		isolated_test(unknown_requests),
	};

	return run_cases(cases, argc, argv);
}
