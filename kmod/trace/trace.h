/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_TRACE_H
#define RAWPMU_TRACE_H

#include "claim/claim.h"
#include "core/request.h"
#include "queue/queue.h"
#include "task/thread.h"
#include "x86/lbr/recorder.h"

/* The tracing half of a context. Mode and configuration never change. */
struct rawpmu_trace {
	struct rawpmu_recorder_mode mode;
	struct rawpmu_trace_config config;
	struct rawpmu_queue queue;
	struct rawpmu_hold hold;
	bool saw_writable_code;		/* in any process; see maps.c */
};

int rawpmu_trace_setup(struct rawpmu_call *call, struct rawpmu_trace_config *config);
int rawpmu_trace_end(struct rawpmu_call *call, struct rawpmu_trace_end *request);
int rawpmu_trace_mmap(struct rawpmu_call *call, struct vm_area_struct *vma);

/* Gives up the recorder and the claim, under rawpmu_control_lock, with no thread left. */
void rawpmu_trace_release(struct rawpmu_context *ctx, struct rawpmu_trace *trace);

/* Undoes the rest of the set-up. The memory lasts as long as the context's. Accepts NULL. */
void rawpmu_trace_close(struct rawpmu_trace *trace);

/* Whether this caller may see what @trace records. */
int rawpmu_trace_permitted(struct rawpmu_call *call, const struct rawpmu_trace *trace);

static inline bool rawpmu_trace_has_ring(const struct rawpmu_trace *trace)
{
	return trace && !(trace->config.flags & RAWPMU_TRACE_NO_RING);
}

/* For callers with no lock: NULL while the trace can still be ended, and so has no reader. */
static inline struct rawpmu_trace *rawpmu_trace_with_ring(struct rawpmu_context *ctx)
{
	/* Each pairs with the release that sets it. */
	if (!smp_load_acquire(&ctx->ring_mapped) && !smp_load_acquire(&ctx->had_threads))
		return NULL;
	return rawpmu_trace_has_ring(ctx->trace) ? ctx->trace : NULL;
}

static inline bool rawpmu_trace_has_maps(const struct rawpmu_trace *trace)
{
	return trace && trace->config.flags & RAWPMU_TRACE_MAPS;
}

/* The rest act on this CPU's rawpmu_traced, with interrupts off. */

static inline void rawpmu_trace_drain(struct rawpmu_thread *thread)
{
	if (!thread->parked)
		rawpmu_recorder_drain(&thread->ctx->trace->mode, &thread->history);
}

/* Gives up the recorder across kernel work that would upset it. */
static inline void rawpmu_trace_park(struct rawpmu_thread *thread)
{
	const struct rawpmu_recorder_mode *mode = &thread->ctx->trace->mode;

	if (thread->parked)
		return;
	rawpmu_recorder_stop(mode, &thread->history);
	if (mode->kernel)
		rawpmu_history_restart(&thread->history, true);
	thread->parked = true;
}

static inline void rawpmu_trace_unpark(struct rawpmu_thread *thread)
{
	if (!thread->parked)
		return;
	thread->parked = false;
	rawpmu_recorder_start(&thread->ctx->trace->mode, &thread->history);
}

/* Adds to a call stack a call that the kernel emulated, or with NULL an upcall. */
static inline void rawpmu_trace_push_call(struct rawpmu_thread *thread,
					  const struct rawpmu_branch *call)
{
	bool parked = thread->parked;

	rawpmu_trace_park(thread);
	rawpmu_history_push(&thread->history, &thread->ctx->trace->mode.shape, call);
	if (!parked)
		rawpmu_trace_unpark(thread);
}

#endif
