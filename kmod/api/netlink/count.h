/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_NETLINK_COUNT_H
#define RAWPMU_NETLINK_COUNT_H

#include "family.h"

extern const struct nla_policy rawpmu_count_start_policy[RAWPMU_A_COUNT_UNCHECKED + 1];
extern const struct nla_policy rawpmu_count_get_policy[RAWPMU_A_COUNT_CPU + 1];

int rawpmu_netlink_count_start(struct sk_buff *request, struct genl_info *info);
int rawpmu_netlink_count_get(struct sk_buff *request, struct genl_info *info);
int rawpmu_netlink_count_end(struct sk_buff *request, struct genl_info *info);
int rawpmu_netlink_core_dump(struct sk_buff *skb, struct netlink_callback *dump);

#endif
