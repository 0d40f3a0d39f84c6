// SPDX-License-Identifier: GPL-2.0
/* The rules that the history of a sensitive call must obey. */
#include <errno.h>

#include "guard/guard.h"

/* The shortest way into the kernel, whose end a call's ip is. */
#define SYSCALL_LENGTH	2
/* Another thread can unmap code between our listing it and our reading it. */
#define ATTEMPTS	4

struct inspection {
	const struct rawpmu_record *call;
	struct guard_memory memory;
	/* A newer branch returned out of unbacked code, which may have been rewritten since. */
	bool left_unbacked;
};

static bool read_code(const struct inspection *inspection, uint64_t address, struct code *code)
{
	/* 64-bit code can make i386 calls too. */
	code->is_64bit = inspection->call->syscall.abi != RAWPMU_ABI_I386 || address > UINT32_MAX;
	return memory_read_code(&inspection->memory, address, code);
}

static struct finding unreadable(const struct rawpmu_branch *branch, int error)
{
	return (struct finding){ .rule = RULE_UNREADABLE, .branch = branch, .error = error };
}

/* Code that has gone since it ran, by dlclose() say, or that may have changed cannot be judged. */
static bool is_as_it_ran(const struct inspection *inspection, enum code_origin origin)
{
	return origin == CODE_FILE || (origin == CODE_UNBACKED && !inspection->left_unbacked);
}

/* A uprobe or a debugger hides the first byte of a call. */
static bool follows_breakpoint(const struct inspection *inspection, uint64_t address,
			       const struct code *code)
{
	size_t back = code_breakpoint_on_call(code);

	return back && memory_is_patched(&inspection->memory, address - back);
}

/* Newest first. */
static struct finding check_branch(struct inspection *inspection,
				   const struct rawpmu_branch *branch)
{
	enum code_origin from = memory_origin(&inspection->memory, branch->from);
	enum code_origin to = memory_origin(&inspection->memory, branch->to);
	struct finding finding = { .branch = branch };
	struct code source, target;

	if (from == CODE_UNBACKED || to == CODE_UNBACKED)
		finding.rule = RULE_UNBACKED;
	if (is_as_it_ran(inspection, from)) {
		if (!read_code(inspection, branch->from, &source))
			return unreadable(branch, EIO);
		finding.kind = code_branch_kind(&source);
	}
	if (finding.kind == RAWPMU_BRANCH_RETURN && is_as_it_ran(inspection, to)) {
		if (!read_code(inspection, branch->to, &target))
			return unreadable(branch, EIO);
		if (!code_return_is_proper(&source, &target) &&
		    !follows_breakpoint(inspection, branch->to, &target))
			finding.rule = RULE_RETURN;
	}

	/* The return itself may have been rewritten or unmapped, and then has no kind. */
	if ((from == CODE_UNBACKED || from == CODE_NONE) &&
	    !(finding.kind & (RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_IND_JUMP)))
		inspection->left_unbacked = true;
	return finding;
}

static struct finding check_history(struct inspection *inspection)
{
	const struct rawpmu_record *call = inspection->call;
	/* The vsyscall page is the exception: its calls are made at their ip. */
	enum code_origin site = memory_origin(&inspection->memory, call->ip - SYSCALL_LENGTH) ?:
				memory_origin(&inspection->memory, call->ip);
	struct finding worst = {};

	for (unsigned int i = 0; i < call->nr_branches && worst.rule != RULE_RETURN; i++) {
		struct finding finding = check_branch(inspection, &rawpmu_branches(call)[i]);

		if (finding.rule > worst.rule)
			worst = finding;
	}
	/* Where even the call's own code is missing, skipped branches prove nothing. */
	if (site == CODE_NONE && worst.rule < RULE_UNREADABLE)
		return unreadable(NULL, EFAULT);
	if (site == CODE_UNBACKED && !worst.rule)
		worst.rule = RULE_UNBACKED;
	return worst;
}

static struct finding inspect(const struct rawpmu_record *call)
{
	struct inspection inspection = { .call = call };
	struct finding finding;

	if (memory_open(&inspection.memory, (pid_t)call->tid))
		finding = check_history(&inspection);
	else
		finding = unreadable(NULL, errno);
	memory_close(&inspection.memory);
	return finding;
}

struct finding check_call(const struct rawpmu_record *call)
{
	struct finding finding;
	int attempts = ATTEMPTS;

	if (call->flags & RAWPMU_FLAG_GAP)
		return (struct finding){ .rule = RULE_GAP };
	do {
		finding = inspect(call);
	} while (finding.rule == RULE_UNREADABLE && --attempts);
	return finding;
}
