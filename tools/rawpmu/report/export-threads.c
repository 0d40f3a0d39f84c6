// SPDX-License-Identifier: GPL-2.0
/* Keeps the names and the unfinished syscall of each living thread. */
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "common/message.h"
#include "print/read-loop.h"
#include "report/export-threads.h"
#include "report/tally.h"

/* The trees find these two by their first member. */
struct process {
	uint32_t pid;
	unsigned int nr_threads;
	bool was_chosen;
	char name[COMM_SIZE];
};

struct thread {
	uint32_t tid;
	bool was_chosen;
	char name[COMM_SIZE];
	struct process *process;
	struct open_call *open;
};

struct open_call {
	struct whole_call call;
	uint64_t nr_losses;		/* at the entry */
	struct rawpmu_record *exec;	/* a copy, or NULL */
	struct rawpmu_places places;
	uint64_t record[];
};

static struct {
	const struct thread_handler *handler;
	bool has_exits;
	void *threads, *processes;
	uint64_t nr_losses;
	uint64_t latest_ns;
} all;

static int compare_ids(const void *a, const void *b)
{
	uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;

	return (first > second) - (first < second);
}

static void *find(void **tree, uint32_t id)
{
	void **node = tfind(&id, tree, compare_ids);

	return node ? *node : NULL;
}

static void *add(void **tree, uint32_t id, size_t size)
{
	uint32_t *item = allocated(calloc(1, size));

	*item = id;
	allocated(tsearch(item, tree, compare_ids));
	return item;
}

/* end_ns is 0 if the call ended at some unknown time. */
static void close_call(struct thread *thread, const struct rawpmu_record *exit, uint64_t end_ns)
{
	struct open_call *open = thread->open;
	uint64_t start_ns;

	if (!open)
		return;
	start_ns = open->call.first->time_ns;
	open->call.exit = exit;
	open->call.later = open->exec ?: exit;
	/* Without exits, or after a loss, the call may have returned long before. */
	if (end_ns && (exit || all.has_exits) && open->nr_losses == all.nr_losses)
		open->call.duration_ns = end_ns > start_ns ? (int64_t)(end_ns - start_ns) : 0;
	all.handler->call(&open->call);
	free(open->exec);
	free(open);
	thread->open = NULL;
}

static void end_thread(struct thread *thread, uint64_t end_ns)
{
	struct process *process = thread->process;

	close_call(thread, NULL, end_ns);
	if (thread->was_chosen && all.handler->thread_ended)
		all.handler->thread_ended(process->pid, thread->tid, thread->name);
	tdelete(thread, &all.threads, compare_ids);
	free(thread);
	if (--process->nr_threads)
		return;
	if (process->was_chosen && all.handler->process_ended)
		all.handler->process_ended(process->pid, process->name);
	tdelete(process, &all.processes, compare_ids);
	free(process);
}

/* The id may be that of an earlier thread, whose end was lost. */
static struct thread *new_thread(uint32_t pid, uint32_t tid)
{
	struct thread *thread = find(&all.threads, tid);

	if (thread)
		end_thread(thread, 0);
	thread = add(&all.threads, tid, sizeof(*thread));
	thread->process = find(&all.processes, pid) ?: add(&all.processes, pid, sizeof(struct process));
	thread->process->nr_threads++;
	return thread;
}

/* A process has the name of its main thread. Until that is known, any thread's will do. */
static void set_name(struct thread *thread, const char *name)
{
	struct process *process = thread->process;

	memcpy(thread->name, name, COMM_SIZE - 1);
	if (thread->tid == process->pid || !*process->name)
		memcpy(process->name, name, COMM_SIZE - 1);
}

static struct whole_call call_from(const struct thread *thread, const struct rawpmu_record *record,
				   const struct rawpmu_places *places)
{
	const struct rawpmu_identity *identity = read_identity(record);
	struct whole_call call = {
		.first = record, .places = places, .history_id = read_history_id(record),
		.uid = identity ? (int64_t)identity->uid : -1, .duration_ns = -1,
	};

	memcpy(call.names.process, thread->process->name, COMM_SIZE);
	memcpy(call.names.thread, thread->name, COMM_SIZE);
	return call;
}

static void open_call(struct thread *thread, const struct rawpmu_record *record,
		      const struct rawpmu_places *places)
{
	struct open_call *open = allocated(malloc(sizeof(*open) + record->size));

	open->call = call_from(thread, record, places);
	open->call.first = memcpy(open->record, record, record->size);
	open->call.places = memcpy(&open->places, places, sizeof(*places));
	open->nr_losses = all.nr_losses;
	open->exec = NULL;
	thread->open = open;
}

/* After a loss, an exit that looks the same may be that of a later call. */
static bool is_exit_of(const struct open_call *open, const struct rawpmu_record *record)
{
	return open && open->nr_losses == all.nr_losses &&
	       call_as_number(&open->call.first->syscall) == call_as_number(&record->syscall);
}

static void take_exit(struct thread *thread, const struct rawpmu_record *record,
		      const struct rawpmu_places *places, bool is_chosen)
{
	struct whole_call call;

	if (is_exit_of(thread->open, record)) {
		close_call(thread, record, record->time_ns);
		return;
	}
	close_call(thread, NULL, 0);
	if (!is_chosen)
		return;
	call = call_from(thread, record, places);
	call.exit = record;
	all.handler->call(&call);
}

/* The child starts with its creator's name, which is all that a trace without identities has. */
static void take_fork(const struct thread *thread, const struct rawpmu_record *record)
{
	uint32_t child = record->fork.child;

	if (!(record->fork.flags & RAWPMU_FORK_UNTRACED) && child != thread->tid)
		set_name(new_thread(record->fork.flags & RAWPMU_FORK_THREAD ? record->pid : child, child),
			 thread->name);
}

/* A second thread that execs takes over the process's id, and brings its call along. */
static void take_exec(struct thread *thread, const struct rawpmu_record *record)
{
	struct thread *old = find(&all.threads, record->exec.old_tid);

	if (old && old != thread) {
		close_call(thread, NULL, 0);
		thread->open = old->open;
		old->open = NULL;
		end_thread(old, 0);
	}
	if (thread->open && !thread->open->exec && thread->open->nr_losses == all.nr_losses)
		thread->open->exec = memcpy(allocated(malloc(record->size)), record, record->size);
	set_name(thread, record->exec.comm);
}

void threads_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		 bool is_chosen)
{
	const struct rawpmu_identity *identity = read_identity(record);
	struct thread *thread;

	if (record->time_ns > all.latest_ns)
		all.latest_ns = record->time_ns;
	if (record->type == RAWPMU_RECORD_LOST)
		all.nr_losses++;
	if (record->type < RAWPMU_RECORD_ENTER || record->type > RAWPMU_RECORD_END)
		return;

	thread = find(&all.threads, record->tid);
	if (!thread || thread->process->pid != record->pid)
		thread = new_thread(record->pid, record->tid);
	if (identity)
		set_name(thread, identity->comm);
	thread->was_chosen |= is_chosen;
	thread->process->was_chosen |= is_chosen;

	switch (record->type) {
	case RAWPMU_RECORD_ENTER:
		close_call(thread, NULL, 0);
		if (is_chosen)
			open_call(thread, record, places);
		break;
	case RAWPMU_RECORD_EXIT:
		take_exit(thread, record, places, is_chosen);
		break;
	case RAWPMU_RECORD_FORK:
		take_fork(thread, record);
		break;
	case RAWPMU_RECORD_EXEC:
		take_exec(thread, record);
		break;
	case RAWPMU_RECORD_END:
		end_thread(thread, record->time_ns);
		break;
	}
}

void threads_begin(const struct thread_handler *handler, const struct rawpmu_file_info *info)
{
	memset(&all, 0, sizeof(all));
	all.handler = handler;
	all.has_exits = !(info->flags & RAWPMU_TRACE_NO_EXIT);
}

void threads_end(void)
{
	/* A node starts with a pointer to its item. */
	while (all.threads)
		end_thread(*(struct thread **)all.threads, all.latest_ns);
}
