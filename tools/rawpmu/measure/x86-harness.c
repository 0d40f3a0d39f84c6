// SPDX-License-Identifier: GPL-2.0
/*
 * Generates the routines. The user's code may change any register, so they keep all
 * that they need in memory that is addressed from RIP. From the start of the init
 * code to the end of the last copy, they change no register and no flag.
 */
#include <asm/prctl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#include "common/message.h"
#include "measure/harness.h"
#include "prefault.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R14 = 14, NR_REGISTERS = 16 };

/* Opcodes that take a register and memory. */
enum { STORE = 0x89, LOAD = 0x8b };

#define REX		0x40
#define REX_W		0x08
#define REX_R		0x04
#define MODRM_RIP	0x05

#define CLEAR_FLAGS	"\x6a\x00\x9d"		/* push $0; popf */
#define DECREMENT_RCX	"\x48\x8d\x49\xff"	/* lea -1(%rcx), %rcx */
#define FXRSTOR		"\x0f\xae\x0d"		/* before a distance */
#define JMP		"\xe9"			/* likewise */
#define JRCXZ		"\xe3"			/* before a distance of one byte */
#define LFENCE		"\x0f\xae\xe8"
#define RDPMC		"\x0f\x33"
#define RET		"\xc3"
#define INT3		0xcc

/* As the ABI has them when a process starts. */
#define X87_CONTROL	0x37f
#define MXCSR		0x1f80

/* Each of a routine's three generated parts fits in this, with RAWPMU_MAX_COUNTS counts. */
#define PART_SIZE	PAGE_SIZE

struct counter_value {
	uint32_t low, high;
};

struct harness_data {
	struct user_fpregs_struct initial_fpu;	/* first, since FXRSTOR wants it aligned */
	uint64_t initial[NR_REGISTERS];
	uint64_t callers[NR_REGISTERS];
	uint64_t borrowed[RDX + 1];
	uint64_t loops_left;
	uint32_t index[RAWPMU_MAX_COUNTS];
	struct counter_value before[RAWPMU_MAX_COUNTS];
	struct counter_value after[RAWPMU_MAX_COUNTS];
};

_Static_assert(sizeof(struct harness_data) <= PAGE_SIZE, "the data has one page");

static const struct {
	unsigned int number;
	const char *name;
} scratch_registers[NR_SCRATCH_AREAS] = {
	{ R14, "%r14" }, { RDI, "%rdi" }, { RSI, "%rsi" }, { RSP, "%rsp" }, { RBP, "%rbp" },
};

/* Each of these writes instructions at the address, and returns their end. */
#define put(at, bytes)	((uint8_t *)mempcpy(at, bytes, sizeof(bytes) - 1))

static uint8_t *put_distance(uint8_t *at, const void *target)
{
	int32_t distance = (int32_t)((const uint8_t *)target - (at + sizeof(distance)));

	return mempcpy(at, &distance, sizeof(distance));
}

static uint8_t *put_move(uint8_t *at, uint8_t opcode, unsigned int reg, void *memory, size_t size)
{
	*at++ = REX | (size == sizeof(uint64_t) ? REX_W : 0) | (reg & 8 ? REX_R : 0);
	*at++ = opcode;
	*at++ = (reg & 7) << 3 | MODRM_RIP;
	return put_distance(at, memory);
}

static uint8_t *put_moves(uint8_t *at, uint8_t opcode, uint64_t *registers, unsigned int count)
{
	for (unsigned int reg = 0; reg < count; reg++)
		at = put_move(at, opcode, reg, &registers[reg], sizeof(*registers));
	return at;
}

static uint8_t *put_reads(uint8_t *at, struct harness_data *data, struct counter_value *values,
			  unsigned int nr_counts)
{
	for (unsigned int i = 0; i < nr_counts; i++) {
		at = put_move(at, LOAD, RCX, &data->index[i], sizeof(uint32_t));
		at = put(at, LFENCE RDPMC);
		at = put_move(at, STORE, RAX, &values[i].low, sizeof(uint32_t));
		at = put_move(at, STORE, RDX, &values[i].high, sizeof(uint32_t));
	}
	return at;
}

/* It needs the caller's stack. */
static uint8_t *put_reset(uint8_t *at, struct harness_data *data)
{
	return put_distance(put(at, CLEAR_FLAGS FXRSTOR), &data->initial_fpu);
}

static uint8_t *put_entry(uint8_t *at, struct harness_data *data)
{
	at = put_reset(at, data);
	at = put_moves(at, STORE, data->callers, NR_REGISTERS);
	return put_moves(at, LOAD, data->initial, NR_REGISTERS);
}

static uint8_t *put_start(uint8_t *at, struct harness_data *data, unsigned int nr_counts)
{
	at = put_moves(at, STORE, data->borrowed, RDX + 1);
	at = put_reads(at, data, data->before, nr_counts);
	at = put_moves(at, LOAD, data->borrowed, RDX + 1);
	return put(at, LFENCE);
}

/* JRCXZ is the one conditional branch that needs no flag. */
static uint8_t *put_loop(uint8_t *at, struct harness_data *data, const uint8_t *copies)
{
	uint8_t *way_out;

	at = put_move(at, STORE, RCX, &data->borrowed[RCX], sizeof(uint64_t));
	at = put_move(at, LOAD, RCX, &data->loops_left, sizeof(uint64_t));
	at = put(at, DECREMENT_RCX);
	at = put_move(at, STORE, RCX, &data->loops_left, sizeof(uint64_t));
	way_out = put(at, JRCXZ);
	at = put_move(way_out + 1, LOAD, RCX, &data->borrowed[RCX], sizeof(uint64_t));
	at = put_distance(put(at, JMP), copies);
	*way_out = at - (way_out + 1);
	return at;
}

static uint8_t *put_exit(uint8_t *at, struct harness_data *data, unsigned int nr_counts)
{
	at = put_reads(at, data, data->after, nr_counts);
	at = put_moves(at, LOAD, data->callers, NR_REGISTERS);
	return put(put_reset(at, data), RET);
}

/* Doubles what is there, so that a million short copies take twenty calls. */
static uint8_t *put_copies(uint8_t *at, const struct code *code, size_t nr_copies)
{
	size_t size = code->size * nr_copies;

	if (!size)
		return at;
	memcpy(at, code->bytes, code->size);
	for (size_t done = code->size; done < size; done *= 2)
		memcpy(at + done, at, MIN(done, size - done));
	return at + size;
}

/* From the start of a routine's memory. Both the init code and the copies start a page. */
static size_t offset_of_copies(const struct benchmark *benchmark)
{
	return roundup(PART_SIZE + benchmark->init.size + PART_SIZE, PAGE_SIZE);
}

static size_t routine_size(const struct benchmark *benchmark, const struct routine *routine)
{
	return offset_of_copies(benchmark) +
	       roundup(routine->nr_copies * benchmark->code.size + PART_SIZE, PAGE_SIZE);
}

static void write_routine(const struct harness *harness, struct routine *routine, uint8_t *memory,
			  unsigned int nr_counts)
{
	const struct benchmark *benchmark = harness->benchmark;
	struct harness_data *data = harness->data;
	uint8_t *at, *start;

	memset(memory, INT3, routine_size(benchmark, routine));
	routine->init = memory + PART_SIZE;
	routine->copies = memory + offset_of_copies(benchmark);

	/* The part before each of those must end where it starts. A trial gives its length. */
	routine->entry = routine->init - (put_entry(memory, data) - memory);
	start = routine->copies - (put_start(memory, data, nr_counts) - memory);
	memset(memory, INT3, PART_SIZE);

	at = put_entry(routine->entry, data);
	at = put_copies(at, &benchmark->init, 1);
	put_distance(put(at, JMP), start);

	at = put_start(start, data, nr_counts);
	at = put_copies(at, &benchmark->code, routine->nr_copies);
	if (benchmark->loops > 1)
		at = put_loop(at, data, routine->copies);
	put_exit(at, data, nr_counts);
}

/* With a page on either side that faults. */
static void *map_guarded(size_t size)
{
	uint8_t *memory = mmap(NULL, size + 2 * PAGE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			       -1, 0);

	if (memory == MAP_FAILED || mprotect(memory + PAGE_SIZE, size, PROT_READ | PROT_WRITE))
		die("cannot get %zu bytes of memory for the code: %m", size);
	return memory + PAGE_SIZE;
}

static void add_scratch(struct harness *harness, unsigned int area, size_t size)
{
	struct scratch_area *scratch = &harness->scratch[area];

	scratch->register_name = scratch_registers[area].name;
	scratch->size = roundup(size, 2 * PAGE_SIZE);
	scratch->start = map_guarded(scratch->size);
	harness->data->initial[scratch_registers[area].number] =
		(uintptr_t)scratch->start + scratch->size / 2;
}

void harness_build(struct harness *harness, const struct benchmark *benchmark,
		   unsigned int nr_counts)
{
	struct routine *fewer = &harness->routines[FEWER_COPIES];
	struct routine *more = &harness->routines[MORE_COPIES];
	uint8_t *text;

	harness->benchmark = benchmark;
	fewer->nr_copies = benchmark->basic ? 0 : benchmark->unroll;
	more->nr_copies = fewer->nr_copies + benchmark->unroll;
	harness->size = PAGE_SIZE + routine_size(benchmark, fewer) + routine_size(benchmark, more);
	harness->data = map_guarded(harness->size);
	prefault(harness->data, harness->size);

	harness->data->initial_fpu.cwd = X87_CONTROL;
	harness->data->initial_fpu.mxcsr = MXCSR;
	for (unsigned int area = 0; area < NR_SCRATCH_AREAS; area++)
		add_scratch(harness, area, area ? SCRATCH_SIZE : benchmark->scratch_size);

	text = (uint8_t *)harness->data + PAGE_SIZE;
	write_routine(harness, fewer, text, nr_counts);
	write_routine(harness, more, text + routine_size(benchmark, fewer), nr_counts);
	if (mprotect(text, harness->size - PAGE_SIZE, PROT_READ | PROT_EXEC))
		die("cannot make the code executable: %m");
}

void harness_prepare(const struct harness *harness)
{
	/* Pages that were never written are all one page to the caches. */
	for (unsigned int area = 0; area < NR_SCRATCH_AREAS; area++)
		prefault(harness->scratch[area].start, harness->scratch[area].size);
	/* If the code forks, the child must not run the other copies, and fork again in each. */
	madvise(harness->data, harness->size, MADV_DONTFORK);
}

static inline __attribute__((__always_inline__)) uint64_t whole(struct counter_value value)
{
	return (uint64_t)value.high << 32 | value.low;
}

/* The code may change the FS base too. Until that is back, nothing may use the thread's data. */
__attribute__((__no_stack_protector__))
void harness_run(const struct harness *harness, unsigned int routine,
		 const struct rawpmu_reader *reader, unsigned int runs, uint64_t *counts,
		 unsigned int *progress)
{
	void (*run)(void) = (void (*)(void))harness->routines[routine].entry;
	struct harness_data *data = harness->data;
	long call = SYS_arch_prctl;
	unsigned long fs_base;

	/* A set with fewer counts than the routine reads has its first one read again. */
	for (unsigned int i = 0; i < RAWPMU_MAX_COUNTS; i++)
		data->index[i] = reader->index[i < reader->nr_counts ? i : 0];
	syscall(SYS_arch_prctl, ARCH_GET_FS, &fs_base);

	while (runs--) {
		data->loops_left = harness->benchmark->loops;
		run();
		for (unsigned int i = 0; i < reader->nr_counts; i++)
			*counts++ = rawpmu_delta(reader, whole(data->before[i]),
						 whole(data->after[i]));
		__atomic_store_n(progress, *progress + 1, __ATOMIC_RELAXED);
	}
	__asm__ __volatile__("syscall" : "+a"(call) : "D"(ARCH_SET_FS), "S"(fs_base)
			     : "rcx", "r11", "memory");
}
