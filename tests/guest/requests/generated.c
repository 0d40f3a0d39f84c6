// SPDX-License-Identifier: GPL-2.0
/*
 * $CONTEXTS runs of ioctls that $SEED makes up, in any order and with any capabilities.
 * Each works, or gets an errno of the headers' and changes nothing.
 */
#include <stdio.h>

#include "stress/ioctl-requests.h"
#include "stress/seeded.h"
#include "untouched.h"

#define REQUESTS_PER_CONTEXT	20
#define CONTEXTS_PER_ANCHOR	25
#define KTHREADD		2

/* What the debug kernel fills each new stack frame with. */
#define UNINITIALISED		"\xfe\xfe\xfe\xfe"

static unsigned int nr_done, nr_refused;

/* The threads are all ours, but for one that nobody can attach. */
static uint64_t any_value(const struct field *field, uint64_t old)
{
	const pid_t threads[] = { 0, getpid(), example_thread, KTHREADD, -1, INT32_MIN, INT32_MAX };

	switch (field->type) {
	case FIELD_THREAD:
		return any_of(threads);
	case FIELD_INPUT:
	case FIELD_OUTPUT:
		return one_in(2) ? bad_pointer(any_below(NR_BAD_POINTERS)) :
				   one_in(2) ? 0 : old + any_below(9);
	case FIELD_BITS:
		if (!one_in(4)) {
			uint64_t half = any_bits() & field->limit;

			return old ^ (half & any_bits());
		}
		break;
	default:
		if (one_in(2))
			return old ^ 1ULL << any_below(one_in(2) ? 8 : 8 * field->size);
	}
	return any_awkward_number();
}

static void change_fields(const struct request_kind *kind, struct arena *arena, FILE *story)
{
	size_t nr_fields = 0;

	for_each_field(field, kind)
		nr_fields++;
	for (int changes = (int)any_below(4); changes > 0; changes--) {
		const struct field *field = &kind->fields[any_below(nr_fields)];

		set_field(arena, field, any_value(field, get_field(arena, field)));
		fprintf(story, " %s=%#lx", field->name, get_field(arena, field));
	}
	if (one_in(16)) {
		arena->size = any_awkward_number();
		fprintf(story, " size=%u", arena->size);
	}
}

static bool is_documented(int error)
{
	static const int errors[] = {
		E2BIG, EINVAL, EPERM, ENODEV, EOPNOTSUPP, EBUSY, ESRCH, ENODATA, ENOSPC, ENXIO, EIO,
		EACCES, ENOENT, EFAULT, ENOMEM, EBADF,
	};

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		if (error == errors[i])
			return true;
	}
	return false;
}

static void try_request(struct rawpmu *pmu, const struct request_kind *kind,
			struct module_state *state)
{
	uint64_t caps = one_in(6) ? any_bits() : UINT64_MAX;
	struct arena *arena = example_of(kind);
	char text[512];
	FILE *story = fmemopen(text, sizeof(text), "w");
	const char *change;
	int error;

	fprintf(story, "request %u, %s, capabilities %#lx,", nr_done + nr_refused, kind->name,
		caps);
	change_fields(kind, arena, story);
	fclose(story);

	if (~caps)
		set_effective_caps(caps);
	error = send_request(pmu->fd, kind->number, (uintptr_t)arena);
	if (~caps)
		set_effective_caps(UINT64_MAX);
	require(!memmem(arena, sizeof(*arena), UNINITIALISED, strlen(UNINITIALISED)),
		"%s: the reply shows the kernel's stack", text);

	if (error) {
		change = module_change(state);
		require(is_documented(error), "%s: %s", text, strerror(error));
		require(!change, "%s: %s, but it changed %s", text, strerror(error), change);
		nr_refused++;
		return;
	}
	/* A made-up rule could permit a write that stops the machine. */
	if (kind->number == RAWPMU_IOC_MSR_ALLOW)
		succeeds(rawpmu_msr_allow(pmu, NULL, 0));
	*state = read_module_state();
	nr_done++;
}

static const struct request_kind *any_kind_of(unsigned int number)
{
	const struct request_kind *kind;

	do {
		kind = &request_kinds[any_below(nr_request_kinds)];
	} while (number && kind->number != number);
	return kind;
}

static void use_context(void)
{
	/* Most requests need these before them. */
	static const unsigned int first[REQUESTS_PER_CONTEXT] = {
		RAWPMU_IOC_TRACE, RAWPMU_IOC_COUNT, RAWPMU_IOC_TRACE, RAWPMU_IOC_ATTACH,
		RAWPMU_IOC_ATTACH, RAWPMU_IOC_SNAPSHOT,
	};
	struct rawpmu *pmu = open_context();
	struct module_state state = read_module_state();

	alarm(PATIENCE_SECONDS);
	for (int i = 0; i < REQUESTS_PER_CONTEXT; i++)
		try_request(pmu, any_kind_of(one_in(4) ? 0 : first[i]), &state);
	succeeds(rawpmu_msr_restore(pmu, RAWPMU_MSR_KEEP));
	rawpmu_close(pmu);
}

static void made_up_requests(void)
{
	unsigned long left = number_from("CONTEXTS", 10);
	struct machine_state before;

	example_thread = start_sleeper();
	read_machine_state(&before);
	while (left) {
		struct anchor anchor = drop_anchor();

		while (--left % CONTEXTS_PER_ANCHOR)
			use_context();
		raise_anchor(anchor);
		use_context();
		expect_machine_state(&before);
	}
	print_message("%u requests worked, and %u were refused\n", nr_done, nr_refused);
	assert_true(nr_done > nr_refused / 8 && nr_refused > nr_done / 8);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(made_up_requests) };

	return run_cases(cases, argc, argv);
}
