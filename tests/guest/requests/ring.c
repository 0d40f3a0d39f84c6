// SPDX-License-Identifier: GPL-2.0
/* A reader that misuses its ring, $SCRIBBLES times by $SEED, spoils only its own records. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "stress/ioctl-requests.h"
#include "stress/seeded.h"
#include "untouched.h"

#define RING_SIZE	RAWPMU_MIN_RING_SIZE
#define MAPPED_SIZE	(PAGE + 2 * RING_SIZE)
#define LAST_CALLS	12

/* No real head is so large. */
#define FALSE_HEAD	(1ULL << 63)

static struct rawpmu_ring_header *ring;
static uint64_t real_head;
static int fd;

static volatile struct {
	unsigned long rounds;
	bool is_scribbled_enough, is_waiting, is_read_again;
} *shared;

static void *map_ring(size_t size, int flags, off_t offset)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, offset);
}

static void open_ring(struct tracer *tracer, uint32_t flags)
{
	*tracer = (struct tracer){
		open_context(), { sizeof(tracer->config), flags, .ring_size = RING_SIZE },
	};
	fd = tracer->pmu->fd;
	choose_entries(tracer, SYS_getppid);
	must(ioctl(fd, RAWPMU_IOC_TRACE, &tracer->config));
	ring = map_ring(MAPPED_SIZE, MAP_SHARED, 0);
	assert_ptr_not_equal(ring, MAP_FAILED);
	real_head = 0;
}

static void call_and_map(void)
{
	pid_t parent = getppid();

	while (!shared->is_scribbled_enough) {
		void *code = mmap(NULL, PAGE, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		must(munmap(code, PAGE));
		assert_int_equal(hop_syscall(SYS_getppid, 0, 0, 0), parent);
		shared->rounds++;
	}
	shared->is_waiting = true;
	wait_until(shared->is_read_again);
	for (int i = 0; i < LAST_CALLS; i++) {
		/* Dropping never waits for the reader, so this does. */
		unsigned long rounds = shared->rounds;

		hop_syscall(SYS_getppid, 0, 0, 0);
		wait_until(shared->rounds != rounds);
	}
}

/* Swaps in a false one, so that none of the kernel's is missed. */
static uint64_t head(void)
{
	uint64_t seen = __atomic_exchange_n(&ring->head, any_bits() | FALSE_HEAD, __ATOMIC_ACQUIRE);

	if (seen < FALSE_HEAD)
		real_head = seen;
	return real_head;
}

static short poll_with_tail(uint64_t tail)
{
	struct pollfd poller = { fd, POLLIN };

	__atomic_store_n(&ring->tail, tail, __ATOMIC_RELEASE);
	must(poll(&poller, 1, 0));
	return poller.revents;
}

static void scribble(void)
{
	struct rawpmu_open_mapped request = { sizeof(request), 0, head() - 8 * any_below(64) };
	uint64_t *words = (uint64_t *)ring, far = (1ULL << 32) + any_below(1ULL << 40);
	int error;

	switch (any_below(6)) {
	case 0:
		assert_int_equal(poll_with_tail(head() + (one_in(2) ? far : -far)), POLLERR);
		break;
	case 1:
		poll_with_tail(head() - RING_SIZE + any_below(2 * RING_SIZE));
		break;
	case 2:
		poll_with_tail(any_awkward_number());
		break;
	case 3:
		error = ioctl(fd, RAWPMU_IOC_OPEN_MAPPED, &request) < 0 ? errno : 0;
		require(!error || error == ENOENT, "%s", strerror(error));
		break;
	default:
		poll_with_tail(head());
	}
	/* The header after the head, and both views of the records. */
	words[1 + any_below(sizeof(*ring) / sizeof(*words) - 1)] = any_awkward_number();
	for (int i = 0; i < 64; i++)
		words[1 + any_below(MAPPED_SIZE / sizeof(*words) - 1)] = any_bits();
}

static void expect_whole_records(pid_t child)
{
	const struct rawpmu_record *record;
	uint64_t tail = head(), next_seq = 0;
	int calls = 0;

	shared->is_read_again = true;
	do {
		wait_until(poll_with_tail(tail) == POLLIN && head() != tail);
		record = (const void *)((char *)ring + PAGE + tail % RING_SIZE);
		require(!next_seq || record->seq == next_seq, "seq %llu is out of order",
			record->seq);
		next_seq = record->seq + 1;
		tail += record->size;
		if (record->type == RAWPMU_RECORD_ENTER) {
			expect_syscall_hops(record);
			calls++;
			shared->rounds++;
		}
	} while (record->type != RAWPMU_RECORD_END);
	expect_end(record, child, RAWPMU_END_EXIT, 0);
	assert_int_equal(calls, LAST_CALLS);
	assert_int_equal(poll_with_tail(tail), POLLHUP);
}

static void scribble_while_tracing(uint32_t flags)
{
	unsigned long count = number_from("SCRIBBLES", 300);
	struct tracer tracer;
	pid_t child;

	shared = shared_memory(sizeof(*shared));
	open_ring(&tracer, RAWPMU_TRACE_MAPS | flags);
	child = start_traced_child(&tracer, call_and_map, 0);
	for (unsigned long i = 0; i < count || shared->rounds < count / 10; i++) {
		if (i < count && i % 100 == 0)
			alarm(PATIENCE_SECONDS);
		scribble();
	}
	shared->is_scribbled_enough = true;
	wait_until(!poll_with_tail(head()) && shared->is_waiting && !poll_with_tail(head()));
	expect_whole_records(child);
	expect_exit(child, 0);
	must(munmap(ring, MAPPED_SIZE));
	rawpmu_close(tracer.pmu);
}

static void misuse_the_mapping(void)
{
	static const size_t sizes[] = { PAGE, MAPPED_SIZE - PAGE, MAPPED_SIZE + PAGE, 1UL << 32 };
	struct tracer tracer;
	char *bytes, byte;

	open_ring(&tracer, 0);
	bytes = (char *)ring;
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		refused((long)map_ring(sizes[i], MAP_SHARED, 0), EINVAL);
	refused((long)map_ring(MAPPED_SIZE, MAP_SHARED, PAGE), EINVAL);
	refused((long)map_ring(MAPPED_SIZE, MAP_PRIVATE, 0), EINVAL);
	refused((long)mremap(ring, MAPPED_SIZE, 2 * MAPPED_SIZE, MREMAP_MAYMOVE), EFAULT);
	refused(read(fd, &byte, 1), EINVAL);
	refused(write(fd, "", 1), EINVAL);

	/* The kernel's own view stays, and the mapping keeps the context. */
	must(munmap(bytes + PAGE, RING_SIZE));
	rawpmu_close(tracer.pmu);
	hop_syscall(SYS_getppid, 0, 0, 0);
	expect_syscall_hops((const void *)(bytes + PAGE + RING_SIZE));
	must(munmap(ring, MAPPED_SIZE));
}

static void a_careless_reader(void)
{
	struct anchor anchor = drop_anchor();
	struct machine_state before;

	read_machine_state(&before);
	scribble_while_tracing(0);
	scribble_while_tracing(RAWPMU_TRACE_DROP);
	misuse_the_mapping();
	expect_machine_state(&before);
	raise_anchor(anchor);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(a_careless_reader) };

	return run_cases(cases, argc, argv);
}
