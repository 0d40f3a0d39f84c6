// SPDX-License-Identifier: GPL-2.0
/* The netlink family, and helpers for its replies and dumps. */
#include <linux/module.h>
#include <net/sock.h>

#include "compat/genetlink.h"
#include "core/control.h"
#include "core/notice.h"
#include "family.h"
#include "generated.h"

static const struct genl_multicast_group groups[] = {
	[RAWPMU_MONITOR_GROUP] = { .name = RAWPMU_MCGRP_MONITOR, RAWPMU_GROUP_FOR_ADMINS },
};

struct genl_family rawpmu_family __ro_after_init = {
	.name = RAWPMU_FAMILY_NAME,
	.version = RAWPMU_FAMILY_VERSION,
	.module = THIS_MODULE,
	.netnsok = true,
	.parallel_ops = true,
	.mcgrps = groups,
	.n_mcgrps = ARRAY_SIZE(groups),
};

bool rawpmu_netlink_is_loading(void)
{
	return READ_ONCE(THIS_MODULE->state) == MODULE_STATE_COMING;
}

int rawpmu_nl_dump_start(struct netlink_callback *cb)
{
	return rawpmu_netlink_is_loading() ? -ENODEV : 0;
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

void *rawpmu_netlink_dump_put(struct sk_buff *skb, struct netlink_callback *cb, u8 cmd)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &rawpmu_family,
			   NLM_F_MULTI, cmd);
}

struct dump_step {
	struct sk_buff *skb;
	struct netlink_callback *cb;
	int (*fill)(struct sk_buff *skb, struct netlink_callback *cb);
};

static int run_dump_step(struct rawpmu_request *req, void *arg)
{
	struct dump_step *step = arg;

	return step->fill(step->skb, step->cb);
}

int rawpmu_netlink_dump_in_worker(struct sk_buff *skb, struct netlink_callback *cb,
				  int (*fill)(struct sk_buff *skb, struct netlink_callback *cb))
{
	return rawpmu_control(NULL, run_dump_step, &(struct dump_step){ skb, cb, fill });
}

bool rawpmu_netlink_dump_capable(const struct netlink_callback *cb, int cap)
{
	const struct file *file = NETLINK_CB(cb->skb).sk->sk_socket->file;

	return ns_capable_noaudit(&init_user_ns, cap) && file &&
	       file_ns_capable(file, &init_user_ns, cap);
}
