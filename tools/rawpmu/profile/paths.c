// SPDX-License-Identifier: GPL-2.0
/*
 * Joins the histories of a thread's records, and pairs returns with the calls and jumps that they end.
 * Following a record only copies its fresh branches, since few records are of sensitive calls.
 */
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/exit-status.h"
#include "profile/paths.h"

/* A check looks at fewer branches than were learnt, because the same path is not always as long. */
#define CHECKED_BRANCHES	96
#define LONGEST_CALL		8
/* How compilers align a function when they optimise for speed. */
#define FUNCTION_ALIGNMENT	16
/* Where there are no symbols, a function is taken to be no longer than this. */
#define LONGEST_FUNCTION	4096

struct thread {
	uint32_t tid;		/* first, so that a pointer to a tid is a key */
	bool is_in_call;
	bool has_missed;	/* branches since the newest step */
	uint64_t start;		/* these count steps, and only the latest are in the ring */
	uint64_t end;
	bool follows_missed[PATH_ROOM];
	struct step ring[PATH_ROOM];
};

struct paths {
	unsigned int depth;
	bool to_learn;
	void *threads;
	struct thread *latest;
	struct thread stranger;	/* stands in for one that has had no record */
	struct path path;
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

struct paths *paths_open(unsigned int depth, bool to_learn)
{
	struct paths *paths = allocated(calloc(1, sizeof(*paths)));

	paths->depth = depth;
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

/* Puts the newest @count branches after the thread's steps, and returns where they end. */
static uint64_t append(const struct paths *paths, struct thread *thread, const struct rawpmu_record *record,
		       const struct rawpmu_places *places, unsigned int count)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	uint64_t end = thread->end;
	bool has_missed = thread->has_missed || count > paths->depth || record->flags & RAWPMU_FLAG_OVERRUN ||
			  (record->flags & RAWPMU_FLAG_GAP && count == record->nr_branches);

	for (unsigned int i = MIN(count, paths->depth); i--;) {
		if (places->branches[i].from->kind & RAWPMU_BRANCH_DIRECT)
			continue;
		thread->follows_missed[end % PATH_ROOM] = has_missed;
		has_missed = false;
		thread->ring[end++ % PATH_ROOM] = (struct step){ places->branches[i], branches[i] };
	}
	thread->has_missed = has_missed;
	return end;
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
		thread->end = append(paths, thread, record, places, count);
	/* A handler's path has nothing to do with what the signal interrupted. */
	if (record->type == RAWPMU_RECORD_SIGNAL || record->type == RAWPMU_RECORD_EXEC)
		thread->start = thread->end;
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

static bool is_inner_jump(const struct rawpmu_branch_places *branch)
{
	return branch->from->kind == RAWPMU_BRANCH_IND_JUMP && branch->from->object == branch->to->object;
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

/* Whether a return is that of the function at @entry, rather than of one that it called. */
static bool leaves_function(const struct rawpmu_branch_places *ret, const struct rawpmu_place *entry,
			    bool to_learn)
{
	uint64_t size = ret->from->offset - entry->offset;
	bool seems_to = size < LONGEST_FUNCTION && ret->to->offset - entry->offset > size;

	if (!entry->symbol || !ret->from->symbol)
		return seems_to;
	return ret->from->offset - ret->from->symbol_offset == entry->offset - entry->symbol_offset &&
	       (seems_to || !to_learn);
}

/* Direct calls are not recorded, so most returns end none of the steps. Returns how many remain. */
static unsigned int take_return(const struct step *const *steps, unsigned int count, const struct step *ret,
				bool to_learn)
{
	const struct rawpmu_object *object = ret->places.to->object;

	for (unsigned int i = count; i--;) {
		if (ret->branch.to - steps[i]->branch.from - 1 < LONGEST_CALL &&
		    steps[i]->places.from->kind == RAWPMU_BRANCH_IND_CALL)
			return i;
	}
	/* No direct branch leaves a file, so this ends all steps since the thread was last in that one. */
	if (ret->places.from->object != object) {
		while (count && steps[count - 1]->places.to->object != object)
			count--;
		return count;
	}
	/* A function that a tail call entered returns for its caller too. */
	if (count && is_inner_jump(&steps[count - 1]->places) && steps[count - 1]->places.to->object == object &&
	    leaves_function(&ret->places, steps[count - 1]->places.to, to_learn))
		count--;
	return count;
}

static void take_step(struct path *path, const struct step *step, bool to_learn)
{
	uint32_t kind = step->places.from->kind;

	/* The kind is not known in generated code. */
	if (kind == RAWPMU_BRANCH_RETURN || !kind) {
		path->nr_steps = take_return(path->steps, path->nr_steps, step, to_learn);
		path->nr_unsure = MIN(path->nr_unsure, path->nr_steps);
	} else if (!is_inner_jump(&step->places) || may_enter_function(&step->places, to_learn)) {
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

static void find_steps(struct path *path, const struct thread *thread, uint64_t start, uint64_t end, bool to_learn)
{
	const struct rawpmu_object *file = NULL;

	for (uint64_t at = start; at < end; at++) {
		const struct step *step = &thread->ring[at % PATH_ROOM];

		if (thread->follows_missed[at % PATH_ROOM] && !to_learn) {
			path->nr_unsure = path->nr_steps;
			file = NULL;
		}
		if (path->nr_unsure && step->places.from->object != file) {
			file = step->places.from->object;
			drop_unsure(path, file);
		}
		take_step(path, step, to_learn);
	}
}

const struct path *paths_find(struct paths *paths, const struct rawpmu_record *call,
			      const struct rawpmu_places *places)
{
	struct thread *known = find_thread(paths, call->tid), *thread = known ?: &paths->stranger;
	bool had_missed = thread->has_missed;
	uint64_t end = append(paths, thread, call, places, known ? call->fresh : call->nr_branches);
	uint64_t count = MIN(end - thread->start, paths->to_learn ? PATH_ROOM : CHECKED_BRANCHES);
	struct path *path = &paths->path;

	path->nr_steps = 0;
	path->nr_unsure = 0;
	find_steps(path, thread, end - count, end, paths->to_learn);
	if (thread->has_missed && !paths->to_learn) {
		path->nr_unsure = path->nr_steps;
		drop_unsure(path, places->ip->object);
	}
	thread->has_missed = had_missed;
	return path;
}
