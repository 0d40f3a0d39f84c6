// SPDX-License-Identifier: GPL-2.0
/* Records say when code may have changed with no map record yet, or with none at all. */
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "tracing.h"

#define PAGE		4096UL
#define ADDRESS		((char *)0x10001000)
#define RET		'\xc3'
#define MAX_OUTSIDERS	24
#define ALL_RIGHTS	(PROT_READ | PROT_WRITE | PROT_EXEC)

static struct tracer tracer;
static atomic_int turn;

/* With no syscall, at whose exit the traced thread would tell of the changes. */
static void pass_turn(int next, int awaited)
{
	turn = next;
	while (turn != awaited)
		__builtin_ia32_pause();
}

static void map_return(int protection)
{
	assert_ptr_equal(mmap(ADDRESS, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), ADDRESS);
	*ADDRESS = RET;
}

static void start_thread(void *(*body)(void *))
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, body, NULL), 0);
	while (turn != 1)
		sched_yield();
}

static void trace_child(void (*body)(void), unsigned int flags)
{
	tracer.config.flags = RAWPMU_TRACE_MAPS;
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	expect_exit(start_traced_child(&tracer, body, flags), 0);
}

static void *replace_segment(void *unused)
{
	pass_turn(1, 2);
	must(shmdt(ADDRESS));
	map_return(ALL_RIGHTS);
	pass_turn(3, -1);
	return NULL;
}

static void run_where_a_segment_was(void)
{
	int id = shmget(IPC_PRIVATE, PAGE, 0700);

	assert_ptr_equal(shmat(id, ADDRESS, SHM_EXEC), ADDRESS);
	must(shmctl(id, IPC_RMID, NULL));
	start_thread(replace_segment);
	pass_turn(2, 3);
	((void (*)(void))ADDRESS)();
	syscall(SYS_getppid);
	((void (*)(void))ADDRESS)();
	syscall(SYS_getppid);
}

static void untold_code_is_flagged_once(void)
{
	trace_child(run_where_a_segment_was, RAWPMU_ATTACH_NO_FOLLOW);
	assert_true(skip_to_record(&tracer, RAWPMU_RECORD_ENTER)->flags & RAWPMU_FLAG_MAP_PENDING);
	assert_false(skip_to_record(&tracer, RAWPMU_RECORD_ENTER)->flags & RAWPMU_FLAG_MAP_PENDING);
}

static void *flip_protection(void *unused)
{
	pass_turn(1, 2);
	map_return(PROT_READ | PROT_WRITE);
	must(mprotect(ADDRESS, PAGE, PROT_READ | PROT_EXEC));
	pass_turn(3, 4);
	must(mprotect(ADDRESS, PAGE, PROT_READ | PROT_WRITE));
	pass_turn(5, -1);
	return NULL;
}

static void run_passing_code(void)
{
	start_thread(flip_protection);
	pass_turn(2, 3);
	((void (*)(void))ADDRESS)();
	pass_turn(4, 5);
	sched_yield();
}

static void code_that_came_and_went_is_told(void)
{
	const struct rawpmu_map *map;

	trace_child(run_passing_code, RAWPMU_ATTACH_NO_FOLLOW);
	do {
		map = &skip_to_record(&tracer, RAWPMU_RECORD_MAP)->map;
	} while (map->start != (uintptr_t)ADDRESS);
	assert_int_equal(map->flags, RAWPMU_MAP_GONE | RAWPMU_MAP_MISSED);
}

static int mark_and_sleep(void *unused)
{
	syscall(SYS_getppid);
	turn++;
	return pause();
}

static void share_past_the_limit(void)
{
	static char stacks[RAWPMU_MAX_SHARERS][4 * PAGE] __attribute__((aligned(16)));
	pid_t children[RAWPMU_MAX_SHARERS];

	for (int i = 0; i < RAWPMU_MAX_SHARERS; i++) {
		children[i] = clone(mark_and_sleep, stacks[i] + sizeof(*stacks), CLONE_VM | SIGCHLD,
				    NULL);
		must(children[i]);
		while (turn == i)
			sched_yield();
	}
	for (int i = 0; i < RAWPMU_MAX_SHARERS; i++) {
		must(kill(children[i], SIGKILL));
		expect_killed(children[i], SIGKILL);
	}
}

/* The parent counts as one. */
static void a_sharer_past_the_limit_is_flagged(void)
{
	trace_child(share_past_the_limit, 0);
	for (int sharers = 2; sharers <= RAWPMU_MAX_SHARERS + 1; sharers++) {
		const struct rawpmu_record *record = skip_to_record(&tracer, RAWPMU_RECORD_ENTER);

		assert_int_equal(!!(record->flags & RAWPMU_FLAG_MAP_PENDING),
				 sharers > RAWPMU_MAX_SHARERS);
	}
}

static atomic_int unmapper;

static void *unmap_page(void *page)
{
	unmapper = gettid();
	munmap(page, PAGE);
	return NULL;
}

/* Each munmap stays under way, because nobody reads its event from the userfaultfd. */
static void hold_outsiders_in_their_calls(void)
{
	struct uffdio_api api = { UFFD_API, UFFD_FEATURE_EVENT_UNMAP };
	struct uffdio_register pages = {
		{ (uintptr_t)ADDRESS, (MAX_OUTSIDERS + 1) * PAGE }, UFFDIO_REGISTER_MODE_MISSING
	};
	int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC);
	pthread_t thread;

	must(ioctl(fd, UFFDIO_API, &api));
	assert_ptr_equal(mmap(ADDRESS, pages.range.len, PROT_READ | PROT_EXEC,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), ADDRESS);
	must(ioctl(fd, UFFDIO_REGISTER, &pages));
	for (int i = 0; i <= MAX_OUTSIDERS; i++) {
		unmapper = 0;
		assert_int_equal(pthread_create(&thread, NULL, unmap_page, ADDRESS + i * PAGE), 0);
		wait_until(unmapper && is_in_syscall(unmapper, SYS_munmap));
		syscall(SYS_getppid);
	}
}

static void too_many_outsiders_are_flagged(void)
{
	trace_child(hold_outsiders_in_their_calls, RAWPMU_ATTACH_NO_FOLLOW);
	for (int outsiders = 1; outsiders <= MAX_OUTSIDERS + 1; outsiders++) {
		const struct rawpmu_record *record = skip_to_record(&tracer, RAWPMU_RECORD_ENTER);

		assert_int_equal(!!(record->flags & RAWPMU_FLAG_MAP_PENDING),
				 outsiders > MAX_OUTSIDERS);
	}
}

#define DATA	(ADDRESS + 1024 * PAGE)

static void unmap_data_among_outsiders(void)
{
	hold_outsiders_in_their_calls();
	assert_ptr_equal(mmap(DATA, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), DATA);
	must(munmap(DATA, PAGE));
	assert_ptr_equal(mmap(DATA + PAGE, PAGE, ALL_RIGHTS, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			 DATA + PAGE);
}

static void data_still_makes_no_record(void)
{
	const struct rawpmu_map *map;

	trace_child(unmap_data_among_outsiders, RAWPMU_ATTACH_NO_FOLLOW);
	do {
		map = &skip_to_record(&tracer, RAWPMU_RECORD_MAP)->map;
		assert_int_not_equal(map->start, (uintptr_t)DATA);
	} while (map->start != (uintptr_t)DATA + PAGE);
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		isolated_test(untold_code_is_flagged_once),
		isolated_test(code_that_came_and_went_is_told),
		isolated_test(a_sharer_past_the_limit_is_flagged),
		isolated_test(too_many_outsiders_are_flagged),
		isolated_test(data_still_makes_no_record),
	};

	return run_cases(cases, argc, argv);
}
