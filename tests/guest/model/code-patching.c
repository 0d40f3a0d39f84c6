// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU rewrites code that another is running, as Linux does for a static
 * key. Without code-writes.patch, QEMU goes on running the old code.
 */
#include <cpuid.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <time.h>

#include "guest.h"

#define SECONDS	4

/* Two functions, so that the page never stops holding translated code. */
static struct {
	uint8_t nop_nop_nop_mov[4];
	atomic_uint immediate;
	uint8_t ret, other_ret;
} *code;

static struct {
	atomic_uint written, checked;
} *rounds;

static _Noreturn void rewrite(void)
{
	pin_to_cpu(1);
	for (unsigned int round = 1;; round++) {
		/* The first write starts a translation, and the second lands inside it. */
		code->immediate = 0;
		for (unsigned int i = 0; i < round * 37 % 4096; i++)
			asm volatile("");
		/* A locked exchange and a plain store take different paths in QEMU. */
		if (round % 2)
			atomic_exchange(&code->immediate, round);
		else
			atomic_store_explicit(&code->immediate, round, memory_order_release);
		rounds->written = round;
		while (rounds->checked != round)
			;
	}
}

static void rewritten_code_is_what_runs(void)
{
	time_t end = time(NULL) + SECONDS;

	rounds = shared_memory(sizeof(*rounds));
	code = shared_memory(sizeof(*code));
	memcpy(code, "\x90\x90\x90\xb8\0\0\0\0\xc3\xc3", 10);
	must(mprotect(code, sizeof(*code), PROT_READ | PROT_WRITE | PROT_EXEC));
	start_child(rewrite);
	pin_to_cpu(0);

	for (unsigned int i = 0; i % 4096 || time(NULL) < end || rounds->checked < 100; i++) {
		unsigned int round = rounds->written, result, unused;

		__cpuid(0, unused, unused, unused, unused);
		((void (*)(void))&code->other_ret)();
		result = ((unsigned int (*)(void))code)();
		if (round == rounds->checked)
			continue;
		require(result == round, "round %u ran stale code", round);
		rounds->checked = round;
	}
	print_message("%u rounds\n", rounds->checked);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = { isolated_test(rewritten_code_is_what_runs) };

	return run_cases(cases, argc, argv);
}
