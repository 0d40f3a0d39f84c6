// SPDX-License-Identifier: GPL-2.0
#include <sys/prctl.h>

#include "stepping.h"

struct rawpmu_step *stepper;
struct rawpmu_trace_config stepper_config = { .size = sizeof(stepper_config) };

static uint64_t next_seq;
static void (*gated_body)(void);
static int ready[2], gate[2];

void choose_marks(void)
{
	stepper_config.flags |= RAWPMU_TRACE_NO_EXIT;
	succeeds(rawpmu_choose_syscall(&stepper_config, RAWPMU_ABI_X86_64, SYS_mark));
}

void open_stepper(void)
{
	rawpmu_step_close(stepper);
	stepper = rawpmu_step_open(&stepper_config);
	require(stepper, "rawpmu_step_open: %s", rawpmu_error());
	next_seq = 0;
}

pid_t start_attachable_child(void (*body)(void))
{
	char byte;
	pid_t pid;

	must(pipe(ready));
	pid = fork();
	must(pid);
	if (!pid) {
		/* Fails where there is no Yama to ask. */
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
		must(setrlimit(RLIMIT_CORE, &(struct rlimit){}));
		must(write(ready[1], "", 1));
		body();
		_exit(0);
	}
	must(read(ready[0], &byte, 1));
	close(ready[0]);
	close(ready[1]);
	return pid;
}

static void wait_at_gate(void)
{
	char byte;

	must(read(gate[0], &byte, 1));
	gated_body();
}

pid_t start_stepped_child(void (*body)(void))
{
	pid_t pid;

	must(pipe(gate));
	gated_body = body;
	pid = start_attachable_child(wait_at_gate);
	open_stepper();
	succeeds(rawpmu_step_attach(stepper, pid));
	must(write(gate[1], "", 1));
	close(gate[0]);
	close(gate[1]);
	return pid;
}

const struct rawpmu_record *next_stepped(void)
{
	const struct rawpmu_record *record;
	int got = rawpmu_step_read(stepper, &record, PATIENCE_SECONDS * 500);

	require(got >= 0, "waiting for record %lu: %s", next_seq, rawpmu_error());
	if (!got)
		return NULL;
	assert_int_equal(record->seq, next_seq);
	next_seq++;
	return record;
}

const struct rawpmu_record *expect_stepped(int type)
{
	const struct rawpmu_record *record = next_stepped();

	require(record, "the records end before one of type %d", type);
	require(record->type == type, "record %llu has type %u, expected %d", record->seq,
		record->type, type);
	return record;
}

const struct rawpmu_record *skip_to_stepped(int type)
{
	const struct rawpmu_record *record;

	do {
		record = next_stepped();
		require(record, "the records end before one of type %d", type);
	} while (record->type != type);
	return record;
}

void expect_stepped_hops(const struct rawpmu_record *record, unsigned int newer, const char *end)
{
	const struct rawpmu_branch *branch = rawpmu_branches(record);
	uint64_t to = (uintptr_t)end;

	assert_int_equal(record->nr_branches, RAWPMU_MAX_DEPTH);
	assert_false(record->flags & RAWPMU_FLAG_GAP);
	for (unsigned int i = newer; i < record->nr_branches; i++, to -= HOP_BYTES) {
		assert_int_equal(branch[i].from, to - HOP_BYTES);
		assert_int_equal(branch[i].to, to);
	}
}

unsigned int finish_stepping(pid_t pid)
{
	const struct rawpmu_record *record;
	unsigned int gaps = 0;

	while ((record = next_stepped()))
		gaps += !!(record->flags & RAWPMU_FLAG_GAP);
	expect_exit(pid, 0);
	return gaps;
}

void expect_undisturbed(void (*body)(void))
{
	expect_exit(start_child(body), 0);
	assert_int_equal(finish_stepping(start_stepped_child(body)), 0);
}
