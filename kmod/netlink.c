// SPDX-License-Identifier: GPL-2.0
/* The generic netlink family, as uapi/rawpmu.yaml describes it. */
#include <linux/module.h>
#include <linux/rawpmu_netlink.h>
#include <net/genetlink.h>

#include "netlink.h"
#include "trace.h"

static struct genl_family family;

static int put_caps(struct sk_buff *skb)
{
	const struct rawpmu_recorder_caps *caps = rawpmu_recorder_caps();

	return nla_put_u32(skb, RAWPMU_A_CAPS_RECORDER, caps->kind) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_DEPTH, caps->depth) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_FILTERS, caps->filters) ||
	       nla_put_u32(skb, RAWPMU_A_CAPS_TIMING, caps->timing) ||
	       (caps->absence &&
		nla_put_string(skb, RAWPMU_A_CAPS_NO_RECORDER_REASON, caps->absence));
}

static int caps_get(struct sk_buff *request, struct genl_info *info)
{
	struct sk_buff *reply = genlmsg_new(GENLMSG_DEFAULT_SIZE, GFP_KERNEL);
	void *header;

	if (!reply)
		return -ENOMEM;
	header = genlmsg_put_reply(reply, info, &family, 0, RAWPMU_CMD_CAPS_GET);
	if (!header || put_caps(reply)) {
		nlmsg_free(reply);
		return -EMSGSIZE;
	}
	genlmsg_end(reply, header);
	return genlmsg_reply(reply, info);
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
				   &family, NLM_F_MULTI, RAWPMU_CMD_CONTEXT_GET);

	if (!header)
		return -EMSGSIZE;
	if (nla_put_u64_64bit(skb, RAWPMU_A_CONTEXT_ID, ctx->id, RAWPMU_A_CONTEXT_PAD) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_PID, task_tgid_vnr(ctx->opener)) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_UID, from_kuid_munged(current_user_ns(), ctx->uid)) ||
	    nla_put_string(skb, RAWPMU_A_CONTEXT_COMM, ctx->comm) ||
	    nla_put_u32(skb, RAWPMU_A_CONTEXT_THREADS, atomic_read(&ctx->nr_threads)) ||
	    (ctx->trace && put_trace(skb, ctx->trace))) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static int context_dump(struct sk_buff *skb, struct netlink_callback *dump)
{
	bool everyones = ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN) &&
			 netlink_capable(dump->skb, CAP_SYS_ADMIN);
	long *last_id = &dump->args[0];
	struct rawpmu_context *ctx;

	mutex_lock(&rawpmu_control_lock);
	list_for_each_entry(ctx, &rawpmu_contexts, node) {
		if (ctx->id <= *last_id || !(everyones || uid_eq(ctx->uid, current_euid())))
			continue;
		if (put_context(skb, dump, ctx))
			break;
		*last_id = ctx->id;
	}
	mutex_unlock(&rawpmu_control_lock);
	return skb->len;
}

static const struct genl_ops operations[] = {
	{ .cmd = RAWPMU_CMD_CAPS_GET, .doit = caps_get },
	{ .cmd = RAWPMU_CMD_CONTEXT_GET, .dumpit = context_dump },
};

static struct genl_family family __ro_after_init = {
	.name = RAWPMU_FAMILY_NAME,
	.version = RAWPMU_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.ops = operations,
	.n_ops = ARRAY_SIZE(operations),
};

int __init rawpmu_netlink_init(void)
{
	return genl_register_family(&family);
}

void rawpmu_netlink_exit(void)
{
	genl_unregister_family(&family);
}
