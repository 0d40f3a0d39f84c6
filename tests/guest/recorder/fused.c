// SPDX-License-Identifier: GPL-2.0
/* FROM is the branch itself, though AMD records the compare before it, whatever befalls the code. */
#include <signal.h>
#include <sys/mman.h>

#include "tracing.h"

#define PAGE	4096UL

/* Each ends with a syscall. The first jumps to another page, and the second overwrites itself. */
__asm__(".pushsection .rodata\n"
	".globl snippet, snippet_from, snippet_to, eraser, snippets_end\n"
	"snippet: mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %r8\n"
	"cmp $0x12345, %rax\n"
	"snippet_from: jne snippet_to; ud2\n"
	"snippet_to: syscall\n"
	"mov $110, %eax; jmp *%r8\n"
	"eraser: mov %rdi, %rax\n"
	"1: cmp $0x12345, %rax\n"
	"jne 2f; ud2\n"
	"2: movw $0x0b0f, 1b(%rip); syscall; ret\n"
	"snippets_end:\n"
	".popsection\n"
	".pushsection .text\n"
	".globl finish\n"
	"finish: syscall; ret\n"
	".popsection");

/* Common and rare encodings in turn, and then getppid. */
__asm__(".pushsection .rodata\n"
	".globl mixture, mixture_branches, mixture_end\n"
	"mixture: test %rsp, %rsp; 1: jnz 2f; ud2\n"
	"2: addr32 lea (%eax), %eax; 3: jnz 4f; ud2\n"
	"4: cmpq $0, (%rsp); 5: {disp32} jnz 6f; ud2\n"
	"6: movabs $1, %rax; 7: ds jnz 8f; ud2\n"
	"8: mov $110, %eax; test %rsp, %rsp; 9: jnz 0f; ud2\n"
	"0: syscall; ret\n"
	"mixture_end:\n"
	".balign 4; mixture_branches: .long 9b - mixture, 7b - mixture, 5b - mixture\n"
	".long 3b - mixture, 1b - mixture\n"
	".popsection");

extern const char mixture[], mixture_end[];
extern const uint32_t mixture_branches[5];
extern const char snippet[], snippet_from[], snippet_to[], eraser[], snippets_end[], finish[];

static struct tracer tracer;
static char *pages, *copy;
static long call[3];
static const char *entry = snippet;

static void run_copy(void)
{
	void (*code)(long nr, long a, long b, const void *then);

	code = (void *)(copy + (entry - snippet));
	if (call[0] == SYS_kill)
		call[1] = getpid();
	code(call[0], call[1], call[2], finish);
	if (entry == eraser)
		hop_syscall(SYS_getppid, 0, 0, 0);
}

static void map_copy(void)
{
	pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
		     -1, 0);
	require(pages != MAP_FAILED, "mmap: %s", strerror(errno));
	copy = pages + PAGE - (snippet_to - snippet);
	memcpy(copy, snippet, snippets_end - snippet);
}

static const struct rawpmu_record *trace_copy(long nr, long a, long b, int type)
{
	call[0] = nr;
	call[1] = a;
	call[2] = b;
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	start_traced_child(&tracer, run_copy, 0);
	return skip_to_record(&tracer, type);
}

static void expect_snippet(const struct rawpmu_record *record, unsigned int age)
{
	assert_false(record->flags & (RAWPMU_FLAG_GAP | RAWPMU_FLAG_INEXACT));
	assert_in_range(age + 1, 1, record->nr_branches);
	assert_int_equal(rawpmu_branches(record)[age].from, (uintptr_t)copy + (snippet_from - snippet));
	assert_int_equal(rawpmu_branches(record)[age].to, (uintptr_t)copy + (snippet_to - snippet));
}

static void in_generated_code(void)
{
	map_copy();
	expect_snippet(trace_copy(SYS_getppid, 0, 0, RAWPMU_RECORD_ENTER), 0);
}

static void in_code_that_was_unmapped_since(void)
{
	map_copy();
	expect_snippet(trace_copy(SYS_munmap, (long)pages, PAGE, RAWPMU_RECORD_ENTER), 1);
}

static void at_an_exit(void)
{
	map_copy();
	expect_snippet(trace_copy(SYS_exit_group, 0, 0, RAWPMU_RECORD_END), 0);
}

static void at_a_kill(void)
{
	map_copy();
	expect_snippet(trace_copy(SYS_kill, 0, SIGKILL, RAWPMU_RECORD_END), 0);
}

/* It is exact if a switch came between the branch and the write. */
static void in_code_that_was_overwritten_since(void)
{
	const struct rawpmu_record *record;

	map_copy();
	entry = eraser;
	record = trace_copy(SYS_getppid, 0, 0, RAWPMU_RECORD_ENTER);
	assert_false(record->flags & RAWPMU_FLAG_GAP);
	if (record->flags & RAWPMU_FLAG_INEXACT)
		assert_true(is_amd());
	else
		assert_int_equal(rawpmu_branches(record)[0].from + 4, rawpmu_branches(record)[0].to);

	/* The flag goes with the branch. */
	record = expect_record(&tracer, RAWPMU_RECORD_ENTER);
	assert_false(record->flags & RAWPMU_FLAG_INEXACT);
	expect_syscall_hops(record);
}

static void run_mixture(void)
{
	((void (*)(void))copy)();
}

/* It ends @room bytes before a page that cannot be read. */
static const struct rawpmu_record *trace_mixture(size_t room, int protection)
{
	map_copy();
	copy = pages + PAGE - room - (mixture_end - mixture);
	memcpy(copy, mixture, mixture_end - mixture);
	assert_int_equal(mprotect(pages, PAGE, protection), 0);
	assert_int_equal(mprotect(pages + PAGE, PAGE, PROT_NONE), 0);
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	start_traced_child(&tracer, run_mixture, 0);
	return skip_to_record(&tracer, RAWPMU_RECORD_ENTER);
}

static void expect_mixture(const struct rawpmu_record *record)
{
	assert_false(record->flags & (RAWPMU_FLAG_GAP | RAWPMU_FLAG_INEXACT));
	assert_true(record->nr_branches >= ARRAY_SIZE(mixture_branches));
	for (size_t age = 0; age < ARRAY_SIZE(mixture_branches); age++)
		assert_int_equal(rawpmu_branches(record)[age].from,
				 (uintptr_t)copy + mixture_branches[age]);
}

static void among_rare_instructions(void)
{
	expect_mixture(trace_mixture(64, PROT_READ | PROT_EXEC));
}

static void at_the_end_of_a_mapping(void)
{
	expect_mixture(trace_mixture(0, PROT_READ | PROT_EXEC));
}

/* With protection keys, the kernel cannot read such code either. */
static void in_execute_only_code(void)
{
	const struct rawpmu_record *record = trace_mixture(64, PROT_EXEC);
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	if (is_amd() && write(ends[1], copy, 1) < 0)
		assert_true(record->flags & RAWPMU_FLAG_INEXACT);
	else
		expect_mixture(record);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(in_generated_code),
		isolated_test(in_code_that_was_unmapped_since),
		isolated_test(at_an_exit),
		isolated_test(at_a_kill),
		isolated_test(in_code_that_was_overwritten_since),
		isolated_test(among_rare_instructions),
		isolated_test(at_the_end_of_a_mapping),
		isolated_test(in_execute_only_code),
	};

	return run_cases(cases, argc, argv);
}
