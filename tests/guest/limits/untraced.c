// SPDX-License-Identifier: GPL-2.0
/* Each command says when threads go untraced, how many, and why. */
#include <linux/capability.h>
#include <pthread.h>
#include <rawpmu-file.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "untouched.h"

#define CROWD		64
/* It makes two children, and ends with the status 0. */
#define TWO_CHILDREN	" -- sh -c '/bin/true; /bin/true; exit 0'"
#define TWO_AT_LIMIT	"'2 threads went untraced.*only 8192 threads'"

/* It records no syscall, and its ended threads wait for a ring that nobody reads. */
static struct tracer hoarder = {
	.config = { .flags = RAWPMU_TRACE_CHOSEN, .ring_size = RAWPMU_MIN_RING_SIZE }
};

/* Runs shell commands that may use tests/support/lib.sh. */
static void check(const char *commands)
{
	must(setenv("CHECK", commands, 1));
	/* NOLINTNEXTLINE(cert-env33-c) */
	require(!system(". \"$ROOT/tests/support/lib.sh\"; eval \"$CHECK\""), "failed: %s", commands);
}

static void *stand_by(void *unused)
{
	pause();
	return unused;
}

static void hoard(void)
{
	pthread_t thread;

	for (int i = 1; i < CROWD; i++)
		assert_int_equal(pthread_create(&thread, NULL, stand_by, NULL), 0);
	while (!rawpmu_attach(hoarder.pmu, 0, RAWPMU_ATTACH_PROCESS))
		succeeds(rawpmu_detach(hoarder.pmu));
	while (!rawpmu_attach(hoarder.pmu, 0, 0))
		succeeds(rawpmu_detach(hoarder.pmu));
	assert_int_equal(errno, EUSERS);
}

/* Root is then a user like any other, whose commands can follow just one thread. */
static void leave_room_for_one_thread(void)
{
	struct tracer placeholder = { .config.flags = RAWPMU_TRACE_NO_RING };

	must(prctl(PR_CAPBSET_DROP, CAP_SYS_RESOURCE));
	set_effective_caps(~CAP(SYS_RESOURCE));
	start_tracer(&placeholder);
	succeeds(rawpmu_attach(placeholder.pmu, start_sleeper(), 0));
	start_tracer(&hoarder);
	expect_exit(start_child(hoard), 0);
	rawpmu_close(placeholder.pmu);
}

static void at_the_limit(void)
{
	leave_room_for_one_thread();

	check("expect_status 125 rawpmu trace -e execve --json -o json" TWO_CHILDREN ";"
	      "expect_match err " TWO_AT_LIMIT ";"
	      "expect_match json '\"followed\":false,\"cause\":\"limit\"'");
	check("expect_status 125 rawpmu record -e execve -o file" TWO_CHILDREN ";"
	      "expect_match err " TWO_AT_LIMIT);
	check("expect_status 0 rawpmu report -e read file; expect_match err " TWO_AT_LIMIT);
	check("expect_status 0 rawpmu report --summary file; expect_match out " TWO_AT_LIMIT);
	check("expect_status 0 rawpmu report --summary --json file;"
	      "expect_match out '^.\"type\":\"untraced\",\"cause\":\"limit\",\"count\":2.$'");
	check("expect_status 0 rawpmu guard" TWO_CHILDREN ";"
	      "expect_match err \"denied at execve, rule 'gap'\";"
	      "expect_match err " TWO_AT_LIMIT);
	check("expect_status 0 rawpmu stat -e r00c0:u" TWO_CHILDREN ";"
	      "expect_match err '\\(partial\\)'; expect_match err " TWO_AT_LIMIT);
}

static void write_file_with_fork(uint32_t flags)
{
	struct rawpmu_trace_config config = { sizeof(config), .flags = RAWPMU_TRACE_MAPS };
	struct rawpmu_symbols *symbols = rawpmu_symbols_open(&config, 0);
	struct rawpmu_record record = {
		.size = sizeof(record), .type = RAWPMU_RECORD_FORK, .pid = 7, .tid = 7,
		.fork = { 8, flags },
	};
	FILE *file = fopen("file", "we");
	struct rawpmu_file_writer *writer;

	require(symbols, "%s", rawpmu_error());
	assert_non_null(file);
	writer = rawpmu_file_create(file, &(struct rawpmu_file_info){ .depth = 1 });
	assert_non_null(writer);
	succeeds(rawpmu_file_write(writer, &record, rawpmu_symbols_follow(symbols, NULL, &record)));
	succeeds(rawpmu_file_finish(writer, true));
	must(fclose(file));
	rawpmu_symbols_close(symbols);
}

/* Release 0.1.0 set no flag for the cause. */
static void other_causes_in_a_file(void)
{
	write_file_with_fork(RAWPMU_FORK_UNTRACED | RAWPMU_FORK_NO_MEMORY);
	check("expect_status 0 rawpmu report file;"
	      "expect_match err '1 thread went untraced.*: memory ran out'");
	write_file_with_fork(RAWPMU_FORK_UNTRACED);
	check("expect_status 0 rawpmu report --summary file;"
	      "expect_match out '1 thread went untraced.*: the file does not say'");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(at_the_limit),
		isolated_test(other_causes_in_a_file),
	};

	return run_cases(cases, argc, argv);
}
