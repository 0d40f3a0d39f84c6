// SPDX-License-Identifier: GPL-2.0
/* A source's caller may wait for the threads that it traces, and still gets every record. */
#include <fcntl.h>
#include <rawpmu-source.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tracing.h"

#define MIB		(1L << 20)
#define PAGE		4096
#define DIRECTORY	"/mnt"
#define RECORD_SIZE	(sizeof(struct rawpmu_record) + hardware_depth() * sizeof(struct rawpmu_branch))

static struct {
	atomic_int go, begun[2];
	atomic_int pid[2], attached, finished;
} *shared;

static struct rawpmu_source *source;
static char *_Atomic full_cause;
static int nr_calls, side;

static void note_cause(const char *cause, void *arg)
{
	full_cause = strdup(cause);
}

static void open_source(unsigned int flags, uint32_t ring_size, bool all_syscalls)
{
	struct rawpmu_trace_config config = { .size = sizeof(config), .ring_size = ring_size };

	if (!all_syscalls) {
		config.flags = RAWPMU_TRACE_NO_EXIT;
		succeeds(rawpmu_choose_syscall(&config, RAWPMU_ABI_NATIVE, SYS_getppid));
	}
	source = rawpmu_source_open_module(&config, flags);
	require(source, "%s", rawpmu_error());
	rawpmu_source_on_full(source, note_cause, NULL);
}

static void make_calls(void)
{
	wait_until(shared->go);
	while (shared->begun[side] < nr_calls)
		hop_syscall(SYS_getppid, shared->begun[side]++, 0, 0);
}

static pid_t start_caller(void (*body)(void))
{
	pid_t pid = start_child(body);

	succeeds(rawpmu_source_attach(source, pid));
	shared->go = 1;
	return pid;
}

/* Reads up to @pid's end, whose calls must be all there and in order. */
static void take_calls(pid_t pid)
{
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;
	uint64_t seq = 0;
	int calls = 0;

	do {
		require(rawpmu_source_read(source, &record, &places, -1) == 1, "%s", rawpmu_error());
		assert_int_equal(record->seq, seq++);
		assert_int_not_equal(record->type, RAWPMU_RECORD_LOST);
		if (record->tid == (uint32_t)pid && record->type == RAWPMU_RECORD_ENTER &&
		    record->syscall.nr == SYS_getppid) {
			assert_int_equal(record->syscall.args[0], calls++);
			if (calls % 64 == 0)
				expect_syscall_hops(record);
		}
	} while (record->tid != (uint32_t)pid || record->type != RAWPMU_RECORD_END);
	assert_int_equal(calls, nr_calls);
}

static void mount_directory(const char *options)
{
	shared = shared_memory(sizeof(*shared));
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("spool", DIRECTORY, "tmpfs", 0, options));
}

static long bytes_in_directory(void)
{
	struct statvfs space;

	must(statvfs(DIRECTORY, &space));
	return (long)((space.f_blocks - space.f_bfree) * space.f_frsize);
}

/* The spool has 16 MiB of memory, and the ring 1 MiB. */
static pid_t start_calls_of(long mib, const char *tmpdir)
{
	nr_calls = (int)(mib * MIB / RECORD_SIZE);
	must(setenv("TMPDIR", tmpdir, 1));
	open_source(RAWPMU_SOURCE_NO_PLACES, 0, false);
	return start_caller(make_calls);
}

static void the_spool_overflows_to_a_file(void)
{
	struct stat info;
	pid_t pid;

	mount_directory("size=64M");
	pid = start_calls_of(22, DIRECTORY);
	expect_exit(pid, 0);
	assert_in_range(bytes_in_directory(), 5 * MIB, 7 * MIB);
	/* tmpfs adds to a directory's size for each name in it. */
	must(stat(DIRECTORY, &info));
	assert_int_equal(info.st_size, 40);

	take_calls(pid);
	assert_in_range(bytes_in_directory(), 0, MIB);
	assert_null(full_cause);
	rawpmu_source_close(source);
	assert_int_equal(bytes_in_directory(), 0);
}

static void a_full_spool_is_told_and_loses_nothing(void)
{
	pid_t pid;

	mount_directory("size=4M");
	pid = start_calls_of(22, DIRECTORY);
	wait_until(full_cause && is_asleep(pid));
	assert_string_equal(full_cause, "its file in " DIRECTORY " has reached its limit of 2 MiB");
	assert_true(shared->begun[0] < nr_calls);
	take_calls(pid);
	expect_exit(pid, 0);
}

static void run_plugin_and_make_calls(void)
{
	char command[2 * PAGE];

	wait_until(shared->go);
	snprintf(command, sizeof(command),
		 "cd %s && cp alpha.so " DIRECTORY " && ./loader " DIRECTORY "/alpha.so",
		 built("tests/fixtures/symbols"));
	assert_int_equal(system(command), 0);	/* NOLINT(cert-env33-c) */
	make_calls();
}

/* The file's record has left the ring, and its mount has gone, before we come to it. */
static void a_spooled_mapping_gets_its_names(void)
{
	const struct rawpmu_record *record;
	const struct rawpmu_places *places;
	int named = 0;

	mount_directory(NULL);
	nr_calls = 200;
	open_source(0, 16 << 10, false);
	expect_exit(start_caller(run_plugin_and_make_calls), 0);
	must(umount(DIRECTORY));

	while (rawpmu_source_read(source, &record, &places, -1) > 0)
		named += places->ip->symbol && !strcmp(places->ip->symbol, "alpha");
	assert_int_equal(named, 1);
}

/* Its ring is kept full by a caller of its own, and it reads nothing until that has ended. */
static void trace_the_other(void)
{
	pid_t caller = start_child(make_calls);

	open_source(RAWPMU_SOURCE_NO_PLACES, 128 << 10, true);
	succeeds(rawpmu_source_attach(source, caller));
	shared->pid[side] = getpid();
	wait_until(shared->pid[!side]);
	succeeds(rawpmu_source_attach(source, shared->pid[!side]));
	if (++shared->attached == 2)
		shared->go = 1;
	expect_exit(caller, 0);
	take_calls(caller);
	shared->finished++;
	wait_until(shared->finished == 2);
}

static void two_tracers_trace_each_other(void)
{
	pid_t first, second;

	shared = shared_memory(sizeof(*shared));
	nr_calls = 1500;
	first = start_child(trace_the_other);
	side = 1;
	second = start_child(trace_the_other);
	expect_exit(first, 0);
	expect_exit(second, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(the_spool_overflows_to_a_file),
		isolated_test(a_full_spool_is_told_and_loses_nothing),
		isolated_test_if(IS_X86, a_spooled_mapping_gets_its_names),
		isolated_test(two_tracers_trace_each_other),
	};

	return run_cases(cases, argc, argv);
}
