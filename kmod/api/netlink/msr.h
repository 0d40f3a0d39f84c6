/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_NETLINK_MSR_H
#define RAWPMU_NETLINK_MSR_H

#include "family.h"

extern const struct nla_policy rawpmu_msr_batch_policy[RAWPMU_A_MSR_KEEP + 1];
extern const struct nla_policy rawpmu_msr_restore_policy[RAWPMU_A_MSR_KEEP + 1];

int rawpmu_netlink_msr_batch(struct sk_buff *request, struct genl_info *info);
int rawpmu_netlink_msr_restore(struct sk_buff *request, struct genl_info *info);
int rawpmu_netlink_held_start(struct netlink_callback *dump);
int rawpmu_netlink_held_dump(struct sk_buff *skb, struct netlink_callback *dump);

#endif
