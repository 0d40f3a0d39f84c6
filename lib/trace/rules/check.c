// SPDX-License-Identifier: LGPL-2.1-or-later
/* Checks a call: by files where they tell enough, and otherwise by its process's memory. */
#include <errno.h>
#include <sys/syscall.h>

#include "core/failure.h"
#include "memory.h"
#include "rawpmu-syscalls.h"
#include "rules.h"
#include "trace/gate/gate.h"
#include "trace/source/source.h"

/* The shortest way into the kernel, whose end a call's ip is. */
#define SYSCALL_LENGTH	2

enum origin {
	ORIGIN_NONE,		/* it has gone since it ran, or is the kernel's */
	ORIGIN_FILE,
	ORIGIN_UNBACKED,
};

struct inspection {
	struct rawpmu_rules *rules;
	const struct rawpmu_record *call;
	const struct rawpmu_places *places;
	const struct space *space;
	bool may_be_patched;
	struct memory *memory;
	/* A newer branch returned out of unbacked code, which may have been rewritten since. */
	bool left_unbacked;
};

static struct rawpmu_finding worse(struct rawpmu_finding first, struct rawpmu_finding second)
{
	return second.rule > first.rule ? second : first;
}

static struct rawpmu_finding unreadable(int error)
{
	return (struct rawpmu_finding){ .rule = RAWPMU_RULE_UNREADABLE, .error = error };
}

static struct rawpmu_finding earlier_finding(const struct rawpmu_rules *rules, uint32_t tid)
{
	const struct suspect *suspect = table_get(&rules->suspects, tid);

	return suspect ? suspect->finding : (struct rawpmu_finding){};
}

/* For a finding by files, where there is no memory to compare them with. */
static struct rawpmu_finding unless_rewritable(struct rawpmu_finding finding)
{
	return needs_memory(&finding) ? (struct rawpmu_finding){} : finding;
}

static struct rawpmu_finding check_by_files(struct rawpmu_rules *rules, const struct rawpmu_record *call,
					    const struct rawpmu_places *places)
{
	struct rawpmu_finding worst = {};

	for (size_t i = 0; i < call->nr_branches; i++)
		worst = worse(worst, unless_rewritable(finding_by_files(rules, call, places, i)));
	return worse(worst, unless_rewritable(earlier_finding(rules, call->tid)));
}

static const struct rawpmu_finding *conclude(struct rawpmu_rules *rules, struct rawpmu_finding finding)
{
	if (rules->is_out_of_memory) {
		rawpmu_fail(ENOMEM, "out of memory for the rules");
		return NULL;
	}
	rules->result = finding;
	return &rules->result;
}

const struct rawpmu_finding *rawpmu_rules_check(struct rawpmu_rules *rules,
						const struct rawpmu_record *call,
						const struct rawpmu_places *places)
{
	struct rawpmu_finding finding;

	rules->is_out_of_memory = false;
	finding = check_by_files(rules, call, places);
	if (!finding.rule && is_unbacked(object_of(places->ip)))
		finding.rule = RAWPMU_RULE_UNBACKED;
	if (call->flags & RAWPMU_FLAG_GAP)
		finding = (struct rawpmu_finding){ .rule = RAWPMU_RULE_GAP };
	return conclude(rules, finding);
}

/* @object is what was at the address when it ran. */
static enum origin origin_of(struct inspection *inspection, const struct rawpmu_object *object,
			     uint64_t address)
{
	const struct mapping *mapping = space_find(inspection->space, address);

	if (!mapping || &mapping->object->public != object)
		return ORIGIN_NONE;
	if (object->type == RAWPMU_OBJECT_ANON)
		return ORIGIN_UNBACKED;
	if (!mapping->object->image && object->path[0] == '[')
		return ORIGIN_NONE;
	return inspection->may_be_patched && memory_is_patched(inspection->memory, mapping, address) ?
	       ORIGIN_UNBACKED : ORIGIN_FILE;
}

/* A file is the better source, since it has no breakpoints. */
static bool read_code(struct inspection *inspection, enum origin origin,
		      const struct rawpmu_place *place, uint64_t address, struct code *code)
{
	if (origin == ORIGIN_FILE && image_of(place) && code_read(image_of(place), place->offset, code))
		return true;
	/* 64-bit code can make i386 calls too. */
	code->is_64bit = inspection->call->syscall.abi != RAWPMU_ABI_I386 || address > UINT32_MAX;
	return memory_read_code(inspection->memory, address, code);
}

/* The server of a file on FUSE may be waiting at the gate itself. */
static bool would_wait(struct inspection *inspection, const struct rawpmu_place *place, uint64_t address)
{
	return inspection->rules->source->symbols->objects.has_avoided_fuse && !image_of(place) &&
	       !memory_has_code(inspection->memory, address);
}

/*
 * Without a file's tables, only a return can be judged. One out of generated code is not,
 * because virtual machines make up their own return addresses.
 */
static void check_in_memory(struct inspection *inspection, struct rawpmu_finding *finding,
			    enum origin from, enum origin to)
{
	bool is_judged = from == ORIGIN_FILE &&
			 (to == ORIGIN_FILE || (to == ORIGIN_UNBACKED && !inspection->left_unbacked));
	struct code source, target;

	if (from == ORIGIN_NONE || (from == ORIGIN_UNBACKED && inspection->left_unbacked) ||
	    would_wait(inspection, finding->places.from, finding->branch.from))
		return;
	if (!read_code(inspection, from, finding->places.from, finding->branch.from, &source))
		goto unreadable;
	finding->kind = code_branch_kind(&source);
	if (!is_judged || finding->kind != RAWPMU_BRANCH_RETURN ||
	    would_wait(inspection, finding->places.to, finding->branch.to))
		return;
	if (!read_code(inspection, to, finding->places.to, finding->branch.to, &target))
		goto unreadable;
	if (!code_return_is_proper(&source, &target) && !is_allowed(inspection->rules, finding->places.to))
		finding->rule = RAWPMU_RULE_RETURN;
	return;

unreadable:
	/* Another thread can free generated code at any time. */
	if (from == ORIGIN_UNBACKED)
		return;
	finding->rule = RAWPMU_RULE_UNREADABLE;
	finding->error = EIO;
}

/* Newest first. */
static struct rawpmu_finding check_branch(struct inspection *inspection, size_t index)
{
	struct rawpmu_finding finding = finding_of_branch(RAWPMU_RULE_NONE, inspection->call,
							  inspection->places, index);
	enum rawpmu_rule by_files = check_branch_by_files(inspection->rules, &finding.places);
	enum origin from = origin_of(inspection, finding.places.from->object, finding.branch.from);
	enum origin to = origin_of(inspection, finding.places.to->object, finding.branch.to);

	if (from == ORIGIN_UNBACKED || to == ORIGIN_UNBACKED)
		by_files = RAWPMU_RULE_UNBACKED;
	if (by_files != RAWPMU_RULE_UNREADABLE)
		finding.rule = by_files;
	if (by_files == RAWPMU_RULE_UNREADABLE || by_files == RAWPMU_RULE_UNBACKED)
		check_in_memory(inspection, &finding, from, to);
	else if (from == ORIGIN_NONE || to == ORIGIN_NONE)
		finding = unless_rewritable(finding);

	/* The return itself may have been rewritten or unmapped, and then has no kind. */
	if (from != ORIGIN_FILE && !(finding.kind & (RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_IND_JUMP)))
		inspection->left_unbacked = true;
	return finding;
}

/* Files say nothing of code that has been patched, as by a live update. */
static struct rawpmu_finding confirm(struct inspection *inspection, struct rawpmu_finding finding)
{
	enum origin from, to;

	if (finding.rule <= RAWPMU_RULE_UNBACKED)
		return finding;
	inspection->may_be_patched = true;
	from = origin_of(inspection, finding.places.from->object, finding.branch.from);
	to = origin_of(inspection, finding.places.to->object, finding.branch.to);
	if (from == ORIGIN_UNBACKED || to == ORIGIN_UNBACKED)
		finding.rule = RAWPMU_RULE_UNBACKED;
	return from == ORIGIN_NONE || to == ORIGIN_NONE ? unless_rewritable(finding) : finding;
}

/* @site is the mapping in which the call was made, or NULL for the vsyscall page. */
static struct rawpmu_finding inspect(struct inspection *inspection, const struct mapping *site)
{
	const struct rawpmu_record *call = inspection->call;
	struct rawpmu_finding worst = {};

	for (size_t i = 0; i < call->nr_branches && worst.rule != RAWPMU_RULE_RETURN; i++)
		worst = worse(worst, check_branch(inspection, i));
	if (!worst.rule && site &&
	    (is_unbacked(site->object) ||
	     origin_of(inspection, &site->object->public, call->ip - SYSCALL_LENGTH) == ORIGIN_UNBACKED))
		worst.rule = RAWPMU_RULE_UNBACKED;
	return worse(worst, confirm(inspection, earlier_finding(inspection->rules, call->tid)));
}

/* Nearly every call passes here, and needs no more. */
static bool is_plainly_proper(struct inspection *inspection, const struct mapping *site)
{
	struct rawpmu_rules *rules = inspection->rules;
	const struct history *history = rules->source->symbols->history;

	return !inspection->may_be_patched && !table_get(&rules->suspects, inspection->call->tid) &&
	       (!site || !is_unbacked(site->object)) &&
	       history_is_proper(rules, inspection->call, inspection->places, history ? history->id : 0);
}

static bool creates_task(int nr)
{
	return nr == SYS_fork || nr == SYS_vfork || nr == SYS_clone || nr == SYS_clone3;
}

/* Files still tell what they can. Only a process that hides must be able to fork and start threads. */
static struct rawpmu_finding check_hidden(struct inspection *inspection, int error, int nr)
{
	struct rawpmu_finding finding = check_by_files(inspection->rules, inspection->call,
						       inspection->places);

	return creates_task(nr) && (error == EACCES || error == EPERM) ? finding :
									 worse(finding, unreadable(error));
}

static struct rawpmu_finding check_waiting(struct rawpmu_rules *rules, const struct rawpmu_gate *gate)
{
	static const struct space nothing;
	const struct rawpmu_record *call = &gate->call.record;
	const struct process *process = table_get(&rules->source->symbols->processes, call->pid);
	struct inspection inspection = {
		rules, call, gate->places, process ? &process->space : &nothing,
		.may_be_patched = gate->inspection.flags & RAWPMU_INSPECTION_WRITTEN,
	};
	const struct mapping *site = space_find(inspection.space, call->ip - SYSCALL_LENGTH);
	int nr = rawpmu_syscall_native(&call->syscall);
	struct rawpmu_finding finding = {};
	struct memory memory;

	inspection.memory = &memory;
	if (is_plainly_proper(&inspection, site)) {
		if (gate->inspection.flags & RAWPMU_INSPECTION_NOT_DUMPABLE && !creates_task(nr) &&
		    !memory_is_permitted((pid_t)call->tid))
			return unreadable(errno);
	} else {
		finding = memory_open(&memory, (pid_t)call->tid) ?
			  inspect(&inspection, site) : check_hidden(&inspection, errno, nr);
		memory_close(&memory);
	}

	/* Where even the call's own code is unknown, skipped branches prove nothing. */
	if (!site && gate->places->ip->object->type != RAWPMU_OBJECT_KERNEL)
		return worse(finding, unreadable(EFAULT));
	/* A function such as execvp() takes more branches than a short history holds. */
	if (finding.rule <= RAWPMU_RULE_UNBACKED && (nr == SYS_execve || nr == SYS_execveat))
		return worse(finding, check_stack(rules, call, &gate->inspection));
	return finding;
}

const struct rawpmu_finding *rawpmu_rules_check_waiting(struct rawpmu_rules *rules,
							struct rawpmu_gate *gate)
{
	if (gate->source != rules->source || !gate->places) {
		rawpmu_fail(EINVAL, "the rules are not those of this gate's source");
		return NULL;
	}
	rules->is_out_of_memory = false;
	if (gate->call.record.flags & RAWPMU_FLAG_GAP)
		return conclude(rules, (struct rawpmu_finding){ .rule = RAWPMU_RULE_GAP });
	return conclude(rules, check_waiting(rules, gate));
}
