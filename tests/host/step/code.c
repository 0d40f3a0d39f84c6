// SPDX-License-Identifier: GPL-2.0
/* Instructions and code that are awkward to step. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "stepping.h"

#define PAGE		4096
#define TRAP_FLAG	0x100
#define LOOPS		20

#define NOP	0x90
#define RET	0xc3
#define JUMP	0xeb

static uint8_t *page;

static void map_page(int protection)
{
	page = mmap(NULL, PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(page != MAP_FAILED, "mmap: %s", strerror(errno));
}

/* Puts @code in the page, then a mark and a return. */
static void fill_page(const uint8_t *code, size_t size, int protection)
{
	static const uint8_t ending[] = { 0xb8, SYS_mark, 0, 0, 0, 0x0f, 0x05, RET };

	memcpy(mempcpy(page, code, size), ending, sizeof(ending));
	must(mprotect(page, PAGE, protection));
}

static void call_page(void)
{
	((void (*)(void))page)();
}

/* The next mark comes after @count jumps within the page, and the call to it. */
static void expect_jumps(unsigned int count, unsigned int from, unsigned int to)
{
	const struct rawpmu_record *record = expect_stepped(RAWPMU_RECORD_ENTER);
	const struct rawpmu_branch *branch = rawpmu_branches(record);

	assert_false(record->flags & RAWPMU_FLAG_GAP);
	assert_true(record->nr_branches > count);
	for (unsigned int i = 0; i < count; i++) {
		assert_int_equal(branch[i].from, (uintptr_t)page + from);
		assert_int_equal(branch[i].to, (uintptr_t)page + to);
	}
	assert_int_equal(branch[count].to, (uintptr_t)page);
}

/* Runs @code from a page that is fixed, one that is writable and one that is execute-only. */
static void expect_code_to_jump(const uint8_t *code, size_t size, unsigned int count,
				unsigned int from, unsigned int to)
{
	const int protections[] = { PROT_READ | PROT_EXEC, PROT_READ | PROT_WRITE | PROT_EXEC,
				    PROT_EXEC };

	choose_marks();
	for (size_t i = 0; i < ARRAY_SIZE(protections); i++) {
		pid_t pid;

		map_page(PROT_READ | PROT_WRITE);
		fill_page(code, size, protections[i]);
		pid = start_stepped_child(call_page);
		expect_jumps(count, from, to);
		assert_int_equal(finish_stepping(pid), 0);
	}
}

static void a_branch_to_the_next_instruction_counts_only_if_taken(void)
{
	/* xor %eax, %eax; jnz .+2; jz .+2 */
	const uint8_t code[] = { 0x31, 0xc0, 0x75, 0, 0x74, 0 };

	expect_code_to_jump(code, sizeof(code), 1, 4, 6);
}

static void every_round_of_a_tight_loop_counts(void)
{
	/* mov $LOOPS, %ecx; 1: dec %ecx; jnz 1b */
	const uint8_t counted[] = { 0xb9, LOOPS, 0, 0, 0, 0xff, 0xc9, 0x75, -4 };
	/* mov $LOOPS, %ecx; loop . */
	const uint8_t on_the_spot[] = { 0xb9, LOOPS, 0, 0, 0, 0xe2, -2 };

	expect_code_to_jump(counted, sizeof(counted), LOOPS - 1, 7, 5);
	expect_code_to_jump(on_the_spot, sizeof(on_the_spot), LOOPS - 1, 5, 5);
}

static void loading_ss_hides_nothing(void)
{
	/* mov %ss, %edx; mov %edx, %ss; jmp .+3; nop; mov $mark, %eax; mov %edx, %ss; syscall */
	const uint8_t code[] = { 0x8c, 0xd2, 0x8e, 0xd2, JUMP, 1, NOP,
				 0xb8, SYS_mark, 0, 0, 0, 0x8e, 0xd2, 0x0f, 0x05, RET };

	expect_code_to_jump(code, sizeof(code), 1, 4, 7);
}

static void code_can_rewrite_its_next_instruction(void)
{
	/* movb $1, 1(%rip), which lengthens the jump that follows it */
	const uint8_t code[] = { 0xc6, 0x05, 1, 0, 0, 0, 1, JUMP, 0, NOP };
	pid_t pid;

	map_page(PROT_READ | PROT_WRITE);
	fill_page(code, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC);
	choose_marks();
	pid = start_stepped_child(call_page);
	expect_jumps(1, 7, 10);
	finish_stepping(pid);
}

/* As dlclose() and dlopen() do: other code at the same address. */
static void replace_code(void)
{
	for (int distance = 0; distance < 3; distance++) {
		const uint8_t code[] = { JUMP, distance, NOP, NOP };

		must(munmap(page, PAGE));
		assert_ptr_equal(mmap(page, PAGE, PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0), page);
		fill_page(code, sizeof(code), PROT_READ | PROT_EXEC);
		call_page();
	}
}

static void replaced_code_is_read_again(void)
{
	pid_t pid;

	map_page(PROT_READ);
	choose_marks();
	pid = start_stepped_child(replace_code);
	for (int distance = 0; distance < 3; distance++)
		expect_jumps(1, 0, 2 + distance);
	finish_stepping(pid);
}

static void make_and_unmake_code(void)
{
	must(mprotect(page, PAGE, PROT_READ | PROT_EXEC));
	if (!fork()) {
		must(munmap(page, PAGE));
		execl(built("tests/fixtures/known/small"), "small", NULL);
	}
	must(wait(NULL));
}

static void expect_page_map(const struct rawpmu_record *record, unsigned int flags)
{
	assert_int_equal(record->type, RAWPMU_RECORD_MAP);
	assert_int_equal(record->map.start, (uintptr_t)page);
	assert_int_equal(record->map.end, (uintptr_t)page + PAGE);
	assert_int_equal(record->map.flags, flags);
	assert_string_equal(rawpmu_map_name(record), "");
}

static void map_records_follow_the_code(void)
{
	const struct rawpmu_record *record;
	bool told_ours = false;
	struct stat file;
	pid_t pid;

	map_page(PROT_READ);
	choose_marks();
	stepper_config.flags |= RAWPMU_TRACE_MAPS;
	pid = start_stepped_child(make_and_unmake_code);
	while ((record = expect_stepped(RAWPMU_RECORD_MAP))->map.start != (uintptr_t)page)
		told_ours |= record->map.start <= (uintptr_t)call_page &&
			     record->map.end > (uintptr_t)call_page;
	assert_true(told_ours);
	expect_page_map(record, 0);

	/* The child's copies are not told again. */
	expect_stepped(RAWPMU_RECORD_FORK);
	expect_page_map(next_stepped(), RAWPMU_MAP_GONE);
	expect_stepped(RAWPMU_RECORD_EXEC);

	record = expect_stepped(RAWPMU_RECORD_MAP);
	must(stat(built("tests/fixtures/known/small"), &file));
	assert_string_equal(rawpmu_map_name(record), built("tests/fixtures/known/small"));
	assert_int_equal(record->map.flags, RAWPMU_MAP_FILE);
	assert_int_equal(record->map.inode, file.st_ino);
	assert_in_range(known_expectation("small")->text_start, record->map.start, record->map.end);
	finish_stepping(pid);
}

static void a_fault_has_only_the_branches_before_it(void)
{
	/* jmp .+2; hlt; jmp .+2 */
	const uint8_t code[] = { JUMP, 0, 0xf4, JUMP, 0, RET };
	const struct rawpmu_record *record;

	map_page(PROT_READ | PROT_WRITE);
	fill_page(code, sizeof(code), PROT_READ | PROT_EXEC);
	start_stepped_child(call_page);
	record = skip_to_stepped(RAWPMU_RECORD_SIGNAL);
	assert_int_equal(record->ip, (uintptr_t)page + 2);
	assert_int_equal(rawpmu_branches(record)[0].from, (uintptr_t)page);
	assert_int_equal(rawpmu_branches(record)[1].to, (uintptr_t)page);
}

/* Each returns the flags that it saw. */
static const uint8_t flag_readers[][16] = {
	{ 0x9c, 0x58, RET },				/* pushf; pop %rax */
	{ 0x9c, 0x9d, NOP, 0x9c, 0x58, RET },		/* the same after popf */
	/* pushf; popf; nop; mov $mark, %eax; syscall; mov %r11, %rax */
	{ 0x9c, 0x9d, NOP, 0xb8, SYS_mark, 0, 0, 0, 0x0f, 0x05, 0x4c, 0x89, 0xd8, RET },
};

static void read_flags(void)
{
	map_page(PROT_READ | PROT_WRITE | PROT_EXEC);
	for (size_t i = 0; i < ARRAY_SIZE(flag_readers); i++) {
		memcpy(page, flag_readers[i], sizeof(flag_readers[i]));
		assert_int_equal(TRAP_FLAG & ((long (*)(void))page)(), 0);
	}
}

static void the_trap_flag_does_not_show(void)
{
	expect_undisturbed(read_flags);
}

/* One stop for each byte would outlast the case's patience. */
static void fill_a_lot(void)
{
	size_t size = 32 << 20;
	void *at = shared_memory(size);

	__asm__ __volatile__("rep stosb" : "+D"(at), "+c"(size) : "a"(1) : "memory");
}

static void rep_runs_in_one_go(void)
{
	expect_undisturbed(fill_a_lot);
}

static void mark_after_hops(void)
{
	hop_syscall(SYS_mark, 0, 0, 0);
}

static void stepping_works_with_no_debug_register_free(void)
{
	static long watched;
	struct perf_event_attr watchpoint = {
		.type = PERF_TYPE_BREAKPOINT, .size = sizeof(watchpoint),
		.bp_type = HW_BREAKPOINT_W, .bp_addr = (uintptr_t)&watched,
		.bp_len = sizeof(watched), .inherit = 1, .exclude_kernel = 1,
	};
	pid_t pid;

	for (int i = 0; i < 4; i++) {
		long fd = syscall(SYS_perf_event_open, &watchpoint, 0, -1, -1, 0);

		if (fd < 0 && (errno == EACCES || errno == EPERM))
			skip_because("perf may not take the debug registers");
		must(fd);
	}
	choose_marks();
	pid = start_stepped_child(mark_after_hops);
	expect_stepped_hops(expect_stepped(RAWPMU_RECORD_ENTER), 0, hop_syscall_at);
	assert_int_equal(finish_stepping(pid), 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(a_branch_to_the_next_instruction_counts_only_if_taken),
		isolated_test(every_round_of_a_tight_loop_counts),
		isolated_test(loading_ss_hides_nothing),
		isolated_test(code_can_rewrite_its_next_instruction),
		isolated_test(replaced_code_is_read_again),
		isolated_test(map_records_follow_the_code),
		isolated_test(a_fault_has_only_the_branches_before_it),
		isolated_test(the_trap_flag_does_not_show),
		isolated_test(rep_runs_in_one_go),
		isolated_test(stepping_works_with_no_debug_register_free),
	};

	return run_cases(cases, argc, argv);
}
