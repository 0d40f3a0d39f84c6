// SPDX-License-Identifier: GPL-2.0
/* What holds when the ring is full, or a user asks for too much. */
#include <linux/capability.h>
#include <signal.h>

#include "tracing.h"

#define FILLER	1
#define OPENER	2

static struct tracer tracer = { .config.ring_size = RAWPMU_MIN_RING_SIZE };
static int *calls_begun;

static void call_for_ever(void)
{
	for (;;) {
		__atomic_add_fetch(calls_begun, 1, __ATOMIC_RELAXED);
		hop_syscall(SYS_getppid, FILLER, 0, 0);
	}
}

/* Returns a child whose latest record is waiting for room. */
static pid_t fill_ring(void)
{
	pid_t filler;

	calls_begun = shared_memory(sizeof(*calls_begun));
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	filler = start_traced_child(&tracer, call_for_ever, 0);
	wait_until(*calls_begun && is_asleep(filler));
	return filler;
}

/* The child's close-on-exec pipe must close although the child has to wait. */
static void spawning_needs_no_room(void)
{
	pid_t command;

	fill_ring();
	alarm(PATIENCE_SECONDS);
	succeeds(command = rawpmu_spawn(tracer.pmu, (char *[]){ "true", NULL }, NULL, NULL));
	assert_int_equal(skip_to_record(&tracer, RAWPMU_RECORD_EXEC)->pid, command);
}

static void a_loss_is_told_in_its_place(void)
{
	const struct rawpmu_record *record;
	uint64_t time_ns = 0;
	int before;

	fill_ring();
	before = *calls_begun;
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	hop_syscall(SYS_getppid, OPENER, 0, 0);

	while ((record = next_record(&tracer))->type != RAWPMU_RECORD_LOST) {
		assert_int_equal(record->syscall.args[0], FILLER);
		time_ns = record->time_ns;
		before--;
	}
	assert_int_equal(before, 0);
	assert_int_equal(record->lost.count, 1);
	assert_true(record->time_ns >= time_ns);
}

static void attaching_again_cannot_seem_to_change_flags(void)
{
	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_NO_FOLLOW));
	succeeds(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_NO_FOLLOW));
	refused(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_PROCESS), EINVAL);
	succeeds(rawpmu_detach(tracer.pmu));
	succeeds(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_ON_EXEC));
	refused(rawpmu_attach(tracer.pmu, 0, 0), EINVAL);
}

static void a_user_has_a_limit_of_contexts(void)
{
	struct rawpmu *last = NULL;

	become_user(CAP(DAC_OVERRIDE) | CAP(SYS_RESOURCE));
	set_effective_caps(CAP(DAC_OVERRIDE));
	for (int i = 0; i < 256; i++)
		last = open_context();
	refused(rawpmu_open() ? 0 : -1, EUSERS);
	rawpmu_close(last);
	open_context();
	set_effective_caps(CAP(DAC_OVERRIDE) | CAP(SYS_RESOURCE));
	open_context();
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(spawning_needs_no_room),
		isolated_test(a_loss_is_told_in_its_place),
		isolated_test(attaching_again_cannot_seem_to_change_flags),
		isolated_test(a_user_has_a_limit_of_contexts),
	};

	return run_cases(cases, argc, argv);
}
