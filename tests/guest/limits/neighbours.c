// SPDX-License-Identifier: GPL-2.0
/*
 * One user's tracing costs that user, and holds nobody else up. These cases need
 * memory cgroups and userfaultfd, which the debug kernel lacks.
 */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "pmu-state.h"

#define CGROUP	"/sys/fs/cgroup/member"
#define THREADS	200

static struct tracer tracer;

static struct {
	atomic_int stage;
} *shared;

static void become_member(void)
{
	become_user(CAP(DAC_OVERRIDE));
}

static long kernel_memory(void)
{
	FILE *stat = fopen(CGROUP "/memory.stat", "re");
	char line[128];

	assert_non_null(stat);
	do {
		assert_non_null(fgets(line, sizeof(line), stat));
	} while (strncmp(line, "kernel ", strlen("kernel ")) != 0);
	fclose(stat);
	return strtol(line + strlen("kernel "), NULL, 10);
}

static void *stand_by(void *unused)
{
	pause();
	return unused;
}

static void rings_and_threads_count_in_the_cgroup(void)
{
	/* Room for five records of a full history, for the thread and for its next child. */
	long each = 2 * 5 * (long)(hardware_depth() * sizeof(struct rawpmu_branch)), before;
	pthread_t thread;

	write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
	must(mkdir(CGROUP, 0755));
	write_text(CGROUP "/cgroup.procs", "0");
	become_member();
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&thread, NULL, stand_by, NULL), 0);

	/* The kernel adds up its statistics lazily, and may be freeing other things. */
	before = kernel_memory();
	tracer.config.ring_size = 4 << 20;
	start_tracer(&tracer);
	wait_until(kernel_memory() > before + tracer.config.ring_size / 2);
	succeeds(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_PROCESS));
	wait_until(kernel_memory() > before + tracer.config.ring_size + THREADS * each / 2);
}

static int remove_cgroup(void **state)
{
	wait_until(!rmdir(CGROUP) || errno == ENOENT);
	return 0;
}

static int never_runs(void *unused)
{
	return 0;
}

/* The new thread is not woken until its id is stored in @page. */
static void *start_thread(void *page)
{
	static char stack[4096] __attribute__((aligned(16)));

	must(clone(never_runs, stack + sizeof(stack),
		   CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_PARENT_SETTID, NULL, page));
	return NULL;
}

static void attach_to_an_unborn_thread(void)
{
	void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register range = { { (uintptr_t)page, 4096 }, UFFDIO_REGISTER_MODE_MISSING, 0 };
	int faults = (int)syscall(SYS_userfaultfd, 0);
	struct uffd_msg fault;
	pthread_t creator;

	must(ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }));
	must(ioctl(faults, UFFDIO_REGISTER, &range));
	become_member();
	assert_int_equal(pthread_create(&creator, NULL, start_thread, page), 0);
	must(read(faults, &fault, sizeof(fault)));

	start_tracer(&tracer);
	for (;;) {
		shared->stage++;
		refused(rawpmu_attach(tracer.pmu, 0, RAWPMU_ATTACH_PROCESS), EAGAIN);
		expect_cause("still being created");
	}
}

static bool opens_within_one_attach(pid_t member)
{
	int stage = shared->stage;

	if (!stage || !is_in_syscall(member, SYS_ioctl))
		return false;
	for (int i = 0; i < 3; i++)
		rawpmu_close(open_context());
	return shared->stage == stage;
}

static void an_attach_that_waits_holds_nobody_up(void)
{
	pid_t member;

	shared = shared_memory(sizeof(*shared));
	member = start_child(attach_to_an_unborn_thread);
	wait_until(opens_within_one_attach(member));
	trace_known(&(struct known_trace){}, "small");
	wait_until(shared->stage > 1);
}

static void call_for_ever(void)
{
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	for (shared->stage = 1;;)
		hop_syscall(SYS_getppid, 0, 0, 0);
}

/* Under the member's context it would wait for ever, as its first child does. */
static void a_full_ring_does_not_stop_a_setuid_program(void)
{
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	/* NOLINTNEXTLINE(cert-env33-c) */
	assert_int_equal(system("install -m 4755 \"$BUILD/tests/fixtures/known/small\" small"), 0);
	become_member();
	tracer.config.ring_size = RAWPMU_MIN_RING_SIZE;
	start_tracer(&tracer);
	pid = start_child(call_for_ever);
	wait_until(shared->stage && is_asleep(pid));

	pid = rawpmu_spawn(tracer.pmu, (char *[]){ "./small", NULL }, NULL, NULL);
	succeeds(pid);
	expect_exit(pid, 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test_teardown(rings_and_threads_count_in_the_cgroup, remove_cgroup),
		isolated_test(an_attach_that_waits_holds_nobody_up),
		isolated_test(a_full_ring_does_not_stop_a_setuid_program),
	};

	return run_cases(cases, argc, argv);
}
