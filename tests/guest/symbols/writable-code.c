// SPDX-License-Identifier: GPL-2.0
/* Map records for code that the kernel's count of code pages leaves out. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/shm.h>

#include "tracing.h"

#define PAGE		4096UL

/* From the kernel's syscall_32.tbl and ipc.h. */
#define I386_IPC	117
#define IPC_SHMAT	21
#define IPC_SHMDT	22

/* Free in a program that is loaded high, and within reach of int 0x80. */
#define LOW_ADDRESS	0x30000000UL

static uint64_t *watched;

static void attach_natively(void)
{
	int id = shmget(IPC_PRIVATE, PAGE, 0700);

	*watched = LOW_ADDRESS;
	getppid();
	must((long)shmat(id, (void *)LOW_ADDRESS, SHM_EXEC));
	must(shmctl(id, IPC_RMID, NULL));
	getppid();
	must(shmdt((void *)LOW_ADDRESS));
	getppid();
}

static void ipc(long call, long id, long flags, void *result)
{
	long nr = I386_IPC;

	asm volatile("int $0x80" : "+a"(nr)
		     : "b"(call), "c"(id), "d"(flags), "S"(result), "D"(LOW_ADDRESS) : "memory");
	assert_int_equal((int)nr, 0);
}

static void attach_by_ipc(void)
{
	void *result = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
	int id = shmget(IPC_PRIVATE, PAGE, 0700);

	*watched = LOW_ADDRESS;
	getppid();
	ipc(IPC_SHMAT, id, SHM_EXEC, result);
	must(shmctl(id, IPC_RMID, NULL));
	getppid();
	ipc(IPC_SHMDT, 0, 0, NULL);
	getppid();
}

static void move_heap(void)
{
	char *end = sbrk(0);

	must(personality(READ_IMPLIES_EXEC));
	*watched = (uintptr_t)end + PAGE;
	getppid();
	must(brk(end + 2 * PAGE));
	getppid();
	must(brk(end));
	getppid();
}

/* At the body's three marks, the watched address has no code, then some, and then none again. */
static void expect_code_to_come_and_go(void (*body)(void))
{
	struct tracer tracer = { .config.flags = RAWPMU_TRACE_MAPS };
	const struct rawpmu_record *record;
	bool is_code = false;
	int marks = 0;

	watched = shared_memory(sizeof(*watched));
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	expect_exit(start_traced_child(&tracer, body, 0), 0);

	while ((record = next_record(&tracer))) {
		if (record->type == RAWPMU_RECORD_ENTER)
			assert_int_equal(is_code, ++marks == 2);
		else if (record->type == RAWPMU_RECORD_MAP && record->map.start <= *watched &&
			 *watched < record->map.end)
			is_code = !(record->map.flags & RAWPMU_MAP_GONE);
	}
	assert_int_equal(marks, 3);
}

static void shared_segment(void)
{
	expect_code_to_come_and_go(attach_natively);
}

static void shared_segment_of_i386(void)
{
	expect_code_to_come_and_go(attach_by_ipc);
}

static void executable_heap(void)
{
	expect_code_to_come_and_go(move_heap);
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		isolated_test(shared_segment),
		isolated_test(shared_segment_of_i386),
		isolated_test(executable_heap),
	};

	return run_cases(cases, argc, argv);
}
