// SPDX-License-Identifier: GPL-2.0
/*
 * generate VARIANT          writes a program's assembly text
 * generate VARIANT LABELS   writes what it executes, given its .labels section
 *
 * Every path that the generator does not expect ends in ud2, so a program that
 * exits with 0 has confirmed the generator's idea of each condition.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "program.h"

#define NESTING_MAX	40	/* deeper than any hardware stack */
#define BUFFER_SIZE	(256 * 1024)

static const struct variant {
	const char *name;
	uint64_t seed;
	int bits;
	int syscalls;
	unsigned int long_rounds;
	bool int80;	/* a 64-bit program that uses both ways in */
	bool stalls;	/* spends milliseconds between two branches */
} variants[] = {
	{ "known", 1, 64, 1100, .long_rounds = 2000 },
	{ "other", 2, 64, 1100, .long_rounds = 2000 },
	{ "i386", 3, 32, 1100, .long_rounds = 2000 },
	{ "int80", 4, 64, 200, .long_rounds = 100, .int80 = true },
	{ "small", 5, 64, 120, .long_rounds = 100 },
	{ "spin", 6, 64, 200, .long_rounds = 400000, .stalls = true },
}, *variant;

struct syscall_name {
	const char *name;
	int nr64, nr32;
	bool ret_known;
	long ret;
};

/* All are harmless with the huge descriptor that make_syscall() passes. */
static const struct syscall_name quick_calls[] = {
	{ "getpid", 39, 20, false, 0 },
	{ "getppid", 110, 64, false, 0 },
	{ "gettid", 186, 224, false, 0 },
	{ "close", 3, 6, true, -EBADF },
	{ "dup", 32, 41, true, -EBADF },
	{ "fsync", 74, 118, true, -EBADF },
	{ "fchdir", 81, 133, true, -EBADF },
};

static const struct syscall_name yield_call = { "sched_yield", 24, 158, true, 0 };
static const struct syscall_name sleep_call = { "nanosleep", 35, 162, true, 0 };
static const struct syscall_name migrate_call = { "sched_setaffinity", 203, 241, false, 0 };
static const struct syscall_name exit_call = { "exit_group", 231, 252, false, 0 };

static uint64_t random_state;
static int buffer, counter, nap, cpu_masks[2], trap;
static int nesting, nesting_goal, deepest;
static struct { int back; bool pops; } frames[NESTING_MAX];

/* Our own generator, so that a seed means the same with every libc. */
static uint32_t random32(void)
{
	random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return random_state >> 32;
}

static unsigned int below(unsigned int limit)
{
	return random32() % limit;
}

static bool is64(void)
{
	return variant->bits == 64;
}

/* The first letter of a full-width register, and the suffix of a data operand. */
#define R	(is64() ? 'r' : 'e')
#define RIP	(is64() ? "(%rip)" : "")

static void load_address(int label, const char *reg)
{
	plain("lea .L%d%s, %%%c%s", label, RIP, R, reg);
}

static int variable(const char *type, const char *value)
{
	int label = new_label();

	directive(".pushsection .data");
	place(label);
	directive("%s %s", type, value);
	directive(".popsection");
	return label;
}

static int pointer_to(int target)
{
	char name[16];

	snprintf(name, sizeof(name), ".L%d", target);
	return variable(is64() ? ".quad" : ".long", name);
}

/* Compares two numbers and returns a condition that then is @outcome. */
static const char *condition(bool outcome)
{
	uint32_t a = random32();
	uint32_t b = below(4) ? random32() : a;
	int64_t sa = (int32_t)a, sb = (int32_t)b;
	const struct { const char *yes, *no; bool holds; } tests[] = {
		{ "o", "no", sa - sb != (int32_t)(a - b) },
		{ "b", "ae", a < b },
		{ "e", "ne", a == b },
		{ "be", "a", a <= b },
		{ "s", "ns", (int32_t)(a - b) < 0 },
		{ "p", "np", !__builtin_parity((a - b) & 0xff) },
		{ "l", "ge", sa < sb },
		{ "le", "g", sa <= sb },
	};
	unsigned int i = below(ARRAY_SIZE(tests));

	plain("mov $%#x, %%eax", a);
	plain("cmp $%#x, %%eax", b);
	return tests[i].holds == outcome ? tests[i].yes : tests[i].no;
}

static void rep_string(const char *op, unsigned int bytes)
{
	load_address(buffer, "si");
	load_address(buffer, "di");
	plain("mov $%u, %%ecx", bytes);
	plain("rep %s", op);
}

/* Instructions that take no branch. */
static void filler(void)
{
	static const char *const string_ops[] = { "movsb", "stosb", "lodsb", "cmpsb" };
	int here;

	switch (below(24)) {
	case 0 ... 3:
		untaken("j%s .L%d", condition(false), trap);
		break;
	case 4:
		untaken("j%s .+2", condition(false));
		break;
	case 5:
		here = new_label();
		plain("mov $1, %%ecx");
		place(here);
		untaken("%s .L%d", below(2) ? "loop" : "jecxz", here);
		break;
	case 6:
		here = (int)below(ARRAY_SIZE(string_ops));
		rep_string(string_ops[here], below(6));
		break;
	case 7 ... 10:
		plain("add $%u, %%edx", below(1000));
		break;
	case 11:
		plain("nop");
		break;
	}
}

static void indirect(enum known_kind kind, const char *op, int to)
{
	if (below(2)) {
		load_address(to, "ax");
		taken(kind, to, "%s%s *%%%cax", below(4) ? "" : "notrack ", op, R);
	} else {
		taken(kind, to, "%s *.L%d%s", op, pointer_to(to), RIP);
	}
}

static void jump(void)
{
	unsigned int skipped = below(16) ? below(4) : 70;
	int to = new_label();

	switch (below(10)) {
	case 0 ... 3:
		taken(KNOWN_COND, to, "j%s .L%d", condition(true), to);
		break;
	case 4:
		skipped %= 4;
		plain("xor %%ecx, %%ecx");
		taken(KNOWN_COND, to, "j%ccxz .L%d", R, to);
		break;
	case 5 ... 6:
		taken(KNOWN_JUMP, to, "%sjmp .L%d", below(8) ? "" : "bnd ", to);
		break;
	default:
		indirect(KNOWN_IND_JUMP, "jmp", to);
	}
	/* Some land on the next instruction; some need a 32-bit displacement. */
	directive(".fill %u, 2, 0x0b0f", skipped);
	place(to);
}

/* The code at each level of nesting is one subsection and one symbol. */
static void open_call(void)
{
	int to = new_label();

	frames[nesting].back = new_label();
	frames[nesting].pops = !below(8);
	if (frames[nesting].pops)
		plain("push %%%cax", R);
	if (below(2))
		taken(KNOWN_CALL, to, "call .L%d", to);
	else
		indirect(KNOWN_IND_CALL, "call", to);
	place(frames[nesting++].back);
	directive(".text %d", nesting);
	if (nesting > deepest)
		directive("level%d:", ++deepest);
	directive("ud2");
	place(to);
}

static void close_call(void)
{
	int back = frames[--nesting].back;

	if (frames[nesting].pops)
		taken(KNOWN_RET, back, "ret $%d", variant->bits / 8);
	else
		taken(KNOWN_RET, back, "%sret", below(8) ? "" : "rep ");
	directive(".text %d", nesting);
}

static void one_branch(void)
{
	filler();
	if (nesting == nesting_goal)
		nesting_goal = (int)(below(12) ? below(10) : below(NESTING_MAX + 1));
	if (below(5) < 3)
		jump();
	else if (nesting < NESTING_MAX && (!nesting || (nesting < nesting_goal) == !!below(5)))
		open_call();
	else
		close_call();
}

/* Takes 4 * @rounds - 1 branches. */
static void loop(unsigned int rounds)
{
	int top = new_label();
	size_t begin;

	plain("movl $%u, .L%d%s", rounds, counter, RIP);
	place(top);
	begin = loop_begin();
	jump();
	if (nesting < NESTING_MAX) {
		open_call();
		close_call();
	} else {
		jump();
		jump();
	}
	plain("decl .L%d%s", counter, RIP);
	taken(KNOWN_COND, top, "jnz .L%d", top);
	loop_end(begin, rounds);
}

/* One instruction that branches to itself @times times. */
static void self_loop(unsigned int times)
{
	int top = new_label();
	size_t begin;

	plain("mov $%u, %%ecx", times + 1);
	place(top);
	begin = loop_begin();
	taken(KNOWN_COND, top, "loop .L%d", top);
	loop_end(begin, times + 1);
}

static void branches(unsigned int count)
{
	while (count) {
		if (variant->stalls && !below(24))
			rep_string("lodsb", BUFFER_SIZE);
		if (count >= 11 && !below(24)) {
			loop(3);
			count -= 11;
		} else if (count >= 2 && !below(64)) {
			self_loop(2);
			count -= 2;
		} else {
			one_branch();
			count--;
		}
	}
	filler();
}

static void load_argument(const struct planned_syscall *call, int i)
{
	static const char *const regs64[] = { "di", "si", "dx", "10", "8", "9" };
	static const char *const regs32[] = { "bx", "cx", "dx", "si", "di", "bp" };
	const char *reg = call->compat ? regs32[i] : regs64[i];
	uint64_t value = call->args[i].value;

	/* int 0x80 ignores the upper halves, and so must a tracer. */
	if (call->compat && is64())
		value |= (uint64_t)random32() << 32;
	if (call->args[i].label)
		load_address(call->args[i].label, reg);
	else
		plain("mov $%#" PRIx64 ", %%%c%s", value, R, reg);
}

/* Arguments past the @nr_given first are random. */
static void make_syscall(const struct syscall_name *name, const struct argument *given,
			 int nr_given)
{
	struct planned_syscall call = {
		.name = name->name,
		.compat = !is64() || (variant->int80 && below(2)),
		.ret_known = name->ret_known,
		.ret = name->ret,
	};

	call.nr = call.compat ? name->nr32 : name->nr64;
	for (int i = 0; i < KNOWN_ARGS; i++) {
		call.args[i].value = random32() | 1U << 30;
		if (!call.compat)
			call.args[i].value |= (uint64_t)random32() << 32;
		if (i < nr_given)
			call.args[i] = given[i];
		load_argument(&call, i);
	}
	plain("mov $%d, %%eax", call.nr);
	system_call(&call);
}

static void some_syscall(void)
{
	static int cpu;

	switch (below(20)) {
	case 0:
		make_syscall(&sleep_call, (struct argument[]){ { .label = nap }, {} }, 2);
		break;
	case 1:
		cpu = !cpu;
		make_syscall(&migrate_call,
			     (struct argument[]){ {}, { .value = 8 },
						  { .label = cpu_masks[cpu] } }, 3);
		break;
	case 2:
		make_syscall(&yield_call, NULL, 0);
		break;
	default:
		make_syscall(&quick_calls[below(ARRAY_SIZE(quick_calls))], NULL, 0);
	}
}

static void generate(void)
{
	/* First a history that fills slowly, then the edges of both depths. */
	static const unsigned int edges[] = { 0, 1, 0, 2, 5, 15, 16, 17, 31, 32, 33, 63, 64, 65 };

	/* 100 us, or none where int 0x80 reads the 64-bit form. */
	nap = variable(is64() ? ".quad" : ".long", "0, 100000");
	cpu_masks[0] = variable(".quad", "1");
	cpu_masks[1] = variable(".quad", "2");
	counter = variable(".long", "0");
	buffer = new_label();
	directive(".lcomm .L%d, %d", buffer, BUFFER_SIZE);
	trap = new_label();

	for (unsigned int i = 0; i < variant->syscalls - 1U; i++) {
		if (i < ARRAY_SIZE(edges))
			branches(edges[i]);
		else if (i % (variant->syscalls / 6) == 15)
			loop(variant->long_rounds);
		else if (!below(5))
			branches(edges[below(ARRAY_SIZE(edges))]);
		else
			branches(below(8));
		some_syscall();
	}
	branches(3);
	make_syscall(&exit_call, (struct argument[]){ {} }, 1);
	place(trap);

	for (int level = 0; level <= deepest; level++) {
		char name[24] = "_start";

		if (level)
			snprintf(name, sizeof(name), "level%d", level);
		directive(".text %d", level);
		directive("ud2");
		directive(".type %s, @function", name);
		directive(".size %s, . - %s", name, name);
	}
}

static FILE *open_or_die(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);

	if (!file)
		err(1, "%s", path);
	return file;
}

int main(int argc, char **argv)
{
	if (argc != 2 && argc != 3)
		errx(2, "usage: generate VARIANT [LABELS]");
	for (size_t i = 0; i < ARRAY_SIZE(variants); i++)
		if (!strcmp(argv[1], variants[i].name))
			variant = &variants[i];
	if (!variant)
		errx(2, "no variant is called %s", argv[1]);

	random_state = variant->seed;
	program_begin(argc == 2 ? stdout : open_or_die("/dev/null", "w"), variant->bits);
	generate();
	program_end();
	if (argc == 3)
		program_write_expectation(stdout, open_or_die(argv[2], "r"));
	if (fflush(stdout) || ferror(stdout))
		err(1, "standard output");
	return 0;
}
