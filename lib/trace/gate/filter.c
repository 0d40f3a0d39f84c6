// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The seccomp program that makes chosen calls wait. libseccomp's own rules
 * would not do: they miss an ipc call that carries a version, and the calls
 * that it has no name for.
 */
#include <errno.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <stdlib.h>

#include "core/failure.h"
#include "gate.h"
#include "trace/syscalls/native.h"

#define AT_NR		offsetof(struct seccomp_data, nr)
#define AT_ARCH		offsetof(struct seccomp_data, arch)
#define AT_ARGUMENT(n)	(offsetof(struct seccomp_data, args) + (n) * sizeof(uint64_t))

#define LOAD		(BPF_LD | BPF_W | BPF_ABS)
#define AND		(BPF_ALU | BPF_AND | BPF_K)
#define JUMP		(BPF_JMP | BPF_JA)
#define IF_EQUAL	(BPF_JMP | BPF_JEQ | BPF_K)
#define IF_NONZERO	(BPF_JMP | BPF_JGT | BPF_K)
#define RETURN		(BPF_RET | BPF_K)

struct builder {
	const struct rawpmu_gate *gate;
	struct sock_filter *code;
	size_t length;		/* goes on counting past the limit */
};

/* The low half of an argument, masked, equals the value; or for IF_NONZERO, is not 0. */
struct condition {
	unsigned int argument;
	uint32_t mask;
	uint16_t test;
	uint32_t value;
};

static void emit(struct builder *out, uint16_t code, uint32_t operand, uint8_t skip_if_false)
{
	if (out->length < BPF_MAXINSNS)
		out->code[out->length] = (struct sock_filter){ code, 0, skip_if_false, operand };
	out->length++;
}

/* Starts and ends with the syscall's number loaded. */
static void emit_rule(struct builder *out, uint32_t nr, struct condition when, uint32_t action)
{
	if (!when.mask) {
		emit(out, IF_EQUAL, nr, 1);
		emit(out, RETURN, action, 0);
		return;
	}
	emit(out, IF_EQUAL, nr, 5);
	emit(out, LOAD, AT_ARGUMENT(when.argument), 0);
	emit(out, AND, when.mask, 0);
	emit(out, when.test, when.value, 1);
	emit(out, RETURN, action, 0);
	emit(out, LOAD, AT_NR, 0);
}

static struct condition has_bits(unsigned int argument, uint32_t bits)
{
	return (struct condition){ argument, bits, IF_NONZERO, 0 };
}

static int emit_call(struct builder *out, enum rawpmu_abi abi, int index, uint32_t subcall)
{
	int number = syscall_number(abi, index), native;
	const struct rawpmu_syscall call = { number, abi, .args = { subcall } };

	if (syscall_to_native(&call, &native))
		return -1;

	/*
	 * The newest filter's listener wins. The kernel refuses a second one
	 * only while ours is open, so go on refusing once the monitor is dead.
	 */
	if (native == SYS_seccomp)
		emit_rule(out, number, has_bits(1, SECCOMP_FILTER_FLAG_NEW_LISTENER),
			  SECCOMP_RET_ERRNO | EBUSY);

	for (size_t i = 0; i < out->gate->nr_choices; i++) {
		const struct gate_choice *choice = &out->gate->choices[i];
		struct condition when = {};

		if (choice->nr != native)
			continue;
		if (subcall)
			when = (struct condition){ 0, SUBCALL_MASK, IF_EQUAL, subcall };
		else if (abi != RAWPMU_ABI_I386 && choice->without)
			when = (struct condition){ choice->argument, choice->bits, IF_EQUAL, 0 };
		else if (abi != RAWPMU_ABI_I386)
			when = has_bits(choice->argument, choice->bits);
		emit_rule(out, number, when, SECCOMP_RET_USER_NOTIF);
	}
	return 0;
}

static int emit_abi(struct builder *out, enum rawpmu_abi abi)
{
	for (int nr = 0; nr < RAWPMU_MAX_SYSCALLS; nr++) {
		uint32_t last = syscall_has_subcalls(abi, nr) ? LAST_SUBCALL : 0;

		for (uint32_t subcall = last ? 1 : 0; subcall <= last; subcall++) {
			if (emit_call(out, abi, nr, subcall))
				return -1;
		}
	}
	return 0;
}

static int emit_program(struct builder *out)
{
	size_t to_i386;

	/* The kernel has two architectures: x32 counts as x86-64. */
	emit(out, LOAD, AT_ARCH, 0);
	emit(out, IF_EQUAL, AUDIT_ARCH_I386, 1);
	to_i386 = out->length;
	emit(out, JUMP, 0, 0);

	emit(out, LOAD, AT_NR, 0);
	if (emit_abi(out, RAWPMU_ABI_X86_64) || emit_abi(out, RAWPMU_ABI_X32))
		return -1;
	emit(out, RETURN, SECCOMP_RET_ALLOW, 0);

	out->code[to_i386].k = out->length - to_i386 - 1;
	emit(out, LOAD, AT_NR, 0);
	if (emit_abi(out, RAWPMU_ABI_I386))
		return -1;
	emit(out, RETURN, SECCOMP_RET_ALLOW, 0);

	if (out->length > BPF_MAXINSNS)
		return rawpmu_fail(E2BIG, "too many choices: their filter has %zu instructions, and the kernel takes %d",
				   out->length, BPF_MAXINSNS);
	return 0;
}

int gate_build_filter(const struct rawpmu_gate *gate, struct sock_fprog *program)
{
	struct builder out = { .gate = gate, .code = calloc(BPF_MAXINSNS, sizeof(*out.code)) };

	if (!out.code)
		return rawpmu_fail(ENOMEM, "%m");
	if (emit_program(&out)) {
		free(out.code);
		return -1;
	}
	*program = (struct sock_fprog){ .len = out.length, .filter = out.code };
	return 0;
}
