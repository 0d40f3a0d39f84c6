// SPDX-License-Identifier: LGPL-2.1-or-later
/* The MAP records of a process's executable mappings. */
#include <errno.h>
#include <linux/kcmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "maps.h"
#include "proc-maps.h"
#include "send.h"
#include "trace/step/memory/space.h"
#include "trace/syscalls/abi.h"

/* The mappings that the reader knows a process to have. */
struct known_maps {
	struct known_maps *next;
	pid_t pid;
	struct rawpmu_map *maps;
	size_t count;
	uint64_t last_record;	/* its number among all MAP records */
};

static struct known_maps *all_known;
static uint64_t nr_records;

static struct known_maps **link_to(pid_t pid)
{
	struct known_maps **link = &all_known;

	while (*link && (*link)->pid != pid)
		link = &(*link)->next;
	return link;
}

/* NULL if there are no MAP records to make. */
static struct known_maps *known_of(pid_t pid)
{
	struct known_maps **link = link_to(pid);

	if (*link || !(step_tracer.config->flags & RAWPMU_TRACE_MAPS))
		return *link;
	*link = calloc(1, sizeof(**link));
	if (*link)
		(*link)->pid = pid;
	else
		step_tracer.error = ENOMEM;
	return *link;
}

static void append(struct known_maps *known, const struct rawpmu_map *map)
{
	struct rawpmu_map *grown = reallocarray(known->maps, known->count + 1, sizeof(*map));

	if (grown) {
		known->maps = grown;
		known->maps[known->count++] = *map;
	} else {
		step_tracer.error = ENOMEM;
	}
}

/* Both lists are in order of address, so one pass finds the differences. */
struct comparison {
	struct step_thread *thread;
	struct known_maps now;
	struct known_maps *before;
	size_t passed;
	uint16_t flags;		/* of the records */
};

static void report(struct step_thread *thread, struct comparison *comparison,
		   const struct rawpmu_map *map, const char *name)
{
	step_send_map(thread, map, name, comparison->flags);
	comparison->before->last_record = ++nr_records;
}

/*
 * A file that has since been deleted is still the same, and could not be opened
 * again. Only some readings show whether it is modified.
 */
static bool is_same(struct rawpmu_map a, struct rawpmu_map b)
{
	a.flags |= RAWPMU_MAP_UNLINKED | RAWPMU_MAP_MODIFIED;
	b.flags |= RAWPMU_MAP_UNLINKED | RAWPMU_MAP_MODIFIED;
	return !memcmp(&a, &b, sizeof(a));
}

static void report_gone_below(struct step_thread *thread, struct comparison *comparison,
			      uint64_t address, const struct rawpmu_map *survivor)
{
	for (; comparison->passed < comparison->before->count; comparison->passed++) {
		const struct rawpmu_map *old = &comparison->before->maps[comparison->passed];

		if (old->start >= address || (survivor && is_same(*old, *survivor)))
			break;
		report(thread, comparison, &(struct rawpmu_map){
			.start = old->start,
			.end = old->end,
			.flags = RAWPMU_MAP_GONE,
		}, "");
	}
}

static bool report_if_new(const struct rawpmu_map *map, const char *name, void *arg)
{
	struct comparison *comparison = arg;
	struct step_thread *thread = comparison->thread;
	const struct known_maps *before = comparison->before;

	if (step_is_cache(thread->space, map->start))
		return true;
	report_gone_below(thread, comparison, map->end, map);
	if (comparison->passed < before->count &&
	    before->maps[comparison->passed].start == map->start)
		comparison->passed++;
	else
		report(thread, comparison, map, name);
	append(&comparison->now, map);
	return true;
}

/* True also where the kernel does not say. */
static bool share_memory(const struct step_thread *a, const struct step_thread *b)
{
	return a->pid == b->pid || syscall(SYS_kcmp, a->tid, b->tid, KCMP_VM, 0, 0) <= 0;
}

/* What the thread's syscall is unmapping or mapping over. Empty if it does neither. */
static struct step_range replaced_by(const struct step_thread *thread)
{
	const struct rawpmu_syscall *call = &thread->call;
	bool is_old_mmap = call->abi == RAWPMU_ABI_I386 && call->nr == I386_OLD_MMAP;

	if (thread->in_syscall &&
	    (thread->native_nr == SYS_munmap ||
	     (thread->native_nr == SYS_mmap && !is_old_mmap && call->args[3] & MAP_FIXED)))
		return (struct step_range){ call->args[0], call->args[0] + call->args[1] };
	return (struct step_range){};
}

static void report_missed(struct step_thread *thread, struct comparison *comparison,
			  struct step_range range)
{
	const struct known_maps *known = comparison->before;

	report(thread, comparison, &(struct rawpmu_map){
		range.start, roundup(range.end, getpagesize()),
		.flags = RAWPMU_MAP_GONE | RAWPMU_MAP_MISSED,
	}, "");
	/* So that they differ from what is there, and are reported again. */
	for (size_t i = 0; i < known->count; i++) {
		if (known->maps[i].start < range.end && known->maps[i].end > range.start)
			known->maps[i].flags |= RAWPMU_MAP_MISSED;
	}
}

/* Where two calls are under way in one range, /proc may never show what the first mapped. */
static void report_collisions(struct step_thread *thread, struct comparison *comparison)
{
	for (const struct step_thread *a = step_tracer.threads; a; a = a->next) {
		struct step_range first = replaced_by(a);

		for (const struct step_thread *b = a->next; b && first.end; b = b->next) {
			struct step_range second = replaced_by(b), both = {
				MAX(first.start, second.start), MIN(first.end, second.end)
			};

			if (both.start < both.end && share_memory(thread, a) && share_memory(thread, b))
				report_missed(thread, comparison, both);
		}
	}
}

/* smaps is slow. Code that was written to is new only at the start, or after an mprotect. */
static bool may_find_modified(const struct known_maps *known)
{
	for (const struct step_thread *thread = step_tracer.threads; thread; thread = thread->next) {
		if (thread->in_syscall && thread->call.args[2] & PROT_EXEC &&
		    (thread->native_nr == SYS_mprotect || thread->native_nr == SYS_pkey_mprotect))
			return true;
	}
	return !known->count;
}

static void report_changes(struct step_thread *thread, uint16_t flags)
{
	struct known_maps *known = known_of(thread->pid);
	struct comparison comparison = { thread, .before = known, .flags = flags };
	uint64_t first_record = nr_records;

	if (!known)
		return;
	report_collisions(thread, &comparison);
	proc_visit_code(thread->tid, may_find_modified(known) ? PROC_MAPS_MODIFIED : 0,
			report_if_new, &comparison);
	/* A process with no code at all is dying, or has hidden its mappings. */
	if (!comparison.now.count)
		return;
	report_gone_below(thread, &comparison, UINT64_MAX, NULL);
	free(known->maps);
	known->maps = comparison.now.maps;
	known->count = comparison.now.count;
	/* The reader opens files by name, so it must hear of them before they are deleted. */
	if (known->last_record > first_record)
		step_flush(false);
}

void step_report_maps(struct step_thread *thread)
{
	report_changes(thread, 0);
	thread->map_records = nr_records;
}

static struct step_thread *running_thread_of(pid_t pid)
{
	struct step_thread *thread = step_tracer.threads;

	while (thread && (thread->pid != pid ||
			  (thread->state != STEP_TRACED && thread->state != STEP_CREATED)))
		thread = thread->next;
	return thread;
}

void step_maps_syscall_left(struct step_thread *thread, bool may_have_mapped)
{
	if (may_have_mapped) {
		report_changes(thread, thread->history.fresh ? 0 : RAWPMU_FLAG_UP_TO_DATE);
		for (const struct known_maps *known = all_known; known; known = known->next) {
			struct step_thread *other = running_thread_of(known->pid);

			if (other && other->pid != thread->pid && share_memory(thread, other))
				report_changes(other, 0);
		}
	}
	thread->map_records = nr_records;
}

/*
 * The kernel maps [uprobes] with no syscall, another thread's call may not have
 * returned yet, and an untraced process can share the memory. So look again.
 */
uint16_t step_maps_before_record(struct step_thread *thread)
{
	const struct known_maps *known;

	if (thread->may_have_unseen_code || step_tracer.nr_changing_code || thread->space->is_distrusted)
		report_changes(thread, 0);
	thread->may_have_unseen_code = false;
	known = *link_to(thread->pid);
	return known && known->last_record > thread->map_records ? RAWPMU_FLAG_MAP_RACED : 0;
}

void step_inherit_maps(pid_t child, pid_t parent)
{
	const struct known_maps *from = known_of(parent);
	struct known_maps *to = known_of(child);

	for (size_t i = 0; from && to && from != to && i < from->count; i++)
		append(to, &from->maps[i]);
}

void step_forget_maps(pid_t pid)
{
	struct known_maps **link = link_to(pid), *known = *link;

	if (!known)
		return;
	*link = known->next;
	free(known->maps);
	free(known);
}
