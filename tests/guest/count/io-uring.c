// SPDX-License-Identifier: GPL-2.0
/*
 * What io_uring's threads do for a process is counted. Making random bytes takes
 * the same instructions wherever it happens, so read() says how many to expect.
 */
#include <fcntl.h>
#include <linux/io_uring.h>
#include <pthread.h>
#include <sys/mman.h>

#include "counting.h"

#define READS	4
#define BYTES	(128 << 10)

static char buffers[READS][BYTES];
static int random_fd;

static struct {
	int fd;
	struct io_uring_params params;
	char *rings;
	struct io_uring_sqe *sqes;
	unsigned int submitted;
} uring;

static void *map_uring(off_t offset)
{
	void *memory = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, uring.fd,
			    offset);

	assert_ptr_not_equal(memory, MAP_FAILED);
	return memory;
}

static void open_uring(uint32_t flags)
{
	uring.params = (struct io_uring_params){ .flags = flags, .sq_thread_idle = 1 };
	uring.fd = (int)syscall(SYS_io_uring_setup, READS, &uring.params);
	must(uring.fd);
	uring.rings = map_uring(IORING_OFF_SQ_RING);
	uring.sqes = map_uring(IORING_OFF_SQES);
}

static uint32_t *ring_word(uint32_t offset)
{
	return (uint32_t *)(uring.rings + offset);
}

static void submit_reads(unsigned int count)
{
	const struct io_uring_cqe *cqes = (void *)ring_word(uring.params.cq_off.cqes);
	uint32_t *completed = ring_word(uring.params.cq_off.tail);
	unsigned int first = uring.submitted;

	for (; uring.submitted < first + count; uring.submitted++) {
		unsigned int i = uring.submitted % READS;

		uring.sqes[i] = (struct io_uring_sqe){
			.opcode = IORING_OP_READ, .flags = IOSQE_ASYNC, .fd = random_fd,
			.addr = (uintptr_t)buffers[i], .len = BYTES,
		};
		ring_word(uring.params.sq_off.array)[i] = i;
	}
	__atomic_store_n(ring_word(uring.params.sq_off.tail), uring.submitted, __ATOMIC_RELEASE);
	while (__atomic_load_n(completed, __ATOMIC_ACQUIRE) != uring.submitted)
		must(syscall(SYS_io_uring_enter, uring.fd, count, count,
			     IORING_ENTER_GETEVENTS | IORING_ENTER_SQ_WAKEUP, NULL, 0));

	for (unsigned int i = first; i < uring.submitted; i++)
		assert_int_equal(cqes[i % uring.params.cq_entries].res, BYTES);
	__atomic_store_n(ring_word(uring.params.cq_off.head), uring.submitted, __ATOMIC_RELEASE);
}

/* One syscall may create several workers. On PREEMPT_RT that would make the counts partial. */
static void read_in_workers(void)
{
	unsigned int at_once = access("/sys/kernel/realtime", F_OK) ? READS : 1;

	for (unsigned int i = 0; i < READS; i += at_once)
		submit_reads(at_once);
}

static void read_directly(void)
{
	for (int i = 0; i < READS; i++)
		assert_int_equal(read(random_fd, buffers[i], BYTES), BYTES);
}

/* Page faults would add to the first reads. */
static void open_random(void)
{
	random_fd = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
	must(random_fd);
	read_directly();
}

static struct rawpmu *count_in(struct rawpmu *pmu, unsigned int attach_flags)
{
	struct rawpmu_counter_set set = {};

	add_event(&set, INSTRUCTIONS, KERNEL);
	succeeds(rawpmu_count_threads(pmu, &set, 0));
	succeeds(rawpmu_attach(pmu, 0, attach_flags));
	return pmu;
}

static uint64_t cost_of(struct rawpmu *pmu, void (*work)(void))
{
	uint64_t before = read_counts(pmu, RAWPMU_SCOPE_ALL).values[0];

	work();
	return read_counts(pmu, RAWPMU_SCOPE_ALL).values[0] - before;
}

/* Interrupts add to either count. Submitting alone is a few hundredths. */
static void expect_workers_counted(struct rawpmu *pmu)
{
	uint64_t direct = cost_of(pmu, read_directly), in_workers = cost_of(pmu, read_in_workers);

	require(in_workers > direct / 2, "%lu instructions in workers, %lu without", in_workers,
		direct);
}

static void new_threads(uint32_t uring_flags)
{
	struct rawpmu *pmu = count_in(open_context(), 0);

	open_random();
	open_uring(uring_flags);
	expect_workers_counted(pmu);
}

static void new_workers(void)
{
	new_threads(0);
}

static void a_new_polling_thread_and_its_workers(void)
{
	new_threads(IORING_SETUP_SQPOLL);
}

static void start_threads(uint32_t uring_flags)
{
	open_random();
	open_uring(uring_flags);
	read_in_workers();
}

static void *stand_by(void *unused)
{
	pause();
	return unused;
}

static void start_second_thread(void)
{
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, stand_by, NULL), 0);
}

static void old_threads_of_a_process(void)
{
	start_threads(IORING_SETUP_SQPOLL);
	start_second_thread();
	expect_workers_counted(count_in(open_context(), RAWPMU_ATTACH_PROCESS));
}

static void old_workers_of_a_lone_thread(void)
{
	start_threads(0);
	expect_workers_counted(count_in(open_context(), 0));
}

static void old_workers_that_may_be_another_threads_are_flagged(void)
{
	struct rawpmu_counts counts;

	start_threads(0);
	start_second_thread();
	succeeds(rawpmu_count_read(count_in(open_context(), 0), RAWPMU_SCOPE_ALL, &counts));
	assert_int_equal(counts.flags, RAWPMU_COUNTS_PARTIAL);
}

static void a_workers_counts_are_in_its_end_record(void)
{
	struct tracer tracer = { .config.flags = RAWPMU_TRACE_CHOSEN };
	const struct rawpmu_record *record;
	uint64_t direct, in_workers = 0;

	open_random();
	open_uring(0);
	start_tracer(&tracer);
	direct = cost_of(count_in(tracer.pmu, 0), read_directly);
	read_in_workers();
	succeeds(rawpmu_detach(tracer.pmu));
	while ((record = next_record(&tracer))) {
		assert_int_equal(record->type, RAWPMU_RECORD_END);
		if (record->tid != record->pid)
			in_workers += rawpmu_record_counts(record)[0];
	}
	assert_true(in_workers > direct / 2);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(new_workers),
		isolated_test(a_new_polling_thread_and_its_workers),
		isolated_test(old_threads_of_a_process),
		isolated_test(old_workers_of_a_lone_thread),
		isolated_test(old_workers_that_may_be_another_threads_are_flagged),
		isolated_test(a_workers_counts_are_in_its_end_record),
	};

	return run_cases(cases, argc, argv);
}
