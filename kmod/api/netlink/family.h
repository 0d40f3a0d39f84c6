/* SPDX-License-Identifier: GPL-2.0 */
/* The netlink family, and what its operations share in making replies and dumps. */
#ifndef RAWPMU_API_NETLINK_FAMILY_H
#define RAWPMU_API_NETLINK_FAMILY_H

#include <linux/rawpmu_netlink.h>
#include <net/genetlink.h>

extern struct genl_family rawpmu_family;

/* Loading can still fail after the family is registered, whatever pins the module. */
bool rawpmu_netlink_is_loading(void);

/* Starts a reply with room for @size bytes of attributes. NULL without memory. */
struct sk_buff *rawpmu_netlink_reply_new(struct genl_info *info, size_t size);

/* Ends it and sends it. */
int rawpmu_netlink_reply_send(struct sk_buff *reply, struct genl_info *info);

/* Starts the next message of a dump, for genlmsg_end() or genlmsg_cancel(). NULL if full. */
void *rawpmu_netlink_dump_put(struct sk_buff *skb, struct netlink_callback *cb, u8 cmd);

/* The body of a .dumpit whose @fill needs rawpmu_control_lock. */
int rawpmu_netlink_dump_in_worker(struct sk_buff *skb, struct netlink_callback *cb,
				  int (*fill)(struct sk_buff *skb, struct netlink_callback *cb));

/* Whether both the socket's opener and the caller have @cap. It leaves no audit record. */
bool rawpmu_netlink_dump_capable(const struct netlink_callback *cb, int cap);

#endif
