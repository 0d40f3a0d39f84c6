// SPDX-License-Identifier: GPL-2.0
/* Catches the code's faults, and names their causes and instructions. */
#include <Zydis/Zydis.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "array-size.h"
#include "common/message.h"
#include "measure/fault.h"
#include "rawpmu-symbols.h"

struct place {
	const struct code *code;	/* NULL outside the user's code */
	size_t copy;			/* from 1, or 0 in the init code */
	size_t offset;
	bool is_decoded;
	ZydisDisassembledInstruction instruction;
};

static struct fault *caught;

/* The code may have changed the FS base, through which the stack protector reads. */
__attribute__((__no_stack_protector__))
static void note_fault(int number, siginfo_t *info, void *context)
{
	caught->code = info->si_code;
	caught->address = (uintptr_t)info->si_addr;
	caught->ip = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	caught->signal = number;
	/* Every signal is blocked here, so this kills the process, and needs no library. */
	__asm__ __volatile__("ud2" : : : "memory");
}

void fault_catch(struct fault *fault)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGALRM };
	struct sigaction action = { .sa_sigaction = note_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK };
	stack_t stack = { .ss_sp = allocated(malloc(SIGSTKSZ)), .ss_size = SIGSTKSZ };

	caught = fault;
	if (sigaltstack(&stack, NULL))
		die("cannot set up a stack for signals: %m");
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
}

static __printf(1, 2) char *phrase(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return allocated(text);
}

static bool is_within(uintptr_t address, const void *start, size_t size)
{
	return address - (uintptr_t)start < size;
}

static bool decode(struct place *place, size_t offset)
{
	const struct code *code = place->code;
	__typeof__(ZydisDisassembleATT) *disassemble =
		code->intel_syntax ? ZydisDisassembleIntel : ZydisDisassembleATT;

	return ZYAN_SUCCESS(disassemble(ZYDIS_MACHINE_MODE_LONG_64, offset, code->bytes + offset,
					code->size - offset, &place->instruction));
}

/* Moves the offset back to the start of its instruction. */
static void find_start(struct place *place)
{
	struct rawpmu_instruction instruction;
	const struct code *code = place->code;
	size_t start = 0;

	while (rawpmu_decode(code->bytes + start, code->size - start, true, &instruction)) {
		if (start + instruction.length > place->offset) {
			place->offset = start;
			return;
		}
		start += instruction.length;
	}
}

static struct place locate(const struct fault *fault, const struct harness *harness)
{
	const struct benchmark *benchmark = harness->benchmark;
	/* A trap is reported after its instruction. */
	bool is_trap = fault->signal == SIGTRAP;
	uintptr_t ip = fault->ip - is_trap;
	size_t size = benchmark->code.size;
	struct place place = {};

	for (unsigned int i = 0; i < NR_ROUTINES; i++) {
		const struct routine *routine = &harness->routines[i];

		if (is_within(ip, routine->init, benchmark->init.size)) {
			place.code = &benchmark->init;
			place.offset = ip - (uintptr_t)routine->init;
		} else if (size && is_within(ip, routine->copies, routine->nr_copies * size)) {
			place.code = &benchmark->code;
			place.copy = (ip - (uintptr_t)routine->copies) / size + 1;
			place.offset = (ip - (uintptr_t)routine->copies) % size;
		}
	}
	if (place.code && is_trap)
		find_start(&place);
	place.is_decoded = place.code && decode(&place, place.offset);
	return place;
}

char *fault_place(const struct fault *fault, const struct harness *harness)
{
	struct place place = locate(fault, harness);
	char copy[sizeof(" in copy 18446744073709551615")] = "";

	if (!place.code && is_within(fault->ip, harness->data, harness->size))
		return phrase("in rawpmu's own instructions around it");
	if (!place.code)
		return phrase("after a jump or return to %#lx (it must run off its end)", fault->ip);
	if (place.copy)
		snprintf(copy, sizeof(copy), " in copy %zu", place.copy);
	if (!place.is_decoded)
		return phrase("at byte %zu of %s%s", place.offset, place.code->name, copy);
	return phrase("at '%s', byte %zu of %s%s", place.instruction.text, place.offset,
		      place.code->name, copy);
}

static bool is_privileged(const ZydisDecodedInstruction *instruction)
{
	/* Zydis does not flag those that depend on the I/O privilege level. */
	return instruction->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED ||
	       instruction->meta.category == ZYDIS_CATEGORY_IO ||
	       instruction->meta.category == ZYDIS_CATEGORY_IOSTRINGOP ||
	       instruction->mnemonic == ZYDIS_MNEMONIC_CLI ||
	       instruction->mnemonic == ZYDIS_MNEMONIC_STI;
}

static char *bad_access(const struct fault *fault, const struct harness *harness)
{
	size_t page = getpagesize();

	for (unsigned int i = 0; i < NR_SCRATCH_AREAS; i++) {
		const struct scratch_area *area = &harness->scratch[i];

		if (is_within(fault->address, area->start - page, page) ||
		    is_within(fault->address, area->start + area->size, page))
			return phrase("SIGSEGV, an access beyond the scratch memory of %s",
				      area->register_name);
	}
	if (fault->address != fault->ip && is_within(fault->address, harness->data, harness->size))
		return phrase("SIGSEGV, a write to the code itself");
	return phrase("SIGSEGV, an access to address %#lx", fault->address);
}

static const char *plain_cause(const struct fault *fault)
{
	switch (fault->signal) {
	case SIGSEGV:
		return "a general protection fault, as from a misaligned vector or a non-canonical address";
	case SIGBUS:
		return "a misaligned access or a non-canonical stack address";
	case SIGILL:
		return "an instruction that is invalid or that this CPU lacks";
	case SIGFPE:
		return fault->code == FPE_INTDIV ? "a division by zero or a quotient that is too large" :
						   "a floating-point exception";
	default:
		return "a breakpoint or single step";
	}
}

char *fault_cause(const struct fault *fault, const struct harness *harness)
{
	const char *name = sigabbrev_np(fault->signal);
	struct place place = locate(fault, harness);

	if (fault->code <= SI_USER || fault->signal == SIGALRM)
		return phrase("SIG%s, which was sent to it", name);
	if (fault->signal == SIGSEGV && fault->code != SI_KERNEL)
		return bad_access(fault, harness);
	if (fault->signal == SIGSEGV && place.is_decoded && is_privileged(&place.instruction.info))
		return phrase("SIGSEGV, a privileged instruction");
	return phrase("SIG%s, %s", name, plain_cause(fault));
}
