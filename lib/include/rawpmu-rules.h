/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Rules
 *
 * These are the rules of rawpmu guard, for your own monitor. They tell whether a
 * thread came to a syscall in a way that its program's code does not allow.
 * Link with -lrawpmu-trace -lrawpmu.
 *
 * Give every record of a live source to rawpmu_rules_follow(), and check the calls
 * that matter. Record only returns, indirect calls and indirect jumps, so that
 * other branches do not push those out. A call that fails sets errno, and
 * rawpmu_error() says why.
 */
#ifndef RAWPMU_RULES_H
#define RAWPMU_RULES_H

#include <rawpmu-gate.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct rawpmu_rules;

/**
 * enum rawpmu_rule - what a call has broken. Of several, the last is given.
 * @RAWPMU_RULE_NONE: nothing
 * @RAWPMU_RULE_UNBACKED: it came through code that no file backs
 * @RAWPMU_RULE_UNREADABLE: its code cannot be read, so there is no telling
 * @RAWPMU_RULE_JUMP: an indirect jump went into the middle of another function
 * @RAWPMU_RULE_CALL: an indirect call went to no function's entry
 * @RAWPMU_RULE_RETURN: a return went to an address that follows no call
 * @RAWPMU_RULE_GAP: its history has %RAWPMU_FLAG_GAP, so there is no telling
 */
enum rawpmu_rule {
	RAWPMU_RULE_NONE,
	RAWPMU_RULE_UNBACKED,
	RAWPMU_RULE_UNREADABLE,
	RAWPMU_RULE_JUMP,
	RAWPMU_RULE_CALL,
	RAWPMU_RULE_RETURN,
	RAWPMU_RULE_GAP,
};

/**
 * struct rawpmu_finding - the outcome of a check
 * @rule: the one that was broken
 * @error: for %RAWPMU_RULE_UNREADABLE, an errno
 * @has_branch: a branch broke it, rather than the call itself
 * @is_on_stack: that branch is a return that is yet to come. Its source is where the function is now.
 * @kind: the branch's RAWPMU_BRANCH_* bit, or 0 if that is not known
 * @branch: its addresses
 * @places: its places
 * @earlier: NULL; or an earlier record, without payloads, whose history has the branch
 * @earlier_places: those of that record
 *
 * The library allocates it, and may add fields at the end.
 */
struct rawpmu_finding {
	enum rawpmu_rule rule;
	int error;
	bool has_branch;
	bool is_on_stack;
	uint32_t kind;
	struct rawpmu_branch branch;
	struct rawpmu_branch_places places;
	const struct rawpmu_record *earlier;
	const struct rawpmu_places *earlier_places;
};

/* Look for unbacked code in earlier histories too, and not only in the call's own. */
#define RAWPMU_RULES_NO_JIT	(1U << 0)

/**
 * rawpmu_rules_open() - start to check a source's calls
 * @source: a live one that gives places, before its first read. Close it after the rules.
 * @flags: 0 or %RAWPMU_RULES_NO_JIT
 *
 * Return: a handle, which rawpmu_rules_close() frees; or NULL, with errno EINVAL
 * for another source or unknown @flags, or ENOMEM.
 */
struct rawpmu_rules *rawpmu_rules_open(struct rawpmu_source *source, unsigned int flags);

/**
 * rawpmu_rules_close() - free a handle
 * @rules: from rawpmu_rules_open(), or NULL
 */
void rawpmu_rules_close(struct rawpmu_rules *rules);

/**
 * rawpmu_rules_allow() - make exceptions for known targets
 * @rules: before the first record
 * @allows: called as ``allows(target, arg)`` for a branch that breaks the rule on
 *	returns, calls or jumps. True lets it pass. The answer must never change.
 * @arg: for @allows
 */
void rawpmu_rules_allow(struct rawpmu_rules *rules,
			bool (*allows)(const struct rawpmu_place *target, void *arg), void *arg);

/**
 * rawpmu_rules_follow() - take in the record that the source has just given
 * @rules: from rawpmu_rules_open()
 * @record: every record, in order
 * @places: its places
 * @was_checked: it is the ENTER record of a call that has been checked, so that
 *	what the thread did until then is settled
 *
 * Return: 0, or -1 with errno ENOMEM.
 */
int rawpmu_rules_follow(struct rawpmu_rules *rules, const struct rawpmu_record *record,
			const struct rawpmu_places *places, bool was_checked);

/**
 * rawpmu_rules_check() - check a call that has already run
 * @rules: from rawpmu_rules_open()
 * @call: the ENTER record that the source has just given, before it is followed
 * @places: its places
 *
 * This looks at the call's history, and at those of the thread's records since its
 * last checked call. It reads only files, since the process has moved on.
 *
 * Return: the finding, valid until the handle's next use; or NULL, with errno ENOMEM.
 */
const struct rawpmu_finding *rawpmu_rules_check(struct rawpmu_rules *rules,
						const struct rawpmu_record *call,
						const struct rawpmu_places *places);

/**
 * rawpmu_rules_check_waiting() - check the call that is being judged at a gate
 * @rules: for the source of @gate
 * @gate: within its judge
 *
 * This does all that rawpmu_rules_check() does, and also reads the process's
 * memory through /proc where files do not tell enough. Call
 * rawpmu_gate_still_waits() before you blame a process for the result.
 *
 * Return: as rawpmu_rules_check(), or with errno EINVAL for another gate.
 */
const struct rawpmu_finding *rawpmu_rules_check_waiting(struct rawpmu_rules *rules,
							struct rawpmu_gate *gate);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_RULES_H */
