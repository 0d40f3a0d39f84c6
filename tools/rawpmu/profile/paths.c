// SPDX-License-Identifier: GPL-2.0
/*
 * Joins the histories of a thread's records, and pairs returns with the calls and jumps that they end.
 * Following a record only copies its fresh branches, since few records are of sensitive calls.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>

#include "common/exit-status.h"
#include "profile/paths.h"
#include "rawpmu-syscalls.h"

/* A check looks at fewer branches than were learnt, because the same path is not always as long. */
#define CHECKED_BRANCHES	64
#define LONGEST_CALL		8
#define CALL_SLOTS		1024
/* How compilers align a function when they optimise for speed. */
#define FUNCTION_ALIGNMENT	16
/* Guesses for files without symbols: the size of a function, and of what an ifunc chooses. */
#define LONGEST_FUNCTION	4096
#define LONGEST_VARIANT		16384

struct cursor {
	uint64_t end;		/* counts steps, of which the ring has the latest */
	uint32_t clock;		/* counts branches of every kind */
	bool has_missed;	/* branches since the newest step */
};

struct thread {
	uint32_t tid;		/* first, so that a pointer to a tid is a key */
	bool is_in_call;
	uint64_t start;		/* no older step is part of a path */
	uint64_t returned;	/* an earlier check found that all older steps have returned */
	struct cursor cursor;
	struct step ring[PATH_ROOM];
};

struct paths {
	bool to_learn;
	void *threads;
	struct thread *latest;
	struct thread stranger;	/* stands in for one that has had no record */
	struct path path;
	unsigned int nr_at_return;	/* no return has followed the path's later steps */
	uint64_t calls[CALL_SLOTS];	/* a cache of the addresses of indirect calls */
};

const char *paths_view(const struct rawpmu_file_info *info, struct trace_view *view)
{
	*view = (struct trace_view){
		.kinds = info->filter & RAWPMU_BRANCH_ANY ?: RAWPMU_BRANCH_ANY,
		.depth = MIN(info->depth ?: RAWPMU_MAX_DEPTH, RAWPMU_MAX_DEPTH),
		.is_chosen = info->flags & RAWPMU_TRACE_CHOSEN,
	};
	if (info->flags & RAWPMU_TRACE_NO_BRANCHES)
		return "it has no branches, as with --depth 0";
	if (info->filter & RAWPMU_BRANCH_CALL_STACK)
		return "it has call stacks, which lack jumps and returns";
	if (info->filter & RAWPMU_BRANCH_KERNEL)
		return "it has the kernel's branches, which push out the program's";
	if ((view->kinds & PATH_KINDS) != PATH_KINDS)
		return "its filter lacks one of any_ret, ind_call and ind_jmp";
	return NULL;
}

struct paths *paths_open(bool to_learn)
{
	struct paths *paths = allocated(calloc(1, sizeof(*paths)));

	paths->to_learn = to_learn;
	return paths;
}

static void forget_all(struct paths *paths)
{
	tdestroy(paths->threads, free);
	paths->threads = NULL;
	paths->latest = NULL;
}

void paths_close(struct paths *paths)
{
	forget_all(paths);
	free(paths);
}

static int compare_tids(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static struct thread *find_thread(struct paths *paths, uint32_t tid)
{
	struct thread **found;

	if (paths->latest && paths->latest->tid == tid)
		return paths->latest;
	found = tfind(&tid, &paths->threads, compare_tids);
	paths->latest = found ? *found : NULL;
	return paths->latest;
}

static struct thread *add_thread(struct paths *paths, uint32_t tid)
{
	struct thread *thread = allocated(calloc(1, sizeof(*thread)));

	thread->tid = tid;
	allocated(tsearch(thread, &paths->threads, compare_tids));
	return thread;
}

static void forget(struct paths *paths, uint32_t tid)
{
	struct thread *thread = find_thread(paths, tid);

	if (thread)
		tdelete(thread, &paths->threads, compare_tids);
	free(thread);
	paths->latest = NULL;
}

static uint64_t *call_slot(struct paths *paths, uint64_t address)
{
	return &paths->calls[address / LONGEST_CALL % CALL_SLOTS];
}

/*
 * Whether another run may lack the record. Exits can be left out, and locks and allocators
 * make their calls only now and then, in the middle of any work.
 */
static bool is_incidental(const struct rawpmu_record *record)
{
	if (record->type != RAWPMU_RECORD_ENTER)
		return true;
	switch (record->syscall.abi == RAWPMU_ABI_X86_64 ? record->syscall.nr : rawpmu_syscall_native(&record->syscall)) {
	case SYS_brk:
	case SYS_futex:
	case SYS_madvise:
	case SYS_mmap:
	case SYS_mprotect:
	case SYS_mremap:
	case SYS_munmap:
	case SYS_sched_yield:
		return true;
	default:
		return false;
	}
}

/* Puts the newest @count branches after the thread's steps, and returns what its cursor would then be. */
static struct cursor append(struct paths *paths, struct thread *thread, const struct rawpmu_record *record,
			    const struct rawpmu_places *places, unsigned int count)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	unsigned int least_index = is_incidental(record) ? RAWPMU_MAX_DEPTH : 0;
	struct cursor cursor = thread->cursor;

	if (record->flags & RAWPMU_FLAG_OVERRUN || (record->flags & RAWPMU_FLAG_GAP && count == record->nr_branches)) {
		cursor.has_missed = true;
		cursor.clock += RAWPMU_MAX_DEPTH;
	}
	cursor.clock += count;
	for (unsigned int i = count; i--;) {
		uint32_t kind = places->branches[i].from->kind;

		if (kind & RAWPMU_BRANCH_DIRECT)
			continue;
		if (kind == RAWPMU_BRANCH_IND_CALL)
			*call_slot(paths, branches[i].from) = branches[i].from;
		thread->ring[cursor.end++ % PATH_ROOM] = (struct step){
			places->branches[i], branches[i], cursor.clock - i, least_index + i, cursor.has_missed,
		};
		cursor.has_missed = false;
	}
	return cursor;
}

void paths_follow(struct paths *paths, const struct rawpmu_record *record,
		  const struct rawpmu_places *places)
{
	unsigned int count = record->fresh;
	struct thread *thread;

	if (record->type == RAWPMU_RECORD_LOST)
		forget_all(paths);
	/* All threads outside our PID namespace have the id 0, so they cannot be told apart. */
	if (!record->tid || record->type >= RAWPMU_RECORD_LOST)
		return;
	if (record->type == RAWPMU_RECORD_END) {
		forget(paths, record->tid);
		return;
	}
	if (record->type == RAWPMU_RECORD_EXEC)
		forget(paths, record->exec.old_tid);
	thread = find_thread(paths, record->tid);
	if (!thread) {
		thread = add_thread(paths, record->tid);
		count = record->nr_branches;
	}
	if (count || record->flags & RAWPMU_FLAG_GAP)
		thread->cursor = append(paths, thread, record, places, count);
	/* A handler's path has nothing to do with what the signal interrupted. */
	if (record->type == RAWPMU_RECORD_SIGNAL || record->type == RAWPMU_RECORD_EXEC)
		thread->start = thread->cursor.end;
	if (record->type != RAWPMU_RECORD_SIGNAL)
		thread->is_in_call = record->type != RAWPMU_RECORD_EXIT;
}

bool paths_lacks_entry(struct paths *paths, const struct rawpmu_record *record)
{
	const struct thread *thread = record->type == RAWPMU_RECORD_EXIT ? find_thread(paths, record->tid) : NULL;

	return thread && !thread->is_in_call;
}

bool is_stub(const struct rawpmu_place *place)
{
	const char *at = place->symbol ? strrchr(place->symbol, '@') : NULL;

	return at && !strcmp(at, "@plt");
}

/* Whether a jump within a file may be a tail call. Most are switches, which vary with the input. */
static bool may_enter_function(const struct rawpmu_branch_places *jump, bool to_learn)
{
	const struct rawpmu_place *to = jump->to;
	bool is_aligned = to->offset % FUNCTION_ALIGNMENT == 0;

	if (to->symbol)
		return !to->symbol_offset || (to_learn && is_aligned);
	/* A stub leads to an unnamed function of its own file only for an ifunc, which differs with the CPU. */
	return is_aligned && !is_stub(jump->from);
}

static bool is_near(const struct rawpmu_place *a, const struct rawpmu_place *b, uint64_t distance)
{
	return a->offset - b->offset + distance < 2 * distance;
}

/* Whether a return is that of the function that a jump entered, rather than of one that this called. */
static bool ends_jump(const struct paths *paths, const struct rawpmu_branch_places *ret, unsigned int index)
{
	const struct rawpmu_branch_places *jump = &paths->path.steps[index]->places;
	const struct rawpmu_place *entry = jump->to;
	uint64_t size = ret->from->offset - entry->offset;

	if (!is_inner_jump(jump) || entry->object != ret->from->object)
		return false;
	if (size < LONGEST_FUNCTION && ret->to->offset - entry->offset > size)
		return true;
	/* The variants of a string function call nothing, but jump into each other. */
	if (index >= paths->nr_at_return && is_near(ret->from, entry, LONGEST_VARIANT) &&
	    !is_near(ret->to, entry, LONGEST_VARIANT))
		return true;
	return !paths->to_learn && entry->symbol && ret->from->symbol && ret->from->symbol_offset == size;
}

static bool returns_from(const struct step *ret, uint64_t call)
{
	return ret->branch.to - call - 1 < LONGEST_CALL;
}

/* Direct calls are not recorded, so most returns end none of the steps. Returns how many remain. */
static unsigned int take_return(struct paths *paths, const struct step *ret)
{
	const struct rawpmu_object *file = ret->places.to->object;
	const struct step *const *steps = paths->path.steps;
	unsigned int count = paths->path.nr_steps;

	for (unsigned int i = count; i--;) {
		if (returns_from(ret, steps[i]->branch.from) && steps[i]->places.from->kind == RAWPMU_BRANCH_IND_CALL)
			return i;
	}
	/* An indirect call that is no step is older than all those that are sure. */
	if (count > paths->path.nr_unsure && !paths->to_learn &&
	    (returns_from(ret, *call_slot(paths, ret->branch.to - 1)) ||
	     returns_from(ret, *call_slot(paths, ret->branch.to - LONGEST_CALL))))
		count = paths->path.nr_unsure;
	/* No direct branch leaves a file, so this ends all steps since the thread was last in that one. */
	if (ret->places.from->object != file) {
		while (count && steps[count - 1]->places.to->object != file)
			count--;
		return count;
	}
	while (count && ends_jump(paths, &ret->places, count - 1))
		count--;
	return count;
}

/* So does the loader of i386, when it has bound a function. */
static bool enters_by_return(const struct rawpmu_branch_places *ret)
{
	return !ret->to->symbol_offset && ret->to->symbol && ret->from->object != ret->to->object;
}

static void take_step(struct paths *paths, const struct step *step)
{
	uint32_t kind = step->places.from->kind;
	struct path *path = &paths->path;

	/* The kind is not known in generated code. */
	if ((kind == RAWPMU_BRANCH_RETURN || !kind) && !enters_by_return(&step->places)) {
		path->nr_steps = path->nr_steps ? take_return(paths, step) : 0;
		path->nr_unsure = MIN(path->nr_unsure, path->nr_steps);
		paths->nr_at_return = path->nr_steps;
	} else if (!is_inner_jump(&step->places) || may_enter_function(&step->places, paths->to_learn)) {
		path->steps[path->nr_steps++] = step;
	}
}

/*
 * The return of a step may be among branches that were missed. It has probably not returned as
 * long as the thread stays out of the file that it came from.
 */
static void drop_unsure(struct path *path, const struct rawpmu_object *file)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < path->nr_unsure; i++) {
		if (path->steps[i]->places.from->object != file)
			path->steps[kept++] = path->steps[i];
	}
	memmove(path->steps + kept, path->steps + path->nr_unsure, (path->nr_steps - path->nr_unsure) * sizeof(void *));
	path->nr_steps -= path->nr_unsure - kept;
	path->nr_unsure = kept;
}

static void find_steps(struct paths *paths, struct thread *thread)
{
	const struct rawpmu_object *file = NULL;
	struct path *path = &paths->path;

	path->nr_steps = 0;
	path->nr_unsure = 0;
	paths->nr_at_return = 0;
	for (uint64_t at = MAX(path->start, thread->returned); at < path->end; at++) {
		const struct step *step = &path->ring[at % PATH_ROOM];

		if (step->follows_missed && !paths->to_learn) {
			path->nr_unsure = path->nr_steps;
			file = NULL;
		}
		if (path->nr_unsure && step->places.from->object != file) {
			file = step->places.from->object;
			drop_unsure(path, file);
			paths->nr_at_return = path->nr_steps;
		}
		take_step(paths, step);
		if (!path->nr_steps && !paths->to_learn && at < thread->cursor.end)
			thread->returned = at + 1;
	}
}

const struct path *paths_find(struct paths *paths, const struct rawpmu_record *call,
			      const struct rawpmu_places *places)
{
	struct thread *known = find_thread(paths, call->tid), *thread = known ?: &paths->stranger;
	struct cursor cursor = append(paths, thread, call, places, known ? call->fresh : call->nr_branches);
	uint64_t count = MIN(cursor.end - thread->start, paths->to_learn ? PATH_ROOM : CHECKED_BRANCHES);
	struct path *path = &paths->path;

	path->clock = cursor.clock;
	path->ring = thread->ring;
	path->start = cursor.end - count;
	path->end = cursor.end;
	find_steps(paths, thread);
	if (cursor.has_missed && !paths->to_learn) {
		path->nr_unsure = path->nr_steps;
		drop_unsure(path, places->ip->object);
	}
	return path;
}
