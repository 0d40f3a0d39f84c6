// SPDX-License-Identifier: GPL-2.0
/* Setting a context up for tracing. */
#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "claim/claim.h"
#include "maps/file.h"
#include "record.h"
#include "setup.h"
#include "thread.h"

#define TRACE_FLAGS	(RAWPMU_TRACE_CHOSEN | RAWPMU_TRACE_NO_EXIT | RAWPMU_TRACE_DROP | \
			 RAWPMU_TRACE_NO_RING | RAWPMU_TRACE_TIMING | RAWPMU_TRACE_EXCLUSIVE | \
			 RING_FLAGS | RAWPMU_TRACE_NO_BRANCHES | RAWPMU_TRACE_RESTART | \
			 RAWPMU_TRACE_SAY_WHY)
#define RING_FLAGS	(RAWPMU_TRACE_MAPS | RAWPMU_TRACE_ARGS | RAWPMU_TRACE_IDENTITY | \
			 RAWPMU_TRACE_REPEATS | RAWPMU_TRACE_LAZY_MAPS)
#define MODE_FILTERS	(RAWPMU_BRANCH_USER | RAWPMU_BRANCH_KERNEL)
#define ALL_FILTERS	(MODE_FILTERS | RAWPMU_BRANCH_ANY | RAWPMU_BRANCH_CALL_STACK)

static int check_ring(struct rawpmu_request *req, struct rawpmu_trace_config *config)
{
	if (config->flags & RAWPMU_TRACE_NO_RING) {
		if (config->ring_size || config->wakeup_bytes || config->flags & RING_FLAGS)
			return rawpmu_refuse(req, -EINVAL,
					     "a ring size, map records or payloads are asked for, but no ring");
		return 0;
	}

	config->ring_size = config->ring_size ?: RAWPMU_DEFAULT_RING_SIZE;
	if (!is_power_of_2(config->ring_size) || config->ring_size < RAWPMU_MIN_RING_SIZE ||
	    config->ring_size > RAWPMU_MAX_RING_SIZE)
		return rawpmu_refuse(req, -EINVAL,
				     "the ring size %u is not a power of two from %u to %u",
				     config->ring_size, RAWPMU_MIN_RING_SIZE, RAWPMU_MAX_RING_SIZE);
	/* Pages can be larger than the smallest ring. The caller is told the size in use. */
	config->ring_size = max_t(u32, config->ring_size, PAGE_SIZE);
	if (config->wakeup_bytes > config->ring_size / 2)
		return rawpmu_refuse(req, -EINVAL, "the wake-up mark is past half of the ring");
	return 0;
}

static bool is_a_choice(const struct rawpmu_recorder_caps *caps, u32 kinds)
{
	const u32 *choice = caps->choices;

	while (choice && *choice && *choice != kinds)
		choice++;
	return !choice || *choice;
}

/* By the names that users type, which are perf's. */
static int refuse_filter(struct rawpmu_request *req, unsigned long lacking)
{
	static const char *const names[] = {
		"u", "k", "cond", "jump", "ind_jmp", "call", "ind_call", "any_ret", "call_stack",
	};
	unsigned int bit, length = 0;
	char list[64];

	for_each_set_bit(bit, &lacking, ARRAY_SIZE(names))
		length += scnprintf(list + length, sizeof(list) - length, ",%s", names[bit]);
	return rawpmu_refuse(req, -EOPNOTSUPP, "this CPU's branch recorder has no %s filter",
			     list + 1);
}

static int check_filter(struct rawpmu_request *req, const struct rawpmu_trace_config *config)
{
	const struct rawpmu_recorder_caps *caps = rawpmu_arch_recorder_caps();
	bool timed = config->flags & RAWPMU_TRACE_TIMING;
	u32 kinds = config->filter & RAWPMU_BRANCH_ANY;

	if (config->filter & ~ALL_FILTERS)
		return rawpmu_refuse(req, -EINVAL, "unknown filter bits %#x",
				     config->filter & ~ALL_FILTERS);
	if (config->filter & RAWPMU_BRANCH_CALL_STACK &&
	    (config->filter & (RAWPMU_BRANCH_KERNEL | RAWPMU_BRANCH_ANY) || timed))
		return rawpmu_refuse(req, -EINVAL,
				     "the call_stack filter goes with user mode only, and with no other filter or timing");
	if (caps->absence)
		return rawpmu_refuse(req, -ENODEV, "%s", caps->absence);
	if (config->filter & ~caps->filters)
		return refuse_filter(req, config->filter & ~caps->filters);
	if (kinds && !is_a_choice(caps, kinds))
		return refuse_filter(req, kinds);
	if (timed && !caps->timing)
		return rawpmu_refuse(req, -EOPNOTSUPP,
				     "this CPU's branch recorder has no mispredict or cycle data");
	if (config->depth > caps->depth)
		return rawpmu_refuse(req, -EOPNOTSUPP,
				     "a depth of %u is more than this CPU's %u branches",
				     config->depth, caps->depth);
	return 0;
}

/* Fills in the defaults of the filter and the depth. */
static int choose_mode(struct rawpmu_request *req, struct rawpmu_trace *trace)
{
	struct rawpmu_trace_config *config = &trace->config;
	int err = check_filter(req, config);

	if (err)
		return err;
	if (!(config->filter & MODE_FILTERS))
		config->filter |= RAWPMU_BRANCH_USER;
	if (!(config->filter & ~MODE_FILTERS))
		config->filter |= RAWPMU_BRANCH_ANY;
	config->depth = config->depth ?: rawpmu_arch_recorder_caps()->depth;

	trace->mode = (struct rawpmu_recorder_mode){
		.ctx = req->ctx,
		.shape.depth = config->depth,
		.shape.timed = config->flags & RAWPMU_TRACE_TIMING,
		.shape.call_stack = config->filter & RAWPMU_BRANCH_CALL_STACK,
		.shape.flags = config->flags & RAWPMU_TRACE_TIMING ? RAWPMU_FLAG_TIMING : 0,
		.kernel = config->filter & RAWPMU_BRANCH_KERNEL,
	};
	rawpmu_arch_recorder_prepare(&trace->mode, config->filter);
	return rawpmu_trace_permitted(req, trace);
}

static int choose_no_branches(struct rawpmu_request *req, struct rawpmu_trace *trace)
{
	struct rawpmu_trace_config *config = &trace->config;

	if (config->filter || config->depth ||
	    config->flags & (RAWPMU_TRACE_TIMING | RAWPMU_TRACE_EXCLUSIVE | RAWPMU_TRACE_NO_RING))
		return rawpmu_refuse(req, -EINVAL,
				     "a trace without branches needs a ring, and takes no filter, depth, timing or exclusive use");
	/* Its histories stay empty, and so never overrun this depth. */
	trace->mode = (struct rawpmu_recorder_mode){ .ctx = req->ctx, .shape.depth = 1 };
	if (config->flags & RAWPMU_TRACE_SAY_WHY && rawpmu_arch_recorder_caps()->absence)
		trace->mode.shape.flags = RAWPMU_FLAG_NO_RECORDER;
	return 0;
}

static int prepare(struct rawpmu_request *req, struct rawpmu_trace *trace)
{
	struct rawpmu_trace_config *config = &trace->config;
	int err;

	if (config->flags & ~TRACE_FLAGS)
		return rawpmu_refuse(req, -EINVAL, "unknown trace flags %#x",
				     config->flags & ~TRACE_FLAGS);
	err = check_ring(req, config);
	if (err)
		return err;
	err = rawpmu_trace_has_branches(trace) ? choose_mode(req, trace) :
						 choose_no_branches(req, trace);
	if (err || !rawpmu_trace_has_ring(trace))
		return err;

	if (config->flags & RAWPMU_TRACE_ARGS)
		trace->args_room = min_t(u32, RAWPMU_MAX_ARGS_SIZE, config->ring_size / 4);
	err = rawpmu_queue_init(req, &trace->queue, config, &rawpmu_record_slots_ops);
	if (!err)
		trace->user_ns = get_user_ns(current_user_ns());
	return err;
}

static bool needs_claim(const struct rawpmu_trace *trace)
{
	return trace->mode.needs_claim || trace->config.flags & RAWPMU_TRACE_EXCLUSIVE;
}

static int acquire(struct rawpmu_request *req, struct rawpmu_trace *trace)
{
	int err;

	trace->reg_lock.cpus = cpu_possible_mask;
	trace->reg_lock.shared = trace->mode.units;
	trace->reg_lock.purpose = "tracing";
	err = rawpmu_reg_lock(req, &trace->reg_lock);
	if (err || !needs_claim(trace))
		return err;

	if (trace->mode.needs_claim)
		err = rawpmu_require(req, CAP_PERFMON,
				     "this filter takes the PMU from perf, which");
	err = err ?: rawpmu_claim_take_binding(req);
	if (err)
		rawpmu_reg_unlock(&trace->reg_lock);
	return err;
}

void rawpmu_trace_release(struct rawpmu_context *ctx, struct rawpmu_trace *trace)
{
	if (!trace)
		return;
	rawpmu_reg_unlock(&trace->reg_lock);
	if (needs_claim(trace))
		rawpmu_claim_drop(ctx);
}

static int install(struct rawpmu_request *req, void *trace)
{
	struct rawpmu_context *ctx = req->ctx;
	int err;

	if (ctx->trace || ctx->following)
		return rawpmu_refuse(req, -EINVAL, "tracing is set up once, before attaching");
	err = acquire(req, trace);
	if (err)
		return err;
	ctx->features[RAWPMU_FEATURE_TRACE] = &rawpmu_trace_feature;
	smp_store_release(&ctx->trace, trace); /* pairs with rawpmu_trace_mmap() */
	return 0;
}

int rawpmu_trace_setup(struct rawpmu_request *req, struct rawpmu_trace_config *config)
{
	struct rawpmu_trace *trace = kzalloc(sizeof(*trace), GFP_KERNEL_ACCOUNT);
	int err;

	if (!trace)
		return -ENOMEM;
	trace->config = *config;

	err = prepare(req, trace);
	if (err)
		goto free;
	/* Before the install, after which another thread may end the trace. */
	*config = trace->config;
	err = rawpmu_control(req, install, trace);
	if (err)
		goto close;
	return 0;

close:
	rawpmu_trace_close(trace);
free:
	kfree(trace);
	return err;
}

static int uninstall(struct rawpmu_request *req, void *arg)
{
	struct rawpmu_context *ctx = req->ctx;
	struct rawpmu_trace **trace = arg;

	if (!ctx->trace)
		return 0;
	/* The worker must not wait for a user's thread, which holds this while it maps the ring. */
	if (!ctx->following && mutex_trylock(&ctx->ring_lock)) {
		if (!ctx->ring_mapped) {
			*trace = ctx->trace;
			WRITE_ONCE(ctx->trace, NULL);
		}
		mutex_unlock(&ctx->ring_lock);
	}
	if (!*trace)
		return rawpmu_refuse(req, -EINVAL,
				     "once the ring was mapped or threads attached, only closing ends the tracing");
	ctx->features[RAWPMU_FEATURE_TRACE] = NULL;
	rawpmu_trace_release(ctx, *trace);
	return 0;
}

int rawpmu_trace_end(struct rawpmu_request *req, struct rawpmu_trace_end *args)
{
	struct rawpmu_trace *trace = NULL;
	int err;

	if (args->reserved)
		return -EINVAL;
	err = rawpmu_control(req, uninstall, &trace);
	rawpmu_trace_close(trace);
	kfree(trace);
	return err;
}

int rawpmu_trace_mmap(struct rawpmu_request *req, struct vm_area_struct *vma)
{
	struct rawpmu_context *ctx = req->ctx;
	struct rawpmu_trace *trace;
	int err = -EINVAL;

	mutex_lock(&ctx->ring_lock);
	trace = smp_load_acquire(&ctx->trace); /* pairs with install() */
	if (rawpmu_trace_has_ring(trace))
		err = rawpmu_trace_permitted(req, trace) ?:
		      rawpmu_ring_mmap(&trace->queue.ring, vma);
	if (!err)
		smp_store_release(&ctx->ring_mapped, true); /* pairs with queue_of() */
	mutex_unlock(&ctx->ring_lock);
	return err;
}

/* For callers with no lock. NULL while the trace can still be ended, and so has no reader. */
static struct rawpmu_queue *queue_of(struct rawpmu_context *ctx)
{
	/* Each pairs with the release that sets it. */
	if (!smp_load_acquire(&ctx->ring_mapped) && !smp_load_acquire(&ctx->had_threads))
		return NULL;
	return rawpmu_trace_has_ring(ctx->trace) ? &ctx->trace->queue : NULL;
}

__poll_t rawpmu_trace_poll(struct rawpmu_context *ctx)
{
	struct rawpmu_queue *queue = queue_of(ctx);

	return queue ? rawpmu_queue_poll(queue) : 0;
}

int rawpmu_trace_open_mapped(struct rawpmu_request *req, struct rawpmu_open_mapped *args)
{
	struct rawpmu_queue *queue = queue_of(req->ctx);

	if (!queue || args->reserved)
		return -EINVAL;
	return rawpmu_mapped_file_open(req, queue, args->file_id);
}

void rawpmu_trace_close(struct rawpmu_trace *trace)
{
	if (!rawpmu_trace_has_ring(trace))
		return;
	rawpmu_queue_destroy(&trace->queue);
	put_user_ns(trace->user_ns);
}
