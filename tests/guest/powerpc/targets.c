// SPDX-License-Identifier: GPL-2.0
/* The recorder has no target for a direct branch. Ours is right, or the record has a gap. */
#include <fcntl.h>
#include <sys/mman.h>

#include "tracing.h"

#define B(offset)	(0x48000000U | (offset))
#define BA(address)	(0x48000002U | (address))
#define BCL_NEXT	0x429f0005U	/* bcl 20,31,.+4 */
#define BEQLR		0x4d820020U
#define BCTAR		0x4e800460U
#define BLR		0x4e800020U
#define CMPW_SAME	0x7c000000U
#define MFLR_R9		0x7d2802a6U
#define MTLR_R9		0x7d2803a6U
#define MTTAR_R3	0x7c6fcba6U
#define TRAP		0x7fe00008U

#define SIZE		65536
#define LOW_ADDRESS	0x1000000

static const uint32_t jump_over_one[] = { B(8), TRAP, BLR };

static struct tracer tracer = { .config.flags = RAWPMU_TRACE_NO_RING };
static struct rawpmu_snapshot snapshot;

static void trace_self(void)
{
	start_tracer(&tracer);
	succeeds(rawpmu_attach(tracer.pmu, 0, 0));
}

static char *map_code(const uint32_t *words, size_t size, int protection, int flags, int fd)
{
	char *code = mmap((void *)LOW_ADDRESS, SIZE, PROT_READ | PROT_WRITE, flags | MAP_FIXED_NOREPLACE,
			  fd, 0);

	assert_ptr_equal(code, LOW_ADDRESS);
	memcpy(code, words, size);
	__builtin___clear_cache(code, code + size);
	must(mprotect(code, SIZE, protection));
	return code;
}

static char *map_private(const uint32_t *words, size_t size, int protection)
{
	return map_code(words, size, protection | PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

/* The history is then the return, the code's own branches and the call. */
static __attribute__((noinline)) void call_and_snapshot(char *code, char *argument)
{
	int result;

	((void (*)(char *))code)(argument);
	result = rawpmu_snapshot_self(tracer.pmu, &snapshot);
	succeeds(result);
}

static void expect_branch(unsigned int age, const char *from, const char *to)
{
	assert_true(age < snapshot.record.nr_branches);
	assert_int_equal(snapshot.branches[age].from, (uintptr_t)from);
	if (to)
		assert_int_equal(snapshot.branches[age].to, (uintptr_t)to);
}

/* The return has its target in the recorder, and the jump before it does not. */
static void expect_gap_at_the_jump(char *code)
{
	call_and_snapshot(code, NULL);
	assert_true(snapshot.record.flags & RAWPMU_FLAG_GAP);
	assert_int_equal(snapshot.record.nr_branches, 1);
	expect_branch(0, code + 8, NULL);
}

static void generated_code_that_is_sealed(void)
{
	char *code = map_private(jump_over_one, sizeof(jump_over_one), 0);

	trace_self();
	call_and_snapshot(code, NULL);
	expect_branch(1, code, code + 8);
	assert_int_equal(snapshot.branches[2].to, (uintptr_t)code);
}

static void code_that_is_writable(void)
{
	trace_self();
	expect_gap_at_the_jump(map_private(jump_over_one, sizeof(jump_over_one), PROT_WRITE));
}

static void code_that_is_writable_elsewhere(void)
{
	int fd = memfd_create("code", 0);
	char *code;

	must(ftruncate(fd, SIZE));
	assert_ptr_not_equal(mmap(NULL, SIZE, PROT_WRITE, MAP_SHARED, fd, 0), MAP_FAILED);
	code = map_code(jump_over_one, sizeof(jump_over_one), PROT_READ | PROT_EXEC, MAP_SHARED, fd);
	trace_self();
	expect_gap_at_the_jump(code);
}

static bool has_branch_from(const char *from, const char *to)
{
	for (unsigned int i = 0; i < snapshot.record.nr_branches; i++) {
		if (snapshot.branches[i].from == (uintptr_t)from) {
			assert_int_equal(snapshot.branches[i].to, (uintptr_t)to);
			return true;
		}
	}
	return false;
}

/* With no branch of the C library's, so that the history still reaches the code. */
#define BARE_SYSCALL(nr, a, b, c) \
	__asm__ __volatile__("li 0, %0; mr 3, %1; mr 4, %2; mr 5, %3; sc" \
			     : : "i"(nr), "r"(a), "r"((long)(b)), "r"((long)(c)) \
			     : "r0", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", \
			       "cr0", "ctr", "xer", "memory")

static void code_that_was_rewritten_since(void)
{
	char *code = map_private(jump_over_one, sizeof(jump_over_one), 0);

	trace_self();
	((void (*)(void))code)();
	BARE_SYSCALL(SYS_mprotect, code, SIZE, PROT_READ | PROT_WRITE);
	*(uint32_t *)code = B(64);
	BARE_SYSCALL(SYS_mprotect, code, SIZE, PROT_READ | PROT_EXEC);
	succeeds(rawpmu_snapshot_self(tracer.pmu, &snapshot));
	assert_true(has_branch_from(code, code + 8));
}

static void code_that_has_gone_since(void)
{
	char *code = map_private(jump_over_one, sizeof(jump_over_one), 0);

	trace_self();
	((void (*)(void))code)();
	BARE_SYSCALL(SYS_munmap, code, SIZE, 0);
	succeeds(rawpmu_snapshot_self(tracer.pmu, &snapshot));
	assert_true(has_branch_from(code, code + 8));
}

static void a_file_that_was_written_since(void)
{
	static const uint32_t further = B(64);
	int fd = memfd_create("code", 0);
	char *code;

	must(write(fd, jump_over_one, sizeof(jump_over_one)));
	must(lseek(fd, 0, SEEK_SET));
	code = mmap(NULL, SIZE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	trace_self();
	((void (*)(void))code)();
	BARE_SYSCALL(SYS_write, (long)fd, &further, sizeof(further));
	succeeds(rawpmu_snapshot_self(tracer.pmu, &snapshot));
	assert_int_equal(*(uint32_t *)code, further);
	assert_true(has_branch_from(code, code + 8));
}

/* A fork protects the page against writes, so that it no longer looks writable. */
static void code_that_was_rewritten_before_a_fork(void)
{
	char *code = map_private(jump_over_one, sizeof(jump_over_one), PROT_WRITE);
	pid_t parent = getpid();

	trace_self();
	((void (*)(void))code)();
	*(uint32_t *)code = B(64);
	BARE_SYSCALL(SYS_fork, 0L, 0, 0);
	succeeds(rawpmu_snapshot_self(tracer.pmu, &snapshot));
	if (getpid() != parent)
		_exit(0);
	assert_false(has_branch_from(code, code + 8));
	assert_true(snapshot.record.flags & RAWPMU_FLAG_GAP);
}

static void rarer_instructions(void)
{
	static const uint32_t words[] = {
		BA(LOW_ADDRESS + 8), TRAP, MFLR_R9, BCL_NEXT, MTLR_R9, MTTAR_R3, BCTAR, TRAP,
		CMPW_SAME, BEQLR, TRAP
	};
	char *code = map_private(words, sizeof(words), 0);

	trace_self();
	call_and_snapshot(code, code + 32);
	expect_branch(0, code + 36, NULL);
	expect_branch(1, code + 24, code + 32);
	expect_branch(2, code + 12, code + 16);
	expect_branch(3, code, code + 8);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(generated_code_that_is_sealed),
		isolated_test(code_that_is_writable),
		isolated_test(code_that_is_writable_elsewhere),
		isolated_test(code_that_was_rewritten_since),
		isolated_test(code_that_has_gone_since),
		isolated_test(a_file_that_was_written_since),
		isolated_test(code_that_was_rewritten_before_a_fork),
		isolated_test(rarer_instructions),
	};

	return run_cases(cases, argc, argv);
}
