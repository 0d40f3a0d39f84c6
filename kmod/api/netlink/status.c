// SPDX-License-Identifier: GPL-2.0
/* What the machine has and who is using it, over netlink. */
#include <linux/cred.h>

#include "claim/claim.h"
#include "family.h"
#include "generated.h"
#include "trace/trace.h"

static int get_claim_state(struct rawpmu_request *req, void *unused)
{
	return rawpmu_claim_state();
}

static int put_caps(struct sk_buff *skb)
{
	const struct rawpmu_recorder_caps *caps = rawpmu_arch_recorder_caps();
	u32 claim = rawpmu_control(NULL, get_claim_state, NULL);
	const u32 *choice;

	for (choice = caps->choices; choice && *choice; choice++) {
		if (nla_put_u32(skb, RAWPMU_A_CAPS_FILTER_CHOICE, *choice))
			return -EMSGSIZE;
	}
	return nla_put_u32(skb, RAWPMU_A_CAPS_CLAIM, claim) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_RECORDER, caps->kind) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_DEPTH, caps->depth) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_FILTERS, caps->filters) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_TIMING, caps->timing) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_READOUT, rawpmu_arch_recorder_readout()) ||
	       (caps->absence &&
		nla_put_string(skb, RAWPMU_A_CAPS_NO_RECORDER_REASON, caps->absence));
}

int rawpmu_nl_caps_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	struct sk_buff *reply = rawpmu_netlink_reply_new(info, GENLMSG_DEFAULT_SIZE);

	if (!reply)
		return -ENOMEM;
	if (put_caps(reply)) {
		nlmsg_free(reply);
		return -EMSGSIZE;
	}
	return rawpmu_netlink_reply_send(reply, info);
}

static int put_trace(struct sk_buff *skb, const struct rawpmu_trace *trace)
{
	return nla_put_u32(skb, RAWPMU_A_CONTEXT_FILTER, trace->config.filter) ||
	       nla_put_u32(skb, RAWPMU_A_CONTEXT_DEPTH, trace->config.depth) ||
	       nla_put_u32(skb, RAWPMU_A_CONTEXT_RING_SIZE, trace->config.ring_size) ||
	       nla_put_u64_64bit(skb, RAWPMU_A_CONTEXT_RECORDS, READ_ONCE(trace->queue.sent),
				 RAWPMU_A_CONTEXT_PAD) ||
	       nla_put_u64_64bit(skb, RAWPMU_A_CONTEXT_LOST, READ_ONCE(trace->queue.lost),
				 RAWPMU_A_CONTEXT_PAD);
}

static int put_context(struct sk_buff *skb, struct netlink_callback *cb,
		       struct rawpmu_context *ctx)
{
	void *header = rawpmu_netlink_dump_put(skb, cb, RAWPMU_CMD_CONTEXT_GET);

	if (!header)
		return -EMSGSIZE;
	if (nla_put_u64_64bit(skb, RAWPMU_A_CONTEXT_ID, ctx->id, RAWPMU_A_CONTEXT_PAD) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_PID,
			ctx->is_kept ? 0 : rawpmu_visible_pid(ctx->opener)) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_UID, from_kuid_munged(current_user_ns(), ctx->uid)) ||
	    nla_put_string(skb, RAWPMU_A_CONTEXT_COMM, ctx->comm) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_THREADS, atomic_read(&ctx->nr_threads)) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_CLAIM, rawpmu_claim_state_of(ctx)) ||
	    (ctx->is_kept && nla_put_flag(skb, RAWPMU_A_CONTEXT_KEPT)) ||
	    (ctx->trace && put_trace(skb, ctx->trace))) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static int put_contexts(struct sk_buff *skb, struct netlink_callback *cb)
{
	bool everyones = rawpmu_netlink_dump_capable(cb, CAP_SYS_ADMIN);
	long *last_id = &cb->args[0];
	struct rawpmu_context *ctx;

	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		if (ctx->id <= *last_id || !(everyones || uid_eq(ctx->uid, current_euid())))
			continue;
		if (put_context(skb, cb, ctx))
			break;
		*last_id = ctx->id;
	}
	return skb->len;
}

int rawpmu_nl_context_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb)
{
	return rawpmu_netlink_dump_in_worker(skb, cb, put_contexts);
}
