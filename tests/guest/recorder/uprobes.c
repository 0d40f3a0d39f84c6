// SPDX-License-Identifier: GPL-2.0
/* The kernel takes some probed branches itself. The history has them all the same. */
#include "perf-event.h"
#include "tracing.h"
#include "uprobe.h"

#define LABEL(name)	".globl " #name "\n" #name ": "

__asm__(".pushsection .text\n"
	LABEL(path) "xor %eax, %eax\n"
	LABEL(at_push) "push %r8\n"
	LABEL(at_jump) "jmp at_taken; ud2\n"
	LABEL(at_taken) "jz at_untaken; ud2\n"
	LABEL(at_untaken) "jnz path\n"
	LABEL(at_long) ".byte 0x0f, 0x84; .long 2; ud2\n"
	LABEL(at_call) "call leaf\n"
	LABEL(at_plain) "pop %r8\n"
	LABEL(at_open_call) "call last\n"
	"ret\n"
	LABEL(leaf) "mov $1, %ecx\n"
	LABEL(at_return) "ret\n"
	LABEL(last) "mov $110, %eax; syscall; ret\n"

	LABEL(loop_path) "mov $2, %ecx\n"
	LABEL(at_loop) "loop last; ud2\n"
	LABEL(either_way_path) "xor %eax, %eax\n"
	LABEL(at_either_way) "jz 1f; 1: jmp last\n"
	".popsection");

void path(void);
void loop_path(void);
void either_way_path(void);
extern const char at_push[], at_jump[], at_taken[], at_untaken[], at_long[], at_call[], at_plain[];
extern const char at_open_call[], leaf[], at_return[], last[], at_loop[], at_either_way[];

/* Newest first. */
static const struct {
	const char *from, *to;
	unsigned int kind;
} taken[] = {
	{ at_open_call, last, RAWPMU_BRANCH_CALL },
	{ at_return, at_plain, RAWPMU_BRANCH_RETURN },
	{ at_call, leaf, RAWPMU_BRANCH_CALL },
	{ at_long, at_call, RAWPMU_BRANCH_COND },
	{ at_taken, at_untaken, RAWPMU_BRANCH_COND },
	{ at_jump, at_taken, RAWPMU_BRANCH_JUMP },
};

static const char *const everywhere[] = {
	at_push, at_jump, at_taken, at_untaken, at_long, at_call, at_plain, at_open_call, leaf, NULL
};

static const char *const *probes;
static bool on_return;
static void (*body)(void);

static void run_probed(void)
{
	int fds[ARRAY_SIZE(everywhere)];
	size_t count;

	for (count = 0; probes[count]; count++)
		fds[count] = open_uprobe(probes[count], on_return);
	body();
	while (count--)
		assert_int_equal(read_event(fds[count]), 1);
}

static const struct rawpmu_record *trace_probed(void (*code)(void), const char *const *where,
						unsigned int filter)
{
	struct tracer tracer = { .config.filter = filter };

	body = code;
	probes = where;
	choose_entries(&tracer, SYS_getppid);
	start_tracer(&tracer);
	expect_exit(start_traced_child(&tracer, run_probed, 0), 0);
	return expect_record(&tracer, RAWPMU_RECORD_ENTER);
}

static void expect_branch(const struct rawpmu_record *record, unsigned int age, const char *from,
			  const char *to)
{
	assert_in_range(age + 1, 1, record->nr_branches);
	assert_int_equal(rawpmu_branches(record)[age].from, (uintptr_t)from);
	assert_int_equal(rawpmu_branches(record)[age].to, (uintptr_t)to);
}

static void emulated_branches_obey_the_filter(void)
{
	static const unsigned int filters[] = {
		RAWPMU_BRANCH_ANY, RAWPMU_BRANCH_COND, RAWPMU_BRANCH_JUMP | RAWPMU_BRANCH_RETURN,
		RAWPMU_BRANCH_CALL,
	};

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		const struct rawpmu_record *record = trace_probed(path, everywhere, filters[i]);
		unsigned int age = 0;

		assert_false(record->flags & RAWPMU_FLAG_GAP);
		for (size_t j = 0; j < ARRAY_SIZE(taken); j++) {
			if (taken[j].kind & filters[i])
				expect_branch(record, age++, taken[j].from, taken[j].to);
		}
	}
}

/* The return goes to the kernel's trampoline, and from there to the caller. */
static void a_return_probe_leaves_no_hole(void)
{
	const struct rawpmu_record *record;
	const struct rawpmu_branch *branches;

	on_return = true;
	record = trace_probed(path, (const char *[]){ leaf, NULL }, RAWPMU_BRANCH_ANY);
	branches = rawpmu_branches(record);
	assert_false(record->flags & RAWPMU_FLAG_GAP);
	expect_branch(record, 0, at_open_call, last);
	assert_int_equal(branches[1].to, (uintptr_t)at_plain);
	assert_int_equal(branches[1].from / 4096, branches[2].to / 4096);
	assert_int_equal(branches[2].from, (uintptr_t)at_return);
	expect_branch(record, 3, at_call, leaf);
}

static void a_call_stack_keeps_its_calls(void)
{
	if (is_amd())
		skip_because("AMD has no call-stack mode");
	if (!claim_binds_perf())
		skip_because("perf's driver ignores the claim");
	for (int i = 0; i < 2; i++) {
		const struct rawpmu_record *record;

		on_return = i;
		record = trace_probed(path, on_return ? (const char *[]){ leaf, NULL } : everywhere,
				      RAWPMU_BRANCH_CALL_STACK);
		expect_branch(record, 0, at_open_call, last);
		assert_in_range(record->nr_branches, 2, RAWPMU_MAX_DEPTH);
		assert_int_equal(rawpmu_branches(record)[1].to, (uintptr_t)path);
	}
}

static void what_cannot_be_known_is_flagged(void)
{
	const struct rawpmu_record *record;

	record = trace_probed(loop_path, (const char *[]){ at_loop, NULL }, RAWPMU_BRANCH_ANY);
	assert_true(record->flags & RAWPMU_FLAG_GAP);
	assert_int_equal(record->nr_branches, 0);
	record = trace_probed(either_way_path, (const char *[]){ at_either_way, NULL },
			      RAWPMU_BRANCH_ANY);
	assert_true(record->flags & RAWPMU_FLAG_GAP);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		isolated_test(emulated_branches_obey_the_filter),
		isolated_test(a_return_probe_leaves_no_hole),
		isolated_test(a_call_stack_keeps_its_calls),
		isolated_test(what_cannot_be_known_is_flagged),
	};

	return run_cases(cases, argc, argv);
}
