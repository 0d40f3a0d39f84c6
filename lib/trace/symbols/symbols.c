// SPDX-License-Identifier: LGPL-2.1-or-later
/* Following processes and their threads through their records. */
#include <errno.h>
#include <stdlib.h>

#include "core/failure.h"
#include "prefault.h"
#include "symbols.h"

static void *out_of_memory(void)
{
	rawpmu_fail(ENOMEM, "out of memory for symbols");
	return NULL;
}

struct rawpmu_symbols *rawpmu_symbols_open(const struct rawpmu_trace_config *config,
					   unsigned int flags)
{
	struct rawpmu_symbols *symbols;

	if (flags & ~RAWPMU_SYMBOLS_LINES || (config && !(config->flags & RAWPMU_TRACE_MAPS))) {
		rawpmu_fail(EINVAL, "symbols need RAWPMU_TRACE_MAPS, and take no unknown flag");
		return NULL;
	}
	symbols = calloc(1, sizeof(*symbols));
	if (!symbols)
		return out_of_memory();
	objects_init(&symbols->objects, flags & RAWPMU_SYMBOLS_LINES);
	symbols->unused_bits = FIRST_UNUSED_BITS;
	symbols->known_shift = 64 - KNOWN_BRANCH_BITS + FIRST_UNUSED_BITS;
	if (config) {
		symbols->filter = config->filter & ~(RAWPMU_BRANCH_USER | RAWPMU_BRANCH_KERNEL);
		symbols->may_wait = !(config->flags & RAWPMU_TRACE_DROP);
		/* Otherwise a program could learn the kernel's layout, by jumping there. */
		symbols->names_kernel = config->filter & RAWPMU_BRANCH_KERNEL;
	}
	symbols->filter = symbols->filter ?: RAWPMU_BRANCH_ANY;
	return symbols;
}

static void empty_process(struct process *process)
{
	space_empty(&process->space);
	space_empty(&process->read);
	process->needs_reading = false;
}

static void process_free(void *process)
{
	if (process) {
		empty_process(process);
		jit_empty(&((struct process *)process)->jit);
	}
	free(process);
}

static void thread_free(void *thread)
{
	if (thread)
		history_hold(&((struct thread *)thread)->history, NULL);
	free(thread);
}

static void forget_all(struct rawpmu_symbols *symbols)
{
	symbols->thread = NULL;
	table_clear(&symbols->threads, thread_free);
	table_clear(&symbols->processes, process_free);
}

void rawpmu_symbols_close(struct rawpmu_symbols *symbols)
{
	if (!symbols)
		return;
	forget_all(symbols);
	history_hold(&symbols->history, NULL);
	histories_free(&symbols->histories);
	kernel_free(&symbols->kernel);
	objects_free(&symbols->objects);
	free(symbols);
}

static void end_thread(struct rawpmu_symbols *symbols, uint32_t tid)
{
	struct thread *thread = table_take(&symbols->threads, tid);
	struct process *process = thread ? table_get(&symbols->processes, thread->pid) : NULL;

	if (process) {
		space_reported(&process->space, thread->since, symbols->now);
		process->past_version = ++symbols->last_version;
		if (!--process->space.nr_threads && process->is_whole)
			rawpmu_symbols_unload(symbols, (pid_t)thread->pid);
	}
	symbols->thread = NULL;
	thread_free(thread);
}

static struct thread *get_thread(struct rawpmu_symbols *symbols, uint32_t pid, uint32_t tid,
				 struct process **process)
{
	struct thread *thread = table_get(&symbols->threads, tid);

	if (thread && thread->pid != pid) {
		end_thread(symbols, tid);
		thread = NULL;
	}
	*process = get_process(symbols, pid);
	if (*process && !(*process)->version)
		note_change(symbols, *process);
	if (!*process || thread)
		return *process ? thread : NULL;
	thread = table_add_zeroed(&symbols->threads, tid, sizeof(*thread));
	if (thread) {
		thread->pid = pid;
		(*process)->space.nr_threads++;
	}
	return thread;
}

static void catch_up(struct rawpmu_symbols *symbols, struct process *process, struct thread *thread,
		     const struct rawpmu_record *record)
{
	if (thread->since < process->changed) {
		space_reported(&process->space, thread->since, symbols->now);
		process->past_version = ++symbols->last_version;
	}
	thread->since = symbols->now;
	thread->since_ns = (int64_t)record->time_ns;
}

static bool follow_fork(struct rawpmu_symbols *symbols, const struct process *parent,
			const struct thread *creator, const struct rawpmu_fork *fork)
{
	uint32_t pid = fork->flags & RAWPMU_FORK_THREAD ? creator->pid : fork->child;
	struct process *process;
	struct thread *child;

	if (fork->flags & RAWPMU_FORK_UNTRACED || !fork->child)
		return true;
	child = get_thread(symbols, pid, fork->child, &process);
	if (!child)
		return false;
	child->since = creator->since;
	child->since_ns = creator->since_ns;
	child->nr_settled = creator->nr_settled;
	child->version = creator->version;
	history_hold(&child->history, creator->history);
	if (process == parent)
		return true;
	empty_process(process);
	note_change(symbols, process);
	/* Each has its own names for generated code. */
	if (!parent->jit.is_active)
		process->version = parent->version;
	jit_fork(&process->jit, &parent->jit, creator->since_ns, symbols->now);
	process->is_whole = true;
	process->needs_reading = parent->read.live.count;
	return space_copy(&process->space, &parent->space);
}

static void update_jit(struct rawpmu_symbols *symbols, struct process *process,
		       const struct rawpmu_record *record)
{
	if (jit_update(&process->jit, &symbols->jit_limits, record->tid, (int64_t)record->time_ns))
		note_new_names(symbols, process);
}

static bool follow_map(struct rawpmu_symbols *symbols, struct rawpmu *pmu, struct process *process,
		       struct thread *thread, const struct rawpmu_record *record)
{
	history_hold(&symbols->history, NULL);
	symbols->places.ip = place_in(symbols, NULL, 0);
	if (!add_mapping(symbols, pmu, &process->space, record) || !update_reading(process, record))
		return false;
	note_change(symbols, process);
	/* The sooner its /tmp is opened, the likelier the process is to be still there. */
	if (symbols->places.mapped->type == RAWPMU_OBJECT_ANON && !symbols->keeps_up)
		update_jit(symbols, process, record);
	/* Unless the record that brought it up to date was lost. */
	if (record->flags & RAWPMU_FLAG_UP_TO_DATE && (thread->since || !symbols->has_lost))
		catch_up(symbols, process, thread, record);
	return true;
}

static bool follow_thread(struct rawpmu_symbols *symbols, struct rawpmu *pmu,
			  const struct rawpmu_record *record)
{
	struct thread *thread = symbols->thread;
	struct process *process;

	if (!thread || symbols->tid != record->tid || thread->pid != record->pid) {
		thread = get_thread(symbols, record->pid, record->tid, &symbols->process);
		symbols->thread = thread;
		symbols->tid = record->tid;
		if (!thread)
			return false;
	}
	process = symbols->process;
	if (record->type == RAWPMU_RECORD_EXEC) {
		if (record->exec.old_tid != record->tid)
			end_thread(symbols, record->exec.old_tid);
		empty_process(process);
		note_change(symbols, process);
		process->is_whole = true;
		jit_exec(&process->jit, (int64_t)record->time_ns);
	}
	jit_learn(&process->jit, record);
	if (symbols->has_lost)
		recover_from_loss(symbols, process, record);
	if (record->type == RAWPMU_RECORD_MAP)
		return follow_map(symbols, pmu, process, thread, record);

	if (process->jit.is_active)
		update_jit(symbols, process, record);
	place_history(symbols, process, thread, record);
	catch_up(symbols, process, thread, record);
	if (record->type == RAWPMU_RECORD_FORK)
		return follow_fork(symbols, process, thread, &record->fork);
	if (record->type == RAWPMU_RECORD_END)
		end_thread(symbols, record->tid);
	return true;
}

static void follow_no_thread(struct rawpmu_symbols *symbols, const struct rawpmu_record *record)
{
	history_hold(&symbols->history, NULL);
	symbols->places.ip = place_in(symbols, NULL, 0);
	if (record->type == RAWPMU_RECORD_LOST) {
		/* Any process may have changed anything. */
		forget_all(symbols);
		symbols->has_lost = true;
	}
	/* It has kernel branches only if its tracer asked for them. */
	symbols->names_kernel |= record->type == RAWPMU_RECORD_SNAPSHOT;
	place_snapshot(symbols, record);
}

/* What they hold so far is not found again, and is added anew if it is needed. */
static void use_whole_tables(struct rawpmu_symbols *symbols)
{
	prefault(symbols->histories.buckets, sizeof(symbols->histories.buckets));
	prefault(symbols->known, sizeof(symbols->known));
	symbols->unused_bits = 0;
	symbols->known_shift = 64 - KNOWN_BRANCH_BITS;
}

/* False if time alone can change a name, or the exit itself can. */
static bool can_share_places(const struct rawpmu_symbols *symbols, const struct rawpmu_record *record)
{
	return record->type == RAWPMU_RECORD_ENTER && !(record->flags & RAWPMU_FLAG_MAP_PENDING) &&
	       record->syscall.nr != SYS_getpid && !symbols->process->jit.is_active &&
	       !symbols->has_lost && !symbols->names_kernel;
}

/* Of the record that has just been placed. */
static struct rawpmu_places *gather_places(struct rawpmu_symbols *symbols)
{
	struct rawpmu_places *places;

	if (symbols->is_out_of_memory)
		return out_of_memory();
	if (!symbols->history)
		return &symbols->places;
	places = &symbols->history->places;
	places->ip = symbols->places.ip;
	places->mapped = symbols->places.mapped;
	return places;
}

static __attribute__((noinline)) const struct rawpmu_places *
follow_record(struct rawpmu_symbols *symbols, struct rawpmu *pmu, const struct rawpmu_record *record)
{
	struct rawpmu_places *places;

	symbols->entry_places = NULL;
	if (record->nr_branches > RAWPMU_MAX_DEPTH || record->fresh > record->nr_branches) {
		rawpmu_fail(EINVAL, "a record has more branches than it can");
		return NULL;
	}
	if (++symbols->now == FIRST_RECORDS)
		use_whole_tables(symbols);
	if (symbols->names_kernel)
		update_kernel_names(symbols, (int64_t)record->time_ns);
	symbols->is_out_of_memory = false;
	symbols->places.mapped = &symbols->objects.fileless[RAWPMU_OBJECT_UNKNOWN].public;

	if (!record->pid || record->type == RAWPMU_RECORD_LOST ||
	    record->type == RAWPMU_RECORD_SNAPSHOT || record->type > RAWPMU_RECORD_MAP) {
		follow_no_thread(symbols, record);
	} else if (!follow_thread(symbols, pmu, record)) {
		forget_all(symbols);
		return out_of_memory();
	}
	places = gather_places(symbols);
	if (places && symbols->history && record->pid && can_share_places(symbols, record)) {
		symbols->entry_places = places;
		symbols->entry_ip = record->ip;
	}
	return places;
}

const struct rawpmu_places *rawpmu_symbols_follow(struct rawpmu_symbols *symbols,
						  struct rawpmu *pmu,
						  const struct rawpmu_record *record)
{
	struct rawpmu_places *places = symbols->entry_places;
	struct thread *thread = symbols->thread;

	/* Nearly every second record is an exit that only repeats the entry just before it. */
	if (!places || !thread || !repeats_entry(thread, record) || record->tid != symbols->tid ||
	    record->ip != symbols->entry_ip || record->nr_branches != symbols->history->nr_branches ||
	    record->flags & (RAWPMU_FLAG_MAP_PENDING | RAWPMU_FLAG_PAYLOAD))
		return follow_record(symbols, pmu, record);

	symbols->entry_places = NULL;
	thread->exit_seq = 0;
	thread->since_ns = (int64_t)record->time_ns;
	return places;
}

const struct rawpmu_places *symbols_peek(struct rawpmu_symbols *symbols,
					 const struct rawpmu_record *record)
{
	const struct thread *thread = table_get(&symbols->threads, record->tid);
	struct process *process = table_get(&symbols->processes, record->pid);
	struct thread copy;

	symbols->entry_places = NULL;
	symbols->is_out_of_memory = false;
	symbols->places.mapped = &symbols->objects.fileless[RAWPMU_OBJECT_UNKNOWN].public;
	if (!thread || !process) {
		follow_no_thread(symbols, record);
		return gather_places(symbols);
	}

	copy = *thread;
	copy.history = NULL;
	history_hold(&copy.history, thread->history);
	place_history(symbols, process, &copy, record);
	history_hold(&copy.history, NULL);
	return gather_places(symbols);
}

void rawpmu_symbols_unload(struct rawpmu_symbols *symbols, pid_t pid)
{
	symbols->thread = NULL;
	process_free(table_take(&symbols->processes, pid));
}

const struct rawpmu_place *rawpmu_symbols_find(struct rawpmu_symbols *symbols, pid_t pid,
					       uint64_t address, uint32_t *map_flags)
{
	struct process *process = table_get(&symbols->processes, pid);
	const struct mapping *mapping = process ? space_find(&process->space, address) : NULL;
	int64_t now = now_ns();

	if (map_flags)
		*map_flags = mapping ? mapping->flags : RAWPMU_MAP_GONE;
	return name_fileless(symbols, place_in(symbols, mapping, address),
			     &(struct sighting){ process, mapping, address, { now, now }, .tid = pid });
}
