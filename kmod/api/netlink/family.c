// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family, as uapi/rawpmu.yaml describes it. */
#include <linux/module.h>

#include "claim/claim.h"
#include "compat/genetlink.h"
#include "core/notice.h"
#include "count.h"
#include "family.h"
#include "msr.h"
#include "trace/trace.h"

int rawpmu_netlink_refuse_while_loading(struct netlink_callback *unused)
{
	return READ_ONCE(THIS_MODULE->state) == MODULE_STATE_COMING ? -ENODEV : 0;
}

struct sk_buff *rawpmu_netlink_reply_new(struct genl_info *info, size_t size)
{
	struct sk_buff *reply = genlmsg_new(size, GFP_KERNEL);

	if (reply && !genlmsg_put_reply(reply, info, &rawpmu_family, 0, info->genlhdr->cmd)) {
		nlmsg_free(reply);
		return NULL;
	}
	return reply;
}

int rawpmu_netlink_reply_send(struct sk_buff *reply, struct genl_info *info)
{
	nlmsg_end(reply, (struct nlmsghdr *)reply->data);
	return genlmsg_reply(reply, info);
}

struct dump_step {
	struct sk_buff *skb;
	struct netlink_callback *dump;
	int (*fill)(struct sk_buff *skb, struct netlink_callback *dump);
};

static int run_dump_step(struct rawpmu_call *call, void *arg)
{
	struct dump_step *step = arg;

	return step->fill(step->skb, step->dump);
}

int rawpmu_netlink_dump_in_worker(struct sk_buff *skb, struct netlink_callback *dump,
				  int (*fill)(struct sk_buff *skb, struct netlink_callback *dump))
{
	return rawpmu_control(NULL, run_dump_step, &(struct dump_step){ skb, dump, fill });
}

static int get_claim_state(struct rawpmu_call *call, void *unused)
{
	return rawpmu_claim_state();
}

static int put_caps(struct sk_buff *skb)
{
	const struct rawpmu_recorder_caps *caps = rawpmu_recorder_caps();
	u32 claim = rawpmu_control(NULL, get_claim_state, NULL);

	return nla_put_u32(skb, RAWPMU_A_CAPS_CLAIM, claim) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_RECORDER, caps->kind) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_DEPTH, caps->depth) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_FILTERS, caps->filters) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_TIMING, caps->timing) ||
	       (caps->absence &&
		nla_put_string(skb, RAWPMU_A_CAPS_NO_RECORDER_REASON, caps->absence));
}

static int caps_get(struct sk_buff *request, struct genl_info *info)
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

static int put_context(struct sk_buff *skb, struct netlink_callback *dump,
		       struct rawpmu_context *ctx)
{
	void *header = genlmsg_put(skb, NETLINK_CB(dump->skb).portid, dump->nlh->nlmsg_seq,
				   &rawpmu_family, NLM_F_MULTI, RAWPMU_CMD_CONTEXT_GET);

	if (!header)
		return -EMSGSIZE;
	if (nla_put_u64_64bit(skb, RAWPMU_A_CONTEXT_ID, ctx->id, RAWPMU_A_CONTEXT_PAD) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_PID,
			ctx->is_modules ? 0 : rawpmu_visible_pid(ctx->opener)) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_UID, from_kuid_munged(current_user_ns(), ctx->uid)) ||
	    nla_put_string(skb, RAWPMU_A_CONTEXT_COMM, ctx->comm) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_THREADS, atomic_read(&ctx->nr_threads)) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_CLAIM, rawpmu_claim_state_of(ctx)) ||
	    (ctx->is_modules && nla_put_flag(skb, RAWPMU_A_CONTEXT_KEPT)) ||
	    (ctx->trace && put_trace(skb, ctx->trace))) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static int put_contexts(struct sk_buff *skb, struct netlink_callback *dump)
{
	bool everyones = rawpmu_netlink_dump_capable(dump, CAP_SYS_ADMIN);
	long *last_id = &dump->args[0];
	struct rawpmu_context *ctx;

	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		if (ctx->id <= *last_id || !(everyones || uid_eq(ctx->uid, current_euid())))
			continue;
		if (put_context(skb, dump, ctx))
			break;
		*last_id = ctx->id;
	}
	return skb->len;
}

static int context_dump(struct sk_buff *skb, struct netlink_callback *dump)
{
	return rawpmu_netlink_dump_in_worker(skb, dump, put_contexts);
}

static const struct genl_ops operations[] = {
	{ .cmd = RAWPMU_CMD_CAPS_GET, .doit = caps_get },
	{
		.cmd = RAWPMU_CMD_CONTEXT_GET,
		.start = rawpmu_netlink_refuse_while_loading,
		.dumpit = context_dump,
	},
	{
		.cmd = RAWPMU_CMD_MSR_BATCH,
		.doit = rawpmu_netlink_msr_batch,
		.policy = rawpmu_msr_batch_policy,
		.maxattr = ARRAY_SIZE(rawpmu_msr_batch_policy) - 1,
	},
	{
		.cmd = RAWPMU_CMD_MSR_RESTORE,
		.doit = rawpmu_netlink_msr_restore,
		.policy = rawpmu_msr_restore_policy,
		.maxattr = ARRAY_SIZE(rawpmu_msr_restore_policy) - 1,
	},
	{
		.cmd = RAWPMU_CMD_HELD_GET,
		.start = rawpmu_netlink_held_start,
		.dumpit = rawpmu_netlink_held_dump,
	},
	{
		.cmd = RAWPMU_CMD_COUNT_START,
		.doit = rawpmu_netlink_count_start,
		.policy = rawpmu_count_start_policy,
		.maxattr = ARRAY_SIZE(rawpmu_count_start_policy) - 1,
	},
	{
		.cmd = RAWPMU_CMD_COUNT_GET,
		.doit = rawpmu_netlink_count_get,
		.policy = rawpmu_count_get_policy,
		.maxattr = ARRAY_SIZE(rawpmu_count_get_policy) - 1,
	},
	{ .cmd = RAWPMU_CMD_COUNT_END, .doit = rawpmu_netlink_count_end },
	{
		.cmd = RAWPMU_CMD_CORE_GET,
		.start = rawpmu_netlink_refuse_while_loading,
		.dumpit = rawpmu_netlink_core_dump,
	},
};

static const struct genl_multicast_group groups[] = {
	[RAWPMU_MONITOR_GROUP] = { .name = RAWPMU_MCGRP_MONITOR, RAWPMU_GROUP_FOR_ADMINS },
};

struct genl_family rawpmu_family __ro_after_init = {
	.name = RAWPMU_FAMILY_NAME,
	.version = RAWPMU_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

int __init rawpmu_netlink_init(void)
{
	int err = rawpmu_netlink_sockets_init();

	if (err)
		return err;
	err = genl_register_family(&rawpmu_family);
	if (err)
		rawpmu_netlink_sockets_exit();
	return err;
}

void rawpmu_netlink_exit(void)
{
	rawpmu_notice_exit();
	genl_unregister_family(&rawpmu_family);
	rawpmu_netlink_sockets_exit();
}
