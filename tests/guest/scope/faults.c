// SPDX-License-Identifier: GPL-2.0
/* Each allocation and user copy of attaching a cgroup or a tree fails in turn. */
#include "cgroups.h"
#include "stress/faults.h"
#include "untouched.h"

static struct tracer tracer;
static pid_t root;
static int cgroup;

static void open_tracer(void)
{
	tracer = (struct tracer){ .config.ring_size = RAWPMU_MIN_RING_SIZE };
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
}

static int attach_cgroup(void)
{
	return rawpmu_attach_cgroup(tracer.pmu, cgroup);
}

static void call_getppid(void)
{
	getppid();
}

static void expect_newcomer(void)
{
	pid_t child = start_child_in("faults", call_getppid);

	assert_int_equal(expect_record(&tracer, RAWPMU_RECORD_ENTER)->tid, child);
	expect_exit(child, 0);
	rawpmu_close(tracer.pmu);
}

static void be_parent(void)
{
	start_sleeper();
	pause();
}

static int attach_tree(void)
{
	return rawpmu_attach_tree(tracer.pmu, root);
}

static void count_threads(const struct rawpmu_context_info *info, void *count)
{
	*(unsigned int *)count += info->ring_size == RAWPMU_MIN_RING_SIZE ? info->threads : 0;
}

static void expect_both(void)
{
	unsigned int count = 0;

	succeeds(rawpmu_list_contexts(count_threads, &count));
	assert_int_equal(count, 2);
	rawpmu_close(tracer.pmu);
}

static void attaching(void)
{
	static const struct operation operations[] = {
		/* The scope, its bitmap, and 32 threads or more with their spares. */
		{ "attach cgroup", open_tracer, attach_cgroup, expect_newcomer,
		  .failures = { 65, 0, 1 }, .is_slow = true },
		/* For each process a list, a thread and its spare. */
		{ "attach tree", open_tracer, attach_tree, expect_both, .failures = { 6, 0, 1 } },
	};

	cgroup = open_cgroup("faults");
	root = start_child(be_parent);
	wait_until(is_in_syscall(root, SYS_pause));
	fail_each_step_of_all(operations, ARRAY_SIZE(operations), true);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(attaching) };

	return run_cases(cases, argc, argv);
}
