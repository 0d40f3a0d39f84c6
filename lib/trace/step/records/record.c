// SPDX-License-Identifier: LGPL-2.1-or-later
/* Makes the records that carry a thread's history. */
#include <sys/param.h>

#include "maps.h"
#include "payloads.h"
#include "protocol.h"
#include "rawpmu-syscalls.h"
#include "record.h"
#include "send.h"
#include "trace/step/thread/history.h"
#include "trace/step/thread/stack.h"

static void copy_history(struct rawpmu_snapshot *out, const struct step_history *history)
{
	const struct rawpmu_trace_config *config = step_tracer.config;
	unsigned int length = MIN(history->length, config->depth);

	out->record.nr_branches = length;
	out->record.fresh = MIN(history->fresh, length);
	out->record.flags = (history->fresh >= config->depth ? RAWPMU_FLAG_OVERRUN : 0) |
			    (history->gap ? RAWPMU_FLAG_GAP : 0);
	for (unsigned int i = 0; i < length; i++)
		out->branches[i] = history->branches[(history->top - 1 - i) % RAWPMU_MAX_DEPTH];
}

size_t step_copy_branches(struct step_thread *thread, struct rawpmu_snapshot *out)
{
	struct rawpmu_record *record = &out->record;

	if (step_keeps_stacks())
		step_stack_copy(thread, out);
	else if (step_tracer.config->depth)
		copy_history(out, &thread->history);
	/* An exit follows its entry with no user code between. After a gap there is still the ip. */
	if ((record->fresh || record->flags & RAWPMU_FLAG_GAP) && record->type != RAWPMU_RECORD_EXIT)
		record->flags |= step_maps_before_record(thread);
	return record->nr_branches * sizeof(struct rawpmu_branch);
}

/* @head has the type, the ip and what goes with the type. */
void step_emit(struct step_thread *thread, const struct rawpmu_record *head)
{
	size_t branches_size, payloads_size;
	union step_record out;

	out.record = *head;
	if (head->type == RAWPMU_RECORD_EXIT && thread->logged_ns && step_can_repeat(thread)) {
		out.record.flags = RAWPMU_FLAG_REPEATS | (thread->history.gap ? RAWPMU_FLAG_GAP : 0);
		step_send(thread, &out.record, 0);
		return;
	}
	branches_size = step_copy_branches(thread, &out.with_branches);
	thread->history.fresh = 0;

	payloads_size = step_write_payloads(thread, head, out.bytes + sizeof(*head) + branches_size);
	if (payloads_size)
		out.record.flags |= RAWPMU_FLAG_PAYLOAD;
	step_send(thread, &out.record, branches_size + payloads_size);
}

void step_emit_syscall(struct step_thread *thread, enum rawpmu_record_type type, uint64_t ip)
{
	if (rawpmu_syscall_is_chosen(step_tracer.config, &thread->call))
		step_emit(thread, &(struct rawpmu_record){
			.type = type,
			.ip = ip,
			.syscall = thread->call,
		});
}

void step_emit_exit(struct step_thread *thread, uint64_t ip)
{
	if (!(step_tracer.config->flags & RAWPMU_TRACE_NO_EXIT))
		step_emit_syscall(thread, RAWPMU_RECORD_EXIT, ip);
}

/* A signal has come that would have interrupted the call without ptrace too. */
void step_report_interruption(struct step_thread *thread)
{
	if (!thread->exit_withheld)
		return;
	/* The signal has come between the logging of the call and the call itself. */
	if (thread->is_logged && thread->call.ret == -ERESTARTNOINTR)
		step_lose_history(thread);
	step_emit_exit(thread, thread->call_ip);
	thread->exit_withheld = false;
}
