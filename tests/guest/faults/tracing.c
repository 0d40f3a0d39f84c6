// SPDX-License-Identifier: GPL-2.0
/* Each allocation and user copy of tracing and snapshots fails in turn. */
#include <fcntl.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "stress/faults.h"
#include "untouched.h"

#define PAGE		4096
#define RING_SIZE	(2 * PAGE)
#define MOUNT		"mount"
#define CODE_FILE	MOUNT "/code"

static struct tracer tracer;
static pid_t target;

static int open_device(void)
{
	tracer = (struct tracer){ .pmu = rawpmu_open() };
	return tracer.pmu ? 0 : -1;
}

static void open_surely(void)
{
	succeeds(open_device());
}

static void close_device(void)
{
	rawpmu_close(tracer.pmu);
}

static int ask_for_trace(void)
{
	tracer.config = (struct rawpmu_trace_config){
		.size = sizeof(tracer.config), .flags = RAWPMU_TRACE_EXCLUSIVE,
		.ring_size = RING_SIZE,
	};
	return ioctl(tracer.pmu->fd, RAWPMU_IOC_TRACE, &tracer.config);
}

static void open_with_ring(void)
{
	open_surely();
	must(ask_for_trace());
}

static struct rawpmu_ring_header *ring;

static int map_ring(void)
{
	/* Far from all else, so that it needs page tables of its own. */
	ring = mmap((void *)(1UL << 45), PAGE + 2 * RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
		    tracer.pmu->fd, 0);
	return ring == MAP_FAILED ? -1 : 0;
}

static void check_and_unmap_ring(void)
{
	assert_int_equal(ring->data_size, RING_SIZE);
	must(munmap(ring, PAGE + 2 * RING_SIZE));
	close_device();
}

static int ask_why(void)
{
	return ioctl(tracer.pmu->fd, RAWPMU_IOC_WHY,
		     &(struct rawpmu_why){ .size = sizeof(struct rawpmu_why) });
}

static void setting_up(void)
{
	static const struct operation operations[] = {
		{ "open", NULL, open_device, close_device, .failures = { 3 } },
		{ "trace", open_surely, ask_for_trace, close_device, .failures = { 4, 3, 1 } },
		{ "mmap", open_with_ring, map_ring, check_and_unmap_ring, .failures = { 0, 1 } },
		{ "why", open_surely, ask_why, close_device, .failures = { 0, 0, 2 } },
	};

	/* With room for just one ring, a charge that is not taken back fails the next. */
	must(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ PAGE + RING_SIZE, PAGE + RING_SIZE }));
	set_effective_caps(~(CAP(IPC_LOCK) | CAP(SYS_RESOURCE)));
	fail_each_step_of_all(operations, ARRAY_SIZE(operations), true);
}

static void open_tracer(uint32_t flags)
{
	tracer = (struct tracer){ .config = { .flags = flags, .ring_size = RING_SIZE } };
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
}

static void open_plain_tracer(void)
{
	open_tracer(0);
}

static void open_tracer_with_maps(void)
{
	open_tracer(RAWPMU_TRACE_MAPS);
}

static int attach(void)
{
	return rawpmu_attach(tracer.pmu, target, RAWPMU_ATTACH_PROCESS);
}

static void expect_both_threads(void)
{
	struct rawpmu_snapshot snapshot;
	const struct rawpmu_record *record;
	int ends = 0;

	succeeds(rawpmu_snapshot(tracer.pmu, target, &snapshot));
	succeeds(rawpmu_detach(tracer.pmu));
	while ((record = next_record(&tracer)))
		ends += record->type == RAWPMU_RECORD_END;
	assert_int_equal(ends, 2);
	close_device();
}

static void open_and_attach(void)
{
	open_plain_tracer();
	succeeds(attach());
}

static int take_snapshot(void)
{
	struct rawpmu_snapshot snapshot;

	return rawpmu_snapshot(tracer.pmu, target, &snapshot);
}

static int detach(void)
{
	return rawpmu_detach(tracer.pmu);
}

static void *sleep_in_thread(void *unused)
{
	pause();
	return NULL;
}

static void sleep_in_two_threads(void)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, sleep_in_thread, NULL), 0);
	sleep_after_hops();
}

static void start_target(void (*body)(void))
{
	target = start_child(body);
	wait_until(is_in_syscall(target, SYS_pause));
}

static void attaching(void)
{
	static const struct operation operations[] = {
		{ "attach", open_plain_tracer, attach, expect_both_threads,
		  .failures = { 5, 0, 1 } },
		{ "snapshot", open_and_attach, take_snapshot, close_device,
		  .failures = { 0, 0, 2 } },
		{ "detach", open_and_attach, detach, close_device, .failures = { 0, 0, 1 } },
	};

	start_target(sleep_in_two_threads);
	fail_each_step_of_all(operations, ARRAY_SIZE(operations), true);
}

static void registering_probes(void)
{
	static const struct operation operations[] = {
		{ "first attach", open_plain_tracer, attach, expect_both_threads,
		  .failures = { 13, 0, 1 }, .is_slow = true },
	};

	start_target(sleep_in_two_threads);
	fail_each_step_of_all(operations, ARRAY_SIZE(operations), false);
	trace_known(&(struct known_trace){}, "small");
}

static int count_code_mappings(void)
{
	char line[512];
	int count = 0;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/maps", target);
	file = fopen(line, "re");
	assert_non_null(file);
	while (fgets(line, sizeof(line), file))
		count += strchr(line, ' ')[3] == 'x' && !strstr(line, "[vsyscall]");
	fclose(file);
	return count;
}

static int nr_mappings;

static void expect_maps_told_or_counted(void)
{
	const struct rawpmu_record *record;
	uint64_t count = 0;

	succeeds(rawpmu_detach(tracer.pmu));
	while ((record = next_record(&tracer)))
		count += record->type == RAWPMU_RECORD_LOST ? record->lost.count :
							      record->type == RAWPMU_RECORD_MAP;
	require(count >= (uint64_t)nr_mappings, "%lu of %d mappings", count, nr_mappings);
	close_device();
}

static void map_code_file(void)
{
	int fd = open(CODE_FILE, O_RDONLY | O_CLOEXEC);

	assert_ptr_not_equal(mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0),
			     MAP_FAILED);
	close(fd);
}

static void sleep_with_code_file(void)
{
	map_code_file();
	sleep_after_hops();
}

static void attach_with_maps(void)
{
	open_tracer_with_maps();
	succeeds(attach());
}

/* An id works once, so each attempt has a new record. */
static int open_mapped(void)
{
	int fd = rawpmu_open_mapped(tracer.pmu, skip_to_record(&tracer, RAWPMU_RECORD_MAP));

	return fd < 0 ? fd : close(fd);
}

static void fork_twice_and_map(void)
{
	for (int i = 0; i < 2; i++) {
		pid_t child = (pid_t)hop_syscall(SYS_fork, 0, 0, 0);

		if (!child)
			_exit(0);
		must(child);
		expect_exit(child, 0);
	}
	map_code_file();
}

static void stop_then_fork(void)
{
	raise(SIGSTOP);
	fork_twice_and_map();
}

static void start_family(void)
{
	const struct rawpmu_record *record;

	open_tracer_with_maps();
	target = start_traced_child(&tracer, stop_then_fork, 0);
	wait_until(task_state(target) == 'T');
	while (rawpmu_read(tracer.pmu, &record, 0) > 0)
		tracer.next_seq++;
}

static int run_family(void)
{
	must(kill(target, SIGCONT));
	expect_exit(target, 0);
	return 0;
}

static unsigned int untraced_children, lost_mappings;

/* A child is followed to its end or its fork record says not; a mapping is told or counted. */
static void expect_whole_family(void)
{
	int forks = 0, followed = 1, ends = 0, maps = 0;
	const struct rawpmu_record *record;
	struct rawpmu_untraced untraced;

	while ((record = next_record(&tracer))) {
		ends += record->type == RAWPMU_RECORD_END;
		maps += record->type == RAWPMU_RECORD_MAP || record->type == RAWPMU_RECORD_LOST;
		lost_mappings += record->type == RAWPMU_RECORD_LOST;
		if (record->type == RAWPMU_RECORD_FORK) {
			expect_syscall_hops(record);
			forks++;
			followed += !record->fork.flags;
			if (record->fork.flags)
				assert_int_equal(record->fork.flags,
						 RAWPMU_FORK_UNTRACED | RAWPMU_FORK_NO_MEMORY);
		}
	}
	assert_int_equal(forks, 2);
	assert_int_equal(ends, followed);
	assert_int_equal(maps, 1);
	succeeds(rawpmu_get_untraced(tracer.pmu, &untraced));
	assert_int_equal(untraced.no_memory, 1 + forks - followed);
	untraced_children += untraced.no_memory;
	close_device();
}

static bool lost_child_and_mapping(void)
{
	return untraced_children && lost_mappings;
}

/* A map record keeps its file's filesystem alive, so one that leaks shows after the unmount. */
static void mappings_and_children(void)
{
	static const struct operation operations[] = {
		{ "attach with maps", open_tracer_with_maps, attach, expect_maps_told_or_counted,
		  .failures = { 3, 0, 1 } },
		{ "open mapped", attach_with_maps, open_mapped, close_device,
		  .failures = { 1, 0, 1 } },
		{ "fork and mmap", start_family, run_family, expect_whole_family,
		  .has_met_all = lost_child_and_mapping },
	};
	struct inotify_event event;
	pid_t sleeper;
	int watch;

	must(unshare(CLONE_NEWNS));
	must(mkdir(MOUNT, 0700));
	must(mount("none", MOUNT, "tmpfs", 0, NULL));
	must(close(creat(CODE_FILE, 0700)));
	must(watch = inotify_init1(IN_NONBLOCK));
	must(inotify_add_watch(watch, MOUNT, IN_UNMOUNT));
	start_target(sleep_with_code_file);
	sleeper = target;
	nr_mappings = count_code_mappings();

	fail_each_step_of_all(operations, ARRAY_SIZE(operations), true);
	must(kill(sleeper, SIGKILL));
	expect_killed(sleeper, SIGKILL);
	wait_until(!umount(MOUNT));
	wait_until(read(watch, &event, sizeof(event)) > 0);
	assert_true(event.mask & IN_UNMOUNT);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(setting_up),
		isolated_test(attaching),
		isolated_test(registering_probes),
		isolated_test(mappings_and_children),
	};

	return run_cases(cases, argc, argv);
}
