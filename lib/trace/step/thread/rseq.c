// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * rseq critical sections. The kernel aborts one at every stop within it, and a
 * section shows only once the thread has stored its address, which is too late.
 * So the tracer remembers the instruction that led in, and from then on lets
 * the thread run from there to the section's end.
 *
 * A thread that announces a section which the code cache has not found leaves the cache for good.
 */
#include <errno.h>
#include <linux/rseq.h>
#include <stdlib.h>

#include "history.h"
#include "rseq.h"
#include "sections.h"

void step_find_rseq(struct step_thread *thread)
{
	struct __ptrace_rseq_configuration rseq = {};

	step_ptrace(PTRACE_GET_RSEQ_CONFIGURATION, thread->tid, sizeof(rseq), (uintptr_t)&rseq);
	thread->rseq.area = rseq.rseq_abi_pointer;
}

static void remember(struct step_rseq *rseq, struct step_range section)
{
	struct step_range *grown = reallocarray(rseq->known, rseq->nr_known + 1, sizeof(section));

	if (grown) {
		rseq->known = grown;
		rseq->known[rseq->nr_known++] = section;
	} else {
		step_tracer.error = ENOMEM;
	}
}

void step_inherit_rseq(struct step_rseq *child, const struct step_rseq *parent)
{
	child->in_use = parent->in_use;
	for (size_t i = 0; i < parent->nr_known; i++)
		remember(child, parent->known[i]);
}

void step_forget_rseq(struct step_rseq *rseq)
{
	free(rseq->known);
	*rseq = (struct step_rseq){};
}

/* The address of the struct rseq_cs that the thread has announced, or 0. */
static uint64_t announced(const struct step_thread *thread)
{
	uint64_t address = 0;

	if (thread->rseq.area)
		step_read_memory(thread->tid, thread->rseq.area + offsetof(struct rseq, rseq_cs),
				 &address, sizeof(address));
	return address;
}

static bool is_within(const struct step_thread *thread, uint64_t address, struct rseq_cs *section)
{
	return address &&
	       step_read_memory(thread->tid, address, section, sizeof(*section)) == sizeof(*section) &&
	       thread->regs.rip - section->start_ip < section->post_commit_offset;
}

uint64_t step_rseq_resume_address(const struct step_thread *thread)
{
	struct rseq_cs section;

	return is_within(thread, announced(thread), &section) ? section.abort_ip : thread->regs.rip;
}

/* At each stop from which stepping goes on. 0 unless the thread is in a section or enters one. */
uint64_t step_rseq_section_end(struct step_thread *thread, bool may_use_cache)
{
	struct step_rseq *rseq = &thread->rseq;
	uint64_t address = announced(thread), entry = rseq->last_step;
	struct rseq_cs section;

	/* An abort could have gone unseen within a path, or not have come in the cache. */
	if (address && !rseq->in_use &&
	    (!may_use_cache || (thread->left_at && !step_knows_section(thread->space, address)))) {
		step_lose_history(thread);
		rseq->in_use = true;
	}

	rseq->last_step = 0;
	if (is_within(thread, address, &section)) {
		uint64_t end = section.start_ip + section.post_commit_offset;

		if (entry)
			remember(rseq, (struct step_range){ entry, end });
		return end;
	}
	for (size_t i = 0; i < rseq->nr_known; i++)
		if (rseq->known[i].start == thread->regs.rip)
			return rseq->known[i].end;

	if (rseq->in_use)
		rseq->last_step = thread->regs.rip;
	return 0;
}
