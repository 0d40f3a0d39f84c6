// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which payloads a stepped thread's record gets. */
#include <string.h>

#include "payloads.h"
#include "trace/proc/capture.h"
#include "trace/syscalls/abi.h"

static char *put_identity(char *at, struct step_thread *thread, bool always)
{
	struct rawpmu_identity identity;

	if (!always && thread->has_identity && thread->identity_generation == step_tracer.identity_generation)
		return at;
	thread->identity_generation = step_tracer.identity_generation;
	if (!task_read_identity(thread->tid, &identity) ||
	    (!always && thread->has_identity && !memcmp(&identity, &thread->identity, sizeof(identity))))
		return at;
	thread->identity = identity;
	thread->has_identity = true;
	return task_put_identity(at, &identity);
}

/* The thread has gone on since. It has logged the call only if a path is all that there is to read. */
static char *put_logged_path(char *at, struct step_thread *thread)
{
	struct rawpmu_syscall call = thread->call;
	unsigned int index = syscall_index(call.abi, call.nr);
	unsigned int layout = index < RAWPMU_MAX_SYSCALLS ? rawpmu_syscall_layouts[call.abi][index] : 0;

	thread->capture = (struct rawpmu_capture_state){};
	if (RAWPMU_LAYOUT_KIND(layout) != RAWPMU_LAYOUT_PATH)
		return at;
	call.args[RAWPMU_LAYOUT_INDEX(layout)] = (uintptr_t)thread->logged_path;
	return task_capture_passed(at, 0, &call, &thread->capture);
}

static char *put_arguments(char *at, struct step_thread *thread, const struct rawpmu_record *record)
{
	if (record->type == RAWPMU_RECORD_ENTER) {
		thread->entry_recorded = true;
		return thread->is_logged ? put_logged_path(at, thread) :
		       task_capture_passed(at, thread->tid, &thread->call, &thread->capture);
	}
	if (record->type == RAWPMU_RECORD_EXIT && thread->entry_recorded)
		return task_capture_returned(at, thread->tid, &thread->call, &thread->capture);
	if (record->type != RAWPMU_RECORD_EXEC || thread->entry_recorded)
		return at;
	/* The kernel has changed the syscall's number to that of the new program's ABI. */
	return task_capture_new_program(at, thread->tid, thread->regs.rsp,
					thread->regs.orig_rax & X32_SYSCALL_BIT ? sizeof(uint32_t) :
										  step_word_size(thread));
}

size_t step_write_payloads(struct step_thread *thread, const struct rawpmu_record *record,
			   char *start)
{
	char *at = start;

	/* A thread's id can be new after an exec, and another's after its end. */
	if (step_tracer.config->flags & RAWPMU_TRACE_IDENTITY && record->type != RAWPMU_RECORD_END &&
	    (record->type != RAWPMU_RECORD_EXIT || !thread->has_identity))
		at = put_identity(at, thread, record->type == RAWPMU_RECORD_EXEC);
	if (step_tracer.config->flags & RAWPMU_TRACE_ARGS)
		at = put_arguments(at, thread, record);
	return at - start;
}
