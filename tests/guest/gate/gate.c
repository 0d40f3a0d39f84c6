// SPDX-License-Identifier: GPL-2.0
/* The gate: its verdicts take effect, and nothing gets past it without one. */
#include <rawpmu-args.h>
#include <rawpmu-gate.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "tracing.h"

#define MKDIR		"x86_64 83 made 0700"
#define KILLED		W_EXITCODE(0, SIGKILL)
#define EXITED(code)	W_EXITCODE(code, 0)

static struct rawpmu_gate *gate;

static struct {
	enum rawpmu_verdict verdict;
	void (*meanwhile)(pid_t tid);

	unsigned int calls;
	struct rawpmu_snapshot last;
	char name[32];
} court;

static enum rawpmu_verdict judge(const struct rawpmu_record *call, const char *name, void *arg)
{
	assert_ptr_equal(arg, &court);
	assert_true(rawpmu_gate_still_waits(gate));
	court.calls++;
	memcpy(&court.last, call, call->size);
	strncpy(court.name, name, sizeof(court.name) - 1);
	if (court.meanwhile)
		court.meanwhile((pid_t)call->tid);
	return court.verdict;
}

static void open_gate(const char *name, unsigned int flags)
{
	rawpmu_gate_close(gate);
	gate = rawpmu_gate_open(NULL, flags);
	require(gate, "%s", rawpmu_error());
	if (name)
		succeeds(rawpmu_gate_choose(gate, name));
	court.calls = 0;
}

static char **caller(const char *words)
{
	static char *argv[16], text[128];
	size_t count = 1;

	argv[0] = built("tests/fixtures/gate/caller");
	strncpy(text, words, sizeof(text) - 1);
	for (char *rest = text; rest;)
		argv[count++] = strsep(&rest, " ");
	argv[count] = NULL;
	return argv;
}

static pid_t start(const char *words)
{
	pid_t pid = rawpmu_gate_spawn(gate, caller(words), NULL, NULL);

	succeeds(pid);
	return pid;
}

static int serve(enum rawpmu_verdict verdict)
{
	int served;

	court.verdict = verdict;
	while ((served = rawpmu_gate_serve(gate, judge, &court, -1)))
		succeeds(served);
	return rawpmu_gate_status(gate);
}

static int run(const char *words, enum rawpmu_verdict verdict)
{
	start(words);
	return serve(verdict);
}

static bool was_made(void)
{
	return !rmdir("made");
}

static void expect_not_yet_made(pid_t tid)
{
	assert_false(was_made());
}

static void verdicts_take_effect(void)
{
	static const struct {
		int verdict, status;
	} rows[] = {
		{ RAWPMU_ALLOW, EXITED(0) }, { RAWPMU_DENY, EXITED(EPERM) },
		{ RAWPMU_KILL, KILLED }, { 77, EXITED(EPERM) },
	};

	court.meanwhile = expect_not_yet_made;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		open_gate("mkdir", 0);
		assert_int_equal(run(MKDIR, rows[i].verdict), rows[i].status);
		assert_int_equal(court.calls, 1);
		assert_int_equal(was_made(), rows[i].verdict == RAWPMU_ALLOW);
	}
}

static void kill_ends_every_thread(void)
{
	open_gate("mkdir", 0);
	assert_int_equal(run("change-thread " MKDIR, RAWPMU_KILL), KILLED);
	assert_int_not_equal(court.last.record.tid, court.last.record.pid);
	assert_false(court.last.record.flags & RAWPMU_FLAG_GAP);
	assert_false(was_made());
}

static void judge_sees_the_call_and_its_history(void)
{
	const struct rawpmu_record *call = &court.last.record;
	pid_t pid;

	open_gate("mkdir", 0);
	pid = start(MKDIR);
	serve(RAWPMU_DENY);
	assert_int_equal(call->type, RAWPMU_RECORD_ENTER);
	assert_int_equal(call->pid, pid);
	assert_int_equal(call->tid, pid);
	assert_int_equal(call->syscall.args[1], 0700);
	assert_false(call->flags & RAWPMU_FLAG_GAP);
	assert_true(call->nr_branches > 4);
	assert_int_equal(court.last.branches[0].to, call->ip - 2);
	assert_int_equal(court.last.branches[0].from, call->ip - 5);
}

/* Numbers are from the kernel's syscall_32.tbl, syscall_64.tbl, ipc.h and net.h. */
static void every_form_of_a_call_waits(void)
{
	static const struct {
		const char *name, *words;
		enum rawpmu_abi abi;
		int nr;
	} rows[] = {
		{ "mkdir", "i386 39 made", RAWPMU_ABI_I386, 39 },
		{ "mkdir", "x32 83 made", RAWPMU_ABI_X32, 83 },
		{ "execve", "x32 520", RAWPMU_ABI_X32, 520 },
		{ "mmap", "i386 90", RAWPMU_ABI_I386, 90 },
		{ "mmap", "i386 192", RAWPMU_ABI_I386, 192 },
		{ "setuid", "i386 213", RAWPMU_ABI_I386, 213 },
		{ "ppoll", "i386 414 0 1", RAWPMU_ABI_I386, 414 },
		{ "getdents64", "i386 220", RAWPMU_ABI_I386, 220 },
		{ "connect", "i386 102 3", RAWPMU_ABI_I386, 102 },
		{ "connect", "i386 362", RAWPMU_ABI_I386, 362 },
		{ "sendto", "i386 102 9", RAWPMU_ABI_I386, 102 },
		{ "shmat", "i386 117 21", RAWPMU_ABI_I386, 117 },
		{ "shmat", "i386 117 0x20015", RAWPMU_ABI_I386, 117 },
		{ "shmat", "i386 397", RAWPMU_ABI_I386, 397 },
		{ "syscall_1000", "x86_64 1000", RAWPMU_ABI_X86_64, 1000 },
		{ "syscall_1000", "i386 1000", RAWPMU_ABI_I386, 1000 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		open_gate(rows[i].name, 0);
		require(run(rows[i].words, RAWPMU_DENY) == EXITED(EPERM) && court.calls == 1,
			"'%s' got past a gate on %s", rows[i].words, rows[i].name);
		assert_string_equal(court.name, rows[i].name);
		assert_int_equal(court.last.record.syscall.abi, rows[i].abi);
		assert_int_equal(court.last.record.syscall.nr, rows[i].nr);
	}

	open_gate("connect", 0);
	assert_int_equal(run("i386 102 2", RAWPMU_KILL), EXITED(EFAULT));
	open_gate("umask", 0);
	run("i386 60 0x700000022", RAWPMU_DENY);
	assert_int_equal(court.last.record.syscall.args[0], 0x22);
}

static void bits_narrow_a_choice(void)
{
	static const struct {
		const char *words;
		unsigned int calls;
	} rows[] = {
		{ "x86_64 10 0 0 3", 0 }, { "x86_64 10 0 0 5", 1 }, { "x32 10 0 0 3", 0 },
		{ "x32 10 0 0 4", 1 }, { "i386 125 0 0 3", 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		open_gate(NULL, 0);
		succeeds(rawpmu_gate_choose_bits(gate, "mprotect", 2, PROT_EXEC));
		run(rows[i].words, RAWPMU_DENY);
		assert_int_equal(court.calls, rows[i].calls);
	}
}

static void gap_is_denied_unless_asked_for(void)
{
	for (unsigned int allowed = 0; allowed < 2; allowed++) {
		unsigned int flags = allowed ? RAWPMU_GATE_ALLOW_GAPS : 0;
		int status = EXITED(allowed ? 0 : EPERM);

		open_gate("mkdir", flags);
		assert_int_equal(run("take-recorder " MKDIR, RAWPMU_ALLOW), status);
		assert_true(court.last.record.flags & RAWPMU_FLAG_GAP);
		assert_int_equal(was_made(), allowed);

		open_gate("mkdir", flags);
		start(MKDIR);
		succeeds(rawpmu_detach(rawpmu_gate_context(gate)));
		assert_int_equal(serve(RAWPMU_ALLOW), status);
		assert_int_equal(court.last.record.flags, RAWPMU_FLAG_GAP);
		assert_int_equal(court.last.record.nr_branches, 0);
		assert_int_equal(was_made(), allowed);
	}
}

static void another_tracers_history_is_a_gap(void)
{
	struct tracer other = { .config.flags = RAWPMU_TRACE_NO_RING };
	struct rawpmu_snapshot theirs;
	pid_t pid;

	open_gate("mkdir", 0);
	pid = start(MKDIR);
	wait_until(is_in_syscall(pid, SYS_mkdir));
	succeeds(rawpmu_detach(rawpmu_gate_context(gate)));
	start_tracer(&other);
	succeeds(rawpmu_attach(other.pmu, pid, 0));
	succeeds(rawpmu_snapshot(other.pmu, pid, &theirs));
	assert_int_equal(theirs.record.flags, 0);

	assert_int_equal(serve(RAWPMU_ALLOW), EXITED(EPERM));
	assert_int_equal(court.last.record.flags, RAWPMU_FLAG_GAP);
	assert_false(was_made());
}

static void be_killed_by_command(void)
{
	open_gate("mkdir", 0);
	run("kill-monitor get-no-listener add-filter " MKDIR, RAWPMU_ALLOW);
}

static void dead_monitor_lets_nothing_through(void)
{
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	expect_killed(start_child(be_killed_by_command), SIGKILL);
	expect_exit(-1, ENOSYS);
	assert_false(was_made());
}

static void closing_fails_a_waiting_call(void)
{
	pid_t pid;

	open_gate("mkdir", 0);
	pid = start(MKDIR);
	wait_until(is_in_syscall(pid, SYS_mkdir));
	rawpmu_gate_close(gate);
	expect_exit(pid, ENOSYS);
	assert_false(was_made());
}

static void command_cannot_reach_its_monitor(void)
{
	closefrom(STDERR_FILENO + 1);
	open_gate("mkdir", 0);
	assert_int_equal(run("inherit-nothing get-no-listener add-filter " MKDIR, RAWPMU_DENY),
			 EXITED(EPERM));

	open_gate("mkdir", 0);
	become_user(0);
	/* Without the gate, all three ways are open. */
	expect_exit(rawpmu_spawn(NULL, caller("reach-for-monitor"), NULL, NULL), 7);
	assert_int_equal(run("reach-for-monitor", RAWPMU_DENY), EXITED(0));
}

static void user_needs_no_capability(void)
{
	open_gate("umask", 0);
	become_user(0);
	assert_int_equal(run("x86_64 95", RAWPMU_ALLOW), EXITED(0));
	assert_true(court.calls == 1 && court.last.record.nr_branches);
}

static void orphan_is_still_served(void)
{
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	open_gate("mkdir", 0);
	start("become-orphan " MKDIR);
	court.verdict = RAWPMU_DENY;
	while (!court.calls)
		assert_int_equal(rawpmu_gate_serve(gate, judge, &court, -1), 1);
	expect_exit((pid_t)court.last.record.pid, EPERM);
	assert_int_equal(serve(RAWPMU_DENY), EXITED(0));
}

static void send_handled_signal(pid_t tid)
{
	must(kill(tid, SIGUSR1));
	wait_until(task_state(tid) == 'D');
	assert_true(rawpmu_gate_still_waits(gate));
}

static void kill_caller(pid_t tid)
{
	must(kill(tid, SIGKILL));
	wait_until(!rawpmu_gate_still_waits(gate));
}

static void only_a_fatal_signal_ends_a_hearing(void)
{
	open_gate("mkdir", 0);
	court.meanwhile = send_handled_signal;
	assert_int_equal(run("handle-signal " MKDIR, RAWPMU_ALLOW), EXITED(0));
	assert_true(was_made());

	open_gate("mkdir", 0);
	court.meanwhile = kill_caller;
	assert_int_equal(run(MKDIR, RAWPMU_ALLOW), KILLED);
	assert_false(was_made());
}

static void launch_needs_no_verdict(void)
{
	static const char *const used[] = { "execve", "futex", "sendmsg", "ioctl", "write" };

	open_gate("exit_group", 0);
	for (size_t i = 0; i < ARRAY_SIZE(used); i++)
		succeeds(rawpmu_gate_choose(gate, used[i]));
	assert_int_equal(rawpmu_gate_spawn(gate, (char *[]){ "nonesuch", NULL }, NULL, NULL),
			 RAWPMU_EXEC_FAILED);
	assert_int_equal(errno, ENOENT);

	assert_int_equal(run("x86_64 39", RAWPMU_ALLOW), EXITED(0));
	assert_int_equal(court.calls, 1);
	assert_string_equal(court.name, "exit_group");
}

static struct {
	unsigned int entries;
	int last_nr;
} followed;

static void follow(const struct rawpmu_record *record, const struct rawpmu_places *places, void *arg)
{
	assert_ptr_equal(arg, &followed);
	assert_non_null(places);
	if (record->type == RAWPMU_RECORD_ENTER) {
		followed.entries += record->syscall.nr == SYS_mkdir;
		followed.last_nr = record->syscall.nr;
	}
}

static void expect_all_before_the_call(pid_t tid)
{
	const struct rawpmu_record *call = rawpmu_gate_read_payloads(gate);
	struct rawpmu_arg path;

	assert_int_equal(followed.last_nr, SYS_rt_sigaction);
	assert_int_equal(followed.entries, 0);
	assert_non_null(strstr(rawpmu_gate_places(gate)->ip->object->path, "/caller"));
	require(rawpmu_record_arg(call, RAWPMU_PAYLOAD_PATH, &path), "the call has no path");
	assert_string_equal(path.data, "made");
	assert_string_equal(rawpmu_record_identity(call)->comm, "caller");
}

static void follower_is_up_to_date_at_a_verdict(void)
{
	struct rawpmu_trace_config dropping = { sizeof(dropping), .flags = RAWPMU_TRACE_DROP };

	assert_null(rawpmu_gate_open_traced(&dropping, 0, follow, &followed));
	assert_int_equal(errno, EINVAL);

	court.meanwhile = expect_all_before_the_call;
	for (unsigned int allowed = 0; allowed < 2; allowed++) {
		struct rawpmu_trace_config config = { sizeof(config), .wakeup_bytes = 1 << 18 };

		rawpmu_gate_close(gate);
		gate = rawpmu_gate_open_traced(&config, 0, follow, &followed);
		require(gate, "%s", rawpmu_error());
		succeeds(rawpmu_gate_choose(gate, "mkdir"));
		run("handle-signal " MKDIR, allowed ? RAWPMU_ALLOW : RAWPMU_DENY);
		assert_int_equal(court.calls, allowed + 1);
		assert_int_equal(followed.entries, allowed);
		assert_int_equal(was_made(), allowed);
	}
}

static void mistakes_are_refused(void)
{
	static const char *const unknown[] = {
		"", "nonesuch", "mmap2", "syscall_10", "syscall_1024", "syscall_999x",
	};

	assert_null(rawpmu_gate_open(NULL, 2));
	open_gate(NULL, 0);
	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++)
		refused(rawpmu_gate_choose(gate, unknown[i]), EINVAL);
	refused(rawpmu_gate_choose_bits(gate, "mmap", 6, 1), EINVAL);
	refused(rawpmu_gate_choose_bits(gate, "mmap", 2, 0), EINVAL);
	refused(rawpmu_gate_serve(gate, judge, &court, 0), EINVAL);
	refused(rawpmu_gate_spawn(gate, caller(MKDIR), NULL, NULL), EINVAL);
	for (uint32_t bits = 1; bits < 400; bits++)
		succeeds(rawpmu_gate_choose_bits(gate, "mkdir", 1, bits));
	refused(rawpmu_gate_spawn(gate, caller(MKDIR), NULL, NULL), E2BIG);

	open_gate("mkdir", 0);
	start("x86_64 34");	/* pause */
	refused(rawpmu_gate_choose(gate, "rmdir"), EINVAL);
	refused(rawpmu_gate_spawn(gate, caller(MKDIR), NULL, NULL), EINVAL);
	refused(rawpmu_gate_serve(gate, judge, &court, 10), EAGAIN);
	assert_int_equal(rawpmu_gate_status(gate), -1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(verdicts_take_effect),
		isolated_test(kill_ends_every_thread),
		isolated_test(judge_sees_the_call_and_its_history),
		isolated_test(every_form_of_a_call_waits),
		isolated_test(bits_narrow_a_choice),
		isolated_test(gap_is_denied_unless_asked_for),
		isolated_test(another_tracers_history_is_a_gap),
		isolated_test(dead_monitor_lets_nothing_through),
		isolated_test(closing_fails_a_waiting_call),
		isolated_test(command_cannot_reach_its_monitor),
		isolated_test(user_needs_no_capability),
		isolated_test(orphan_is_still_served),
		isolated_test(only_a_fatal_signal_ends_a_hearing),
		isolated_test(launch_needs_no_verdict),
		isolated_test(follower_is_up_to_date_at_a_verdict),
		isolated_test(mistakes_are_refused),
	};

	return run_cases(cases, argc, argv);
}
