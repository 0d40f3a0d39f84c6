// SPDX-License-Identifier: GPL-2.0
/* Who may trace what: each rule refuses one caller and allows another. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "tracing.h"

#define PROGRAM "/dev/small"

static struct tracer tracer;
static struct rawpmu_snapshot snapshot;
static struct rawpmu_trace_config kernel_config = {
	.size = sizeof(kernel_config), .filter = RAWPMU_BRANCH_KERNEL
};

/* A private /dev, where our user's group has the node, with a copy of a known program. */
static void join_group(mode_t program_mode)
{
	int from = open(built("tests/fixtures/known/small"), O_RDONLY), to;
	struct stat node;

	known_expectation("small");
	must(stat(RAWPMU_DEVICE, &node));
	must(unshare(CLONE_NEWNS));
	must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	must(mount("none", "/dev", "tmpfs", 0, "mode=755"));
	umask(0);
	must(mknod(RAWPMU_DEVICE, S_IFCHR | 0660, node.st_rdev));
	must(chown(RAWPMU_DEVICE, 0, TEST_UID));

	to = creat(PROGRAM, 0);
	must(sendfile(to, from, NULL, 1 << 24));
	must(fchmod(to, program_mode));
	close(to);
	close(from);
}

static void become_member(uint64_t caps)
{
	join_group(0755);
	become_user(caps);
}

static void expect_words(const char *words)
{
	require(strstr(rawpmu_error(), words), "\"%s\" lacks \"%s\"", rawpmu_error(), words);
}

static void others_get_capabilities_but_no_context(void)
{
	struct rawpmu_caps *caps;

	become_user(0);
	assert_null(rawpmu_open());
	assert_int_equal(errno, EACCES);
	expect_words("group");
	caps = rawpmu_get_caps();
	assert_non_null(caps);
	assert_int_equal(caps->depth, hardware_depth());
	free(caps);
}

static void members_trace_what_they_start(void)
{
	become_member(0);
	trace_known(&(struct known_trace){ .path = PROGRAM }, "small");
}

static void members_snapshot_themselves_and_their_children(void)
{
	pid_t child;

	become_member(0);
	tracer.config.flags = RAWPMU_TRACE_NO_RING;
	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	succeeds(rawpmu_snapshot_self(tracer.pmu, &snapshot));
	assert_true(snapshot.record.nr_branches > 0);
	child = start_child(sleep_after_hops);
	wait_until(is_asleep(child) && !rawpmu_snapshot(tracer.pmu, child, &snapshot) &&
		   snapshot.branches[0].to == (uintptr_t)hop_syscall_at);
	expect_syscall_hops(&snapshot.record);
}

static void sleep_as_the_user(void)
{
	become_user(0);
	sleep_after_hops();
}

static pid_t start_sleeper(void)
{
	pid_t pid = start_child(sleep_as_the_user);

	wait_until(is_in_syscall(pid, PAUSE_SYSCALL));
	return pid;
}

static void attach_needs_ptrace_of_opener_and_caller(void)
{
	struct tracer weak_opener = {};
	pid_t sleeper = start_sleeper();

	become_member(CAP(SYS_PTRACE));
	start_tracer(&tracer);
	set_effective_caps(0);
	start_tracer(&weak_opener);
	refused(rawpmu_attach(weak_opener.pmu, sleeper, 0), EPERM);
	expect_words("CAP_SYS_PTRACE");
	refused(rawpmu_attach(weak_opener.pmu, sleeper, RAWPMU_ATTACH_ON_EXEC), EPERM);
	refused(rawpmu_attach(tracer.pmu, sleeper, 0), EPERM);
	set_effective_caps(CAP(SYS_PTRACE));
	refused(rawpmu_attach(weak_opener.pmu, sleeper, 0), EPERM);
	succeeds(rawpmu_attach(tracer.pmu, sleeper, 0));
}

static void snapshot_of_anothers_thread_needs_ptrace(void)
{
	struct rawpmu *strong, *weak;
	pid_t sleeper;

	tracer.config.flags = RAWPMU_TRACE_NO_RING;
	start_tracer(&tracer);
	sleeper = start_traced_child(&tracer, sleep_as_the_user, 0);
	wait_until(is_in_syscall(sleeper, PAUSE_SYSCALL));

	become_member(CAP(SYS_PTRACE));
	strong = open_context();
	set_effective_caps(0);
	weak = open_context();
	refused(rawpmu_snapshot(weak, sleeper, &snapshot), EPERM);
	refused(rawpmu_snapshot(strong, sleeper, &snapshot), EPERM);
	set_effective_caps(CAP(SYS_PTRACE));
	refused(rawpmu_snapshot(weak, sleeper, &snapshot), EPERM);
	succeeds(rawpmu_snapshot(strong, sleeper, &snapshot));
	expect_syscall_hops(&snapshot.record);
}

static void a_user_namespace_grants_nothing(void)
{
	pid_t sleeper = start_sleeper();

	become_member(0);
	if (unshare(CLONE_NEWUSER) && errno == EINVAL)
		skip_because("this kernel has no user namespaces");
	set_effective_caps(CAP(SYS_PTRACE) | CAP(PERFMON) | CAP(SYS_ADMIN));
	start_tracer(&tracer);
	refused(rawpmu_attach(tracer.pmu, sleeper, 0), EPERM);
	if (IS_X86)
		refused(rawpmu_trace(open_context(), &kernel_config), EPERM);
}

static void expect_end_at_exec(mode_t mode)
{
	const struct rawpmu_record *record;
	pid_t pid;

	join_group(mode);
	become_user(0);
	start_tracer(&tracer);
	pid = rawpmu_spawn(tracer.pmu, (char *[]){ PROGRAM, NULL }, NULL, NULL);
	succeeds(pid);
	record = expect_record(&tracer, RAWPMU_RECORD_END);
	expect_end(record, pid, RAWPMU_END_EXEC, 0);
	assert_int_equal(record->ip, 0);
	assert_null(next_record(&tracer));
	expect_exit(pid, 0);
}

static void tracing_ends_at_a_setuid_exec(void)
{
	expect_end_at_exec(04755);
}

static void tracing_ends_at_a_setgid_exec(void)
{
	expect_end_at_exec(02755);
}

static void tracing_ends_at_an_unreadable_exec(void)
{
	expect_end_at_exec(0711);
}

static struct rawpmu_inspection inspect(pid_t tid)
{
	struct rawpmu_snapshot_request request = {
		.size = sizeof(request), .tid = tid, .record = (uintptr_t)&snapshot,
		.record_size = sizeof(snapshot), .flags = RAWPMU_SNAPSHOT_INSPECT,
	};

	must(ioctl(tracer.pmu->fd, RAWPMU_IOC_SNAPSHOT, &request));
	return snapshot.record.inspection;
}

static void sleep_in_sight(void)
{
	must(prctl(PR_SET_DUMPABLE, 1));
	sleep_after_hops();
}

static void sleep_in_hiding(void)
{
	must(prctl(PR_SET_DUMPABLE, 0));
	sleep_after_hops();
}

static void registers_of_a_hidden_process_stay_hidden(void)
{
	struct rawpmu_inspection seen;
	pid_t open, hidden;

	become_member(0);
	tracer.config.flags = RAWPMU_TRACE_NO_RING;
	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	open = start_child(sleep_in_sight);
	hidden = start_child(sleep_in_hiding);
	wait_until(is_asleep(open) && is_asleep(hidden));

	seen = inspect(open);
	assert_in_range(seen.ip, (uintptr_t)hop_syscall_at, (uintptr_t)hop_syscall_at + 16);
	assert_false(seen.flags & RAWPMU_INSPECTION_NOT_DUMPABLE);
	seen = inspect(hidden);
	assert_true(seen.flags & RAWPMU_INSPECTION_NOT_DUMPABLE);
	assert_int_equal(seen.ip | seen.sp | seen.fp, 0);
}

static void ptrace_follows_a_setuid_exec(void)
{
	join_group(04755);
	become_user(CAP(SYS_PTRACE));
	trace_known(&(struct known_trace){ .path = PROGRAM }, "small");
}

static void kernel_branches_need_perfmon(void)
{
	struct rawpmu *strong, *weak;

	become_member(CAP(PERFMON));
	strong = open_context();
	set_effective_caps(0);
	weak = open_context();
	refused(rawpmu_trace(weak, &kernel_config), EPERM);
	expect_words("CAP_PERFMON");
	refused(rawpmu_trace(strong, &kernel_config), EPERM);
	set_effective_caps(CAP(PERFMON));
	refused(rawpmu_trace(weak, &kernel_config), EPERM);
	succeeds(rawpmu_trace(strong, &kernel_config));
}

static void modes_that_claim_the_pmu_need_perfmon(void)
{
	struct rawpmu_trace_config exclusive = {
		.size = sizeof(exclusive), .flags = RAWPMU_TRACE_EXCLUSIVE
	};
	struct rawpmu_trace_config call_stack = {
		.size = sizeof(call_stack), .filter = RAWPMU_BRANCH_CALL_STACK
	};

	become_member(CAP(PERFMON) | CAP(SYS_ADMIN));
	set_effective_caps(0);
	refused(rawpmu_trace(open_context(), &exclusive), EPERM);
	refused(rawpmu_trace(open_context(), &call_stack), EPERM);
	expect_words("CAP_PERFMON");
	/* The second is for pausing the watchdog. */
	set_effective_caps(CAP(PERFMON) | CAP(SYS_ADMIN));
	succeeds(rawpmu_trace(open_context(), &exclusive));
	set_effective_caps(CAP(PERFMON));
	succeeds(rawpmu_trace(open_context(), &call_stack));
}

static void kernel_snapshots_need_perfmon_too(void)
{
	pid_t sleeper;

	tracer.config = kernel_config;
	tracer.config.flags = RAWPMU_TRACE_NO_RING;
	start_tracer(&tracer);
	sleeper = start_traced_child(&tracer, sleep_after_hops, 0);
	wait_until(is_in_syscall(sleeper, PAUSE_SYSCALL));
	become_member(CAP(SYS_PTRACE) | CAP(PERFMON));
	succeeds(rawpmu_snapshot(open_context(), sleeper, &snapshot));
	set_effective_caps(CAP(SYS_PTRACE));
	refused(rawpmu_snapshot(open_context(), sleeper, &snapshot), EPERM);
}

static struct { atomic_int stage; } *shared;

static void trace_oneself_until_displaced(void)
{
	struct tracer again = {};

	become_member(0);
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	start_tracer(&again);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	refused(rawpmu_attach(again.pmu, 0, 0), EBUSY);
	shared->stage = 1;
	expect_end(expect_record(&tracer, RAWPMU_RECORD_END), getpid(), RAWPMU_END_DISPLACED, 0);
	wait_until(shared->stage == 2);
	refused(rawpmu_attach(again.pmu, 0, 0), EBUSY);
	hop_syscall(SYS_getsid, 0, 0, 0);
}

static void ptrace_displaces_a_program_that_traces_itself(void)
{
	struct tracer monitor = {};
	pid_t pid;

	shared = shared_memory(sizeof(*shared));
	pid = start_child(trace_oneself_until_displaced);
	wait_until(shared->stage == 1);
	choose_entries(&monitor, SYS_getsid);
	start_tracer(&monitor);
	succeeds(rawpmu_attach(monitor.pmu, pid, 0));
	shared->stage = 2;
	expect_syscall_hops(expect_record(&monitor, RAWPMU_RECORD_ENTER));
	expect_exit(pid, 0);
}

static void count_by_owner(const struct rawpmu_context_info *info, void *counts)
{
	((int *)counts)[info->uid == TEST_UID]++;
}

static void expect_contexts(int roots, int own)
{
	int counts[2] = {};

	succeeds(rawpmu_list_contexts(count_by_owner, counts));
	assert_int_equal(counts[0], roots);
	assert_int_equal(counts[1], own);
}

static void listing_others_contexts_needs_admin(void)
{
	open_context();
	become_member(CAP(SYS_ADMIN));
	open_context();
	expect_contexts(1, 1);
	set_effective_caps(0);
	expect_contexts(0, 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(others_get_capabilities_but_no_context),
		isolated_test(members_trace_what_they_start),
		isolated_test_if(!IS_ARM64, members_snapshot_themselves_and_their_children),
		isolated_test(attach_needs_ptrace_of_opener_and_caller),
		isolated_test_if(!IS_ARM64, snapshot_of_anothers_thread_needs_ptrace),
		isolated_test(a_user_namespace_grants_nothing),
		isolated_test(tracing_ends_at_a_setuid_exec),
		isolated_test(tracing_ends_at_a_setgid_exec),
		isolated_test(tracing_ends_at_an_unreadable_exec),
		isolated_test_if(!IS_ARM64, registers_of_a_hidden_process_stay_hidden),
		isolated_test(ptrace_follows_a_setuid_exec),
		isolated_test_if(IS_X86, kernel_branches_need_perfmon),
		isolated_test_if(IS_X86, modes_that_claim_the_pmu_need_perfmon),
		isolated_test_if(IS_X86, kernel_snapshots_need_perfmon_too),
		isolated_test(ptrace_displaces_a_program_that_traces_itself),
		isolated_test(listing_others_contexts_needs_admin),
	};

	return run_cases(cases, argc, argv);
}
