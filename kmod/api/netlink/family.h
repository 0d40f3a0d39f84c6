/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_NETLINK_H
#define RAWPMU_NETLINK_H

#include <linux/rawpmu_netlink.h>
#include <net/genetlink.h>

#include "core/request.h"

#define RAWPMU_MONITOR_GROUP	0

extern struct genl_family rawpmu_family;

int rawpmu_netlink_init(void);
void rawpmu_netlink_exit(void);

/* Starts a reply with room for @size bytes of attributes. NULL without memory. */
struct sk_buff *rawpmu_netlink_reply_new(struct genl_info *info, size_t size);

/* Ends it and sends it. */
int rawpmu_netlink_reply_send(struct sk_buff *reply, struct genl_info *info);

/* A .start, and the first check of a request. Loading can fail, whatever pins the module. */
int rawpmu_netlink_refuse_while_loading(struct netlink_callback *unused);

/* The body of a .dumpit whose @fill needs rawpmu_control_lock. */
int rawpmu_netlink_dump_in_worker(struct sk_buff *skb, struct netlink_callback *dump,
				  int (*fill)(struct sk_buff *skb, struct netlink_callback *dump));

/* netlink_socket.c */

typedef int rawpmu_netlink_handler(struct rawpmu_call *call, struct genl_info *info);

/*
 * The body of a .doit. Runs @handler as a call from the socket that sent
 * @request, and answers a refusal with its cause.
 *
 * For the first, call->ctx is NULL unless the socket is a context already. The
 * second makes it one if @may_change and then @handler succeed. With a context,
 * @handler runs in the control worker.
 */
int rawpmu_netlink_query(struct sk_buff *request, struct genl_info *info,
			 rawpmu_netlink_handler *handler);
int rawpmu_netlink_change(struct sk_buff *request, struct genl_info *info,
			  rawpmu_netlink_handler *handler,
			  int (*may_change)(struct rawpmu_call *call));

int rawpmu_netlink_sockets_init(void);
void rawpmu_netlink_sockets_exit(void);

/* Both the socket's opener and the caller have @cap. It leaves no audit record. */
bool rawpmu_netlink_dump_capable(const struct netlink_callback *dump, int cap);

#endif
