// SPDX-License-Identifier: GPL-2.0
/* Stepping follows threads, children and exec. */
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "stepping.h"

#define PLAYERS	3
#define TURNS	30

static void fork_after_hops(void)
{
	long child = hop_syscall(SYS_fork, 0, 0, 0);

	if (!child)
		_exit(7);
	expect_exit((pid_t)child, 7);
}

static void a_child_starts_with_its_creators_history(void)
{
	pid_t pid = start_stepped_child(fork_after_hops), child;
	const struct rawpmu_record *record = skip_to_stepped(RAWPMU_RECORD_FORK);

	assert_int_equal(record->tid, pid);
	assert_int_equal(record->fork.flags, 0);
	expect_stepped_hops(record, 0, hop_syscall_at);
	child = (pid_t)record->fork.child;

	do {
		record = skip_to_stepped(RAWPMU_RECORD_EXIT);
	} while ((pid_t)record->tid != child);
	assert_int_equal(record->pid, child);
	assert_int_equal(record->syscall.nr, SYS_fork);
	assert_int_equal(record->syscall.ret, 0);
	assert_int_equal(record->fresh, 0);
	expect_stepped_hops(record, 0, hop_syscall_at);

	expect_end(skip_to_stepped(RAWPMU_RECORD_END), child, RAWPMU_END_EXIT, 7);
	assert_int_equal(finish_stepping(pid), 0);
}

static atomic_int turn, next_player;

/* Whoever waits spins, so one that the tracer neglects stops them all. */
static void *take_turns(void *unused)
{
	for (int mine = next_player++; mine < TURNS; mine += PLAYERS) {
		while (turn != mine)
			;
		hop_syscall(SYS_mark, mine, 0, 0);
		turn++;
	}
	return unused;
}

static void play(void)
{
	pthread_t threads[PLAYERS];

	for (int i = 0; i < PLAYERS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, take_turns, NULL), 0);
	for (int i = 0; i < PLAYERS; i++)
		pthread_join(threads[i], NULL);
}

static void spinning_threads_all_get_on(void)
{
	unsigned int marks = 0, threads = 0, ends = 0;
	const struct rawpmu_record *record;
	pid_t pid;

	choose_marks();
	pid = start_stepped_child(play);
	while ((record = next_stepped())) {
		assert_int_equal(record->pid, pid);
		threads += record->type == RAWPMU_RECORD_FORK &&
			   record->fork.flags == RAWPMU_FORK_THREAD;
		ends += record->type == RAWPMU_RECORD_END;
		if (record->type == RAWPMU_RECORD_ENTER) {
			assert_int_equal(record->syscall.args[0], marks++);
			expect_stepped_hops(record, 0, hop_syscall_at);
		}
	}
	assert_int_equal(marks, TURNS);
	assert_int_equal(threads, PLAYERS);
	assert_int_equal(ends, PLAYERS + 1);
	expect_exit(pid, 0);
}

static void *exec_known(void *unused)
{
	execl(built("tests/fixtures/known/small"), "small", NULL);
	return unused;
}

static void exec_from_a_thread(void)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, exec_known, NULL), 0);
	pthread_join(thread, NULL);
	_exit(1);
}

static void a_second_thread_can_exec(void)
{
	pid_t pid = start_stepped_child(exec_from_a_thread);
	uint32_t second = skip_to_stepped(RAWPMU_RECORD_FORK)->fork.child;
	const struct rawpmu_record *record;

	assert_int_equal(skip_to_stepped(RAWPMU_RECORD_END)->tid, pid);
	record = expect_stepped(RAWPMU_RECORD_EXEC);
	assert_int_equal(record->tid, pid);
	assert_int_equal(record->exec.old_tid, second);
	assert_string_equal(record->exec.comm, "small");
	assert_int_equal(record->nr_branches, 0);

	record = expect_stepped(RAWPMU_RECORD_EXIT);
	assert_int_equal(record->syscall.nr, SYS_execve);
	assert_int_equal(record->ip, known_expectation("small")->text_start);
	assert_int_equal(record->nr_branches, 0);
	assert_int_equal(finish_stepping(pid), 0);
}

static void spawn_known(void)
{
	char *argv[2] = { built("tests/fixtures/known/small") };
	pid_t child;

	assert_int_equal(posix_spawn(&child, argv[0], NULL, NULL, argv, environ), 0);
	expect_exit(child, 0);
}

static void vfork_and_exec_are_followed(void)
{
	pid_t pid = start_stepped_child(spawn_known);
	uint32_t child = skip_to_stepped(RAWPMU_RECORD_FORK)->fork.child;

	assert_int_equal(skip_to_stepped(RAWPMU_RECORD_EXEC)->pid, child);
	assert_int_equal(finish_stepping(pid), 0);
}

static void *outlive_the_first(void *unused)
{
	wait_until(task_state(getpid()) == 'Z');
	hop_syscall(SYS_mark, 0, 0, 0);
	_exit(0);
}

static void first_thread_leaves(void)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, outlive_the_first, NULL), 0);
	syscall(SYS_exit, 0);
}

static void the_first_thread_can_end_first(void)
{
	pid_t pid;

	choose_marks();
	pid = start_stepped_child(first_thread_leaves);
	expect_stepped(RAWPMU_RECORD_FORK);
	expect_end(expect_stepped(RAWPMU_RECORD_END), pid, RAWPMU_END_EXIT, 0);
	expect_stepped_hops(expect_stepped(RAWPMU_RECORD_ENTER), 0, hop_syscall_at);
	finish_stepping(pid);
}

static cpu_set_t all_cpus;

static void expect_cpus(pthread_t thread, const cpu_set_t *expected)
{
	cpu_set_t cpus;

	assert_int_equal(pthread_getaffinity_np(thread, sizeof(cpus), &cpus), 0);
	assert_true(CPU_EQUAL(&cpus, expected));
}

static void *spin_until_turn(void *unused)
{
	next_player = 1;
	while (!turn)
		;
	return unused;
}

static void look_at_affinity(void)
{
	pthread_t spinner;
	cpu_set_t one;

	assert_int_equal(pthread_create(&spinner, NULL, spin_until_turn, NULL), 0);
	while (!next_player)
		;
	expect_cpus(pthread_self(), &all_cpus);
	expect_cpus(spinner, &all_cpus);

	for (int cpu = 0, tried = 0; tried < CPU_COUNT(&all_cpus) && tried < 4; cpu++) {
		if (!CPU_ISSET(cpu, &all_cpus))
			continue;
		tried++;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		assert_int_equal(pthread_setaffinity_np(spinner, sizeof(one), &one), 0);
		expect_cpus(spinner, &one);
		pin_to_cpu(cpu);
		assert_int_equal(sched_getcpu(), cpu);
	}
	turn = 1;
	pthread_join(spinner, NULL);
}

static void affinity_is_the_programs_own(void)
{
	must(sched_getaffinity(0, sizeof(all_cpus), &all_cpus));
	expect_undisturbed(look_at_affinity);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_child_starts_with_its_creators_history),
		isolated_test(spinning_threads_all_get_on),
		isolated_test(a_second_thread_can_exec),
		isolated_test(vfork_and_exec_are_followed),
		isolated_test(the_first_thread_can_end_first),
		isolated_test(affinity_is_the_programs_own),
	};

	return run_cases(cases, argc, argv);
}
