// SPDX-License-Identifier: GPL-2.0
/*
 * Kept writes are in contexts of the module's own, each of which exists while it holds
 * any. Privileged writers share one. Every other user has its own, and is charged for it.
 */
#include <linux/cred.h>
#include <linux/module.h>

#include "kept.h"
#include "saved.h"
#include "write.h"

static bool is_callers(const struct rawpmu_context *ctx, bool by_member)
{
	if (!ctx->is_kept)
		return false;
	if (rawpmu_saved_has_privileged(ctx))
		return !by_member;
	return by_member && uid_eq(ctx->uid, current_euid());
}

static struct rawpmu_context *find_or_create(bool by_member)
{
	struct rawpmu_context *ctx;

	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		if (is_callers(ctx, by_member))
			return ctx;
	}
	ctx = rawpmu_context_create(NULL);
	if (!IS_ERR(ctx))
		ctx->is_kept = true;
	return ctx;
}

/* With no register left, it has dropped its claim too. */
void rawpmu_kept_close_if_empty(struct rawpmu_context *ctx)
{
	if (!ctx->is_kept || !list_empty(&ctx->saved_msrs))
		return;
	rawpmu_context_remove(ctx);
	rawpmu_context_put(ctx);
}

static int write_in_kept_context(struct rawpmu_request *req, void *arg)
{
	struct rawpmu_context *callers = req->ctx, *kept;
	struct rawpmu_msr_job *job = arg;
	int err;

	kept = find_or_create(job->by_member);
	if (IS_ERR(kept))
		return rawpmu_refuse_context(req, PTR_ERR(kept));
	req->ctx = kept;
	err = rawpmu_msr_write(req, job);
	req->ctx = callers;
	rawpmu_kept_close_if_empty(kept);
	return err;
}

int rawpmu_kept_write(struct rawpmu_request *req, struct rawpmu_msr_job *job)
{
	int err;

	/* A netlink request can still arrive after unloading has closed those contexts. */
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	err = rawpmu_control(req, write_in_kept_context, job);
	module_put(THIS_MODULE);
	return err;
}

static int restore(struct rawpmu_request *req, void *by_member)
{
	struct rawpmu_context *ctx, *next;
	int err = 0;

	list_for_each_entry_safe(ctx, next, &rawpmu_contexts, node) {
		if (*(bool *)by_member ? is_callers(ctx, true) : ctx->is_kept) {
			err = rawpmu_saved_restore(req, ctx) ?: err;
			rawpmu_kept_close_if_empty(ctx);
		}
	}
	return err;
}

int rawpmu_kept_restore(struct rawpmu_request *req, bool by_member)
{
	return rawpmu_control(req, restore, &by_member);
}
