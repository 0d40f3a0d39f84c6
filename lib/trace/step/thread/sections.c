// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * The code cache finds the way into an rseq critical section ahead of time: an instruction
 * takes the address of a struct rseq_cs that describes code nearby.
 */
#include <errno.h>
#include <linux/rseq.h>
#include <stdlib.h>

#include "sections.h"

/* How far a section may be from the instruction that takes its descriptor's address. */
#define NEARBY		1024ULL

bool step_note_section(struct step_thread *thread, uint64_t ip, uint64_t address)
{
	struct step_space *space = thread->space;
	struct step_section *grown;
	struct rseq_cs section;

	if (address % _Alignof(struct rseq_cs) ||
	    step_read_memory(thread->tid, address, &section, sizeof(section)) != sizeof(section) ||
	    section.version || section.start_ip - ip + NEARBY > 2 * NEARBY || !section.post_commit_offset ||
	    section.post_commit_offset > NEARBY || !section.abort_ip)
		return false;
	step_forget_sections(space, (struct step_range){ ip, ip + 1 });
	grown = reallocarray(space->sections, space->nr_sections + 1, sizeof(*grown));
	if (grown) {
		space->sections = grown;
		grown[space->nr_sections++] =
			(struct step_section){ ip, address, section.start_ip + section.post_commit_offset };
	} else {
		step_tracer.error = ENOMEM;
	}
	return true;
}

void step_forget_sections(struct step_space *space, struct step_range range)
{
	for (size_t i = space->nr_sections; i--;) {
		if (step_within(&range, space->sections[i].entry))
			space->sections[i] = space->sections[--space->nr_sections];
	}
}

static const struct step_section *find_section(const struct step_space *space, uint64_t entry,
					       uint64_t descriptor)
{
	for (size_t i = 0; i < space->nr_sections; i++) {
		if (space->sections[i].entry == entry || space->sections[i].descriptor == descriptor)
			return &space->sections[i];
	}
	return NULL;
}

bool step_knows_section(const struct step_space *space, uint64_t descriptor)
{
	return find_section(space, 0, descriptor);
}

uint64_t step_section_ahead(const struct step_thread *thread)
{
	const struct step_section *section = find_section(thread->space, thread->regs.rip, 0);

	return section ? section->end : 0;
}
