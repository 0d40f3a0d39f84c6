// SPDX-License-Identifier: GPL-2.0
/* Code that stops would keep from ever finishing. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/rseq.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#include "stepping.h"

#define CROWD	150

static atomic_int ticks;

/* Counts to 3 in a critical section, again if it is aborted, then marks with its end. */
static void count_in_section(void)
{
	__asm__ __volatile__(".pushsection .data; .balign 32;"
			     "9: .long 0, 0; .quad 1f, 2f - 1f, 3f; .popsection;"
			     "0: lea 9b(%%rip), %%rax; mov $3, %%ecx; mov %%rax, %%fs:(%0);"
			     "1: dec %%ecx; jnz 1b; nop;"
			     "2: jmp 4f; .long %c1;"
			     "3: jmp 0b;"
			     "4: lea 2b(%%rip), %%rdi; mov %2, %%eax; syscall"
			     :: "r"(__rseq_offset + offsetof(struct rseq, rseq_cs)),
				"i"(RSEQ_SIG), "i"(SYS_mark)
			     : "rax", "rcx", "rdi", "r11", "cc", "memory");
}

static void use_rseq(void)
{
	for (int i = 0; i < 2; i++) {
		count_in_section();
		hop_syscall(SYS_mark, 0, 0, 0);
	}
}

static void an_rseq_section_leaves_a_gap(void)
{
	pid_t pid;

	if (!__rseq_size)
		skip_because("the C library has not registered rseq");
	choose_marks();
	pid = start_stepped_child(use_rseq);
	for (int i = 0; i < 2; i++) {
		const struct rawpmu_record *record = expect_stepped(RAWPMU_RECORD_ENTER);

		assert_int_equal(record->flags, RAWPMU_FLAG_GAP);
		assert_int_equal(record->nr_branches, 1);
		assert_int_equal(rawpmu_branches(record)[0].from, record->syscall.args[0]);
		expect_stepped_hops(expect_stepped(RAWPMU_RECORD_ENTER), 0, hop_syscall_at);
	}
	finish_stepping(pid);
}

/* Each returns whether its section committed. Its address is stored just before it, or within. */
#define TRY_SECTION(before, within) ({ \
	int committed = 0; \
	__asm__ __volatile__(".pushsection .data; .balign 32;" \
			     "9: .long 0, 0; .quad 1f, 2f - 1f, 3f; .popsection;" \
			     "lea 9b(%%rip), %%rax; mov $3, %%ecx;" before "1: nop;" within \
			     "4: dec %%ecx; jnz 4b; inc %0;" \
			     "2: jmp 3f; .long %c2; 3:" \
			     : "+r"(committed) \
			     : "r"(__rseq_offset + offsetof(struct rseq, rseq_cs)), "i"(RSEQ_SIG) \
			     : "rax", "rcx", "cc", "memory"); \
	committed; \
})
#define ANNOUNCE	"mov %%rax, %%fs:(%1);"

static void yield_after_aborts(void)
{
	/* Real preemption aborts too, but not this often. */
	for (int rounds = 0, aborts = 0; rounds < 50;) {
		if (TRY_SECTION(ANNOUNCE, "") && TRY_SECTION("", ANNOUNCE))
			rounds++;
		else
			require(aborts++ < 25, "%d commits among 25 aborts", rounds);
		sched_yield();
	}
}

static void an_rseq_section_commits_between_syscalls(void)
{
	if (!__rseq_size)
		skip_because("the C library has not registered rseq");
	finish_stepping(start_stepped_child(yield_after_aborts));
}

/* Waits for two readings with a branch between them, and yet too close for a stop. */
static void calibrate(void)
{
	__asm__ __volatile__("1: rdtsc; mov %%eax, %%ecx; test %%esp, %%esp; jz 1b;"
			     "rdtsc; sub %%ecx, %%eax; cmp $2000, %%eax; ja 1b"
			     ::: "rax", "rcx", "rdx", "cc");
	syscall(SYS_mark);
	hop_syscall(SYS_mark, 0, 0, 0);
}

static void a_timing_loop_leaves_a_gap(void)
{
	const struct rawpmu_record *record;
	pid_t pid;

	choose_marks();
	pid = start_stepped_child(calibrate);
	record = expect_stepped(RAWPMU_RECORD_ENTER);
	assert_int_equal(record->flags, RAWPMU_FLAG_GAP);
	assert_int_equal(record->nr_branches, 0);
	expect_stepped_hops(expect_stepped(RAWPMU_RECORD_ENTER), 0, hop_syscall_at);
	finish_stepping(pid);
}

static int gate[2];

static void *spin_after_gate(void *unused)
{
	char byte;

	hop_syscall(SYS_read, gate[0], (long)&byte, 1);
	while (!ticks)
		;
	return unused;
}

/* The crowd slows each thread's stepping until every reading spans a clock tick. */
static void read_the_clock_in_a_crowd(void)
{
	struct timespec now;
	pthread_t thread;
	char byte;

	close(gate[1]);
	must(clock_gettime(CLOCK_MONOTONIC, &now));
	for (int i = 0; i < CROWD; i++)
		assert_int_equal(pthread_create(&thread, NULL, spin_after_gate, NULL), 0);
	must(read(gate[0], &byte, 1));
	must(clock_gettime(CLOCK_MONOTONIC, &now));
	hop_syscall(SYS_mark, 0, 0, 0);
}

static void the_vdso_clock_finishes(void)
{
	pid_t pid;

	must(pipe(gate));
	pid = start_attachable_child(read_the_clock_in_a_crowd);
	wait_until(is_in_syscall(pid, SYS_read));
	choose_marks();
	open_stepper();
	succeeds(rawpmu_step_attach(stepper, pid));
	close(gate[1]);
	expect_stepped_hops(expect_stepped(RAWPMU_RECORD_ENTER), 0, hop_syscall_at);
	finish_stepping(pid);
}

/* Stepped, it takes far longer than the timer's period. */
static void tick(int signo)
{
	for (int i = 0; i < 100; i++)
		ticks++;
}

static void start_timer(long period_us)
{
	signal(SIGALRM, tick);
	must(setitimer(ITIMER_REAL, &(struct itimerval){ { 0, period_us }, { 0, period_us } },
		       NULL));
}

static void compute_under_a_timer(void)
{
	start_timer(20);
	while (!ticks)
		;
	for (atomic_int i = 0; i < 2000; i++)
		;
}

static void a_fast_timer_leaves_time_for_the_program(void)
{
	assert_int_equal(finish_stepping(start_stepped_child(compute_under_a_timer)), 0);
}

static void sleep_and_fork_under_a_timer(void)
{
	struct timespec left = { .tv_nsec = 20000000 };
	pid_t child;

	start_timer(500);
	while (nanosleep(&left, &left))
		;
	child = fork();
	if (!child)
		_exit(0);
	expect_exit(child, 0);
}

static void a_fast_timer_lets_syscalls_finish(void)
{
	finish_stepping(start_stepped_child(sleep_and_fork_under_a_timer));
}

static long stops_in_handler;

/* The code cache leaves the instruction "loop" to stepping, so each round is a stop. */
static void wait_in_handler(int signo)
{
	long count = stops_in_handler;

	if (ticks++)
		return;
	__asm__ __volatile__("1: loop 1b" : "+c"(count));
	while (ticks < 2)
		;
	_exit(0);
}

static void nest_handlers(void)
{
	must(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = wait_in_handler, .sa_flags = SA_NODEFER }, NULL));
	ualarm(10000, 10000);
	pause();
}

/* The tracer blocks the signal for 256 stops. */
static void a_deferred_signal_comes_after_any_number_of_stops(void)
{
	for (stops_in_handler = 245; stops_in_handler < 260; stops_in_handler++)
		finish_stepping(start_stepped_child(nest_handlers));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(an_rseq_section_leaves_a_gap),
		isolated_test(an_rseq_section_commits_between_syscalls),
		isolated_test(a_timing_loop_leaves_a_gap),
		isolated_test(the_vdso_clock_finishes),
		isolated_test(a_fast_timer_leaves_time_for_the_program),
		isolated_test(a_fast_timer_lets_syscalls_finish),
		isolated_test(a_deferred_signal_comes_after_any_number_of_stops),
	};

	return run_cases(cases, argc, argv);
}
