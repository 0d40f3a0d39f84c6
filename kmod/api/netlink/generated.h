/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* Do not edit directly, auto-generated from: */
/*	uapi/rawpmu.yaml */
/* YNL-GEN kernel header */

#ifndef _LINUX_RAWPMU_GEN_H
#define _LINUX_RAWPMU_GEN_H

#include <net/netlink.h>
#include <net/genetlink.h>

#include <linux/rawpmu_netlink.h>

/* Common nested types */
extern const struct nla_policy rawpmu_event_nl_policy[RAWPMU_A_EVENT_SECOND_CODE + 1];
extern const struct nla_policy rawpmu_msr_op_nl_policy[RAWPMU_A_MSR_OP_NO_UNDO + 1];

/* Ops table for rawpmu */
extern const struct genl_ops rawpmu_nl_ops[9];

int rawpmu_nl_dump_start(struct netlink_callback *cb);
int rawpmu_nl_held_get_start(struct netlink_callback *cb);

int rawpmu_nl_caps_get_doit(struct sk_buff *skb, struct genl_info *info);
int rawpmu_nl_context_get_dumpit(struct sk_buff *skb,
				 struct netlink_callback *cb);
int rawpmu_nl_msr_batch_doit(struct sk_buff *skb, struct genl_info *info);
int rawpmu_nl_msr_restore_doit(struct sk_buff *skb, struct genl_info *info);
int rawpmu_nl_held_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);
int rawpmu_nl_count_start_doit(struct sk_buff *skb, struct genl_info *info);
int rawpmu_nl_count_get_doit(struct sk_buff *skb, struct genl_info *info);
int rawpmu_nl_count_end_doit(struct sk_buff *skb, struct genl_info *info);
int rawpmu_nl_core_get_dumpit(struct sk_buff *skb, struct netlink_callback *cb);

enum {
	RAWPMU_NLGRP_MONITOR,
};

#endif /* _LINUX_RAWPMU_GEN_H */
