// SPDX-License-Identifier: GPL-2.0
/* Setting a context up for tracing. */
#include <linux/log2.h>
#include <linux/slab.h>

#include "record.h"
#include "trace.h"

#define TRACE_FLAGS	(RAWPMU_TRACE_CHOSEN | RAWPMU_TRACE_NO_EXIT | RAWPMU_TRACE_DROP | \
			 RAWPMU_TRACE_NO_RING | RAWPMU_TRACE_TIMING | RAWPMU_TRACE_EXCLUSIVE | \
			 RAWPMU_TRACE_MAPS)

int rawpmu_trace_permitted(struct rawpmu_call *call, const struct rawpmu_trace *trace)
{
	return trace->mode.kernel ? rawpmu_require_kernel_data(call) : 0;
}

static int check_ring(struct rawpmu_call *call, struct rawpmu_trace_config *config)
{
	if (config->flags & RAWPMU_TRACE_NO_RING) {
		if (config->ring_size || config->wakeup_bytes || config->flags & RAWPMU_TRACE_MAPS)
			return rawpmu_refuse(call, -EINVAL,
					     "a ring size or map records are asked for, but no ring");
		return 0;
	}

	config->ring_size = config->ring_size ?: RAWPMU_DEFAULT_RING_SIZE;
	if (!is_power_of_2(config->ring_size) || config->ring_size < RAWPMU_MIN_RING_SIZE ||
	    config->ring_size > RAWPMU_MAX_RING_SIZE)
		return rawpmu_refuse(call, -EINVAL,
				     "the ring size %u is not a power of two from %u to %u",
				     config->ring_size, RAWPMU_MIN_RING_SIZE, RAWPMU_MAX_RING_SIZE);
	if (config->wakeup_bytes > config->ring_size / 2)
		return rawpmu_refuse(call, -EINVAL, "the wake-up mark is past half of the ring");
	return 0;
}

static int prepare(struct rawpmu_call *call, struct rawpmu_trace *trace)
{
	struct rawpmu_trace_config *config = &trace->config;
	int err;

	if (config->flags & ~TRACE_FLAGS)
		return rawpmu_refuse(call, -EINVAL, "unknown trace flags %#x",
				     config->flags & ~TRACE_FLAGS);
	err = check_ring(call, config) ?:
	      rawpmu_recorder_choose(call, config, &trace->mode) ?:
	      rawpmu_trace_permitted(call, trace);
	if (err || !rawpmu_trace_has_ring(trace))
		return err;
	return rawpmu_queue_init(call, &trace->queue, config,
				 rawpmu_record_size(&trace->mode.shape, config->depth));
}

static bool needs_claim(const struct rawpmu_trace *trace)
{
	return trace->mode.needs_claim || trace->config.flags & RAWPMU_TRACE_EXCLUSIVE;
}

static int acquire(struct rawpmu_call *call, struct rawpmu_trace *trace)
{
	int err;

	trace->hold.cpus = cpu_possible_mask;
	trace->hold.shared = RAWPMU_UNIT_RECORDER;
	trace->hold.purpose = "tracing";
	err = rawpmu_hold_take(call, &trace->hold);
	if (err || !needs_claim(trace))
		return err;

	if (trace->mode.needs_claim)
		err = rawpmu_require(call, CAP_PERFMON,
				     "this filter takes the PMU from perf, which");
	err = err ?: rawpmu_claim_take_binding(call);
	if (err)
		rawpmu_hold_drop(&trace->hold);
	return err;
}

void rawpmu_trace_release(struct rawpmu_context *ctx, struct rawpmu_trace *trace)
{
	rawpmu_hold_drop(&trace->hold);
	if (needs_claim(trace))
		rawpmu_claim_drop(ctx);
}

static int install(struct rawpmu_call *call, void *trace)
{
	struct rawpmu_context *ctx = call->ctx;
	int err;

	if (ctx->trace || ctx->hooked)
		return rawpmu_refuse(call, -EINVAL, "tracing is set up once, before attaching");
	err = acquire(call, trace);
	if (!err)
		smp_store_release(&ctx->trace, trace); /* for rawpmu_trace_mmap() */
	return err;
}

int rawpmu_trace_setup(struct rawpmu_call *call, struct rawpmu_trace_config *config)
{
	struct rawpmu_trace *trace = kzalloc(sizeof(*trace), GFP_KERNEL_ACCOUNT);
	int err;

	if (!trace)
		return -ENOMEM;
	trace->config = *config;

	err = prepare(call, trace);
	if (err)
		goto free;
	/* Before the install, after which another thread may end the trace. */
	*config = trace->config;
	err = rawpmu_control(call, install, trace);
	if (err)
		goto close;
	return 0;

close:
	rawpmu_trace_close(trace);
free:
	kfree(trace);
	return err;
}

static int uninstall(struct rawpmu_call *call, void *arg)
{
	struct rawpmu_context *ctx = call->ctx;
	struct rawpmu_trace **trace = arg;

	if (!ctx->trace)
		return 0;
	/* Only a try: its holder is a user's thread, which is mapping the ring. */
	if (!ctx->hooked && mutex_trylock(&ctx->ring_lock)) {
		if (!ctx->ring_mapped) {
			*trace = ctx->trace;
			WRITE_ONCE(ctx->trace, NULL);
		}
		mutex_unlock(&ctx->ring_lock);
	}
	if (!*trace)
		return rawpmu_refuse(call, -EINVAL,
				     "once the ring was mapped or threads attached, only closing ends the tracing");
	rawpmu_trace_release(ctx, *trace);
	return 0;
}

int rawpmu_trace_end(struct rawpmu_call *call, struct rawpmu_trace_end *request)
{
	struct rawpmu_trace *trace = NULL;
	int err;

	if (request->reserved)
		return -EINVAL;
	err = rawpmu_control(call, uninstall, &trace);
	rawpmu_trace_close(trace);
	kfree(trace);
	return err;
}

int rawpmu_trace_mmap(struct rawpmu_call *call, struct vm_area_struct *vma)
{
	struct rawpmu_context *ctx = call->ctx;
	struct rawpmu_trace *trace;
	int err = -EINVAL;

	mutex_lock(&ctx->ring_lock);
	trace = smp_load_acquire(&ctx->trace); /* pairs with install() */
	if (rawpmu_trace_has_ring(trace))
		err = rawpmu_trace_permitted(call, trace) ?:
		      rawpmu_ring_mmap(&trace->queue.ring, vma);
	if (!err)
		smp_store_release(&ctx->ring_mapped, true); /* for rawpmu_trace_with_ring() */
	mutex_unlock(&ctx->ring_lock);
	return err;
}

void rawpmu_trace_close(struct rawpmu_trace *trace)
{
	if (rawpmu_trace_has_ring(trace))
		rawpmu_queue_destroy(&trace->queue);
}
