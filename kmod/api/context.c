// SPDX-License-Identifier: GPL-2.0
/* The one place that knows everything that a context can own. */
#include "claim/claim.h"
#include "context.h"
#include "count/count.h"
#include "count/requests.h"
#include "msr/msr.h"
#include "task/detach.h"
#include "task/scope.h"
#include "trace/setup.h"

/* Ended threads can use these until RCU has freed them. */
static void release(struct rawpmu_context *ctx)
{
	rawpmu_count_put(ctx->count);
	kfree(ctx->trace);
	kfree(ctx->scope);
}

struct rawpmu_context *rawpmu_context_open(void)
{
	return rawpmu_context_create(release);
}

static int undo_all(struct rawpmu_request *req, void *arg)
{
	struct rawpmu_context *ctx = arg;

	rawpmu_detach_close(ctx);
	rawpmu_count_close(ctx);
	rawpmu_trace_release(ctx, ctx->trace);
	if (RAWPMU_HAS_MSRS)
		rawpmu_msr_close(ctx);
	rawpmu_claim_close(ctx);
	rawpmu_context_remove(ctx);
	return 0;
}

void rawpmu_context_close(struct rawpmu_context *ctx)
{
	rawpmu_control(NULL, undo_all, ctx);

	/* No probe can reach the context now. Task work and snapshots still can. */
	if (ctx->scope)
		rawpmu_scope_destroy(ctx->scope);
	irq_work_sync(&ctx->wakeup);
	rawpmu_trace_close(ctx->trace);
	rawpmu_context_put(ctx);
}
