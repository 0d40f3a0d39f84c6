/* SPDX-License-Identifier: GPL-2.0 */
/* Running netlink requests in their socket's context. */
#ifndef RAWPMU_API_NETLINK_SOCKET_H
#define RAWPMU_API_NETLINK_SOCKET_H

#include <net/genetlink.h>

#include "core/request.h"

typedef int rawpmu_netlink_handler(struct rawpmu_request *req, struct genl_info *info);

/*
 * The body of a .doit. Runs @handler as a request from the socket that sent
 * @skb, and answers a refusal with its cause.
 *
 * For the first, req->ctx is NULL unless the socket is a context already. The
 * second makes it one if @may_change and then @handler succeed. With a context,
 * @handler runs in the control worker.
 */
int rawpmu_netlink_query(struct sk_buff *skb, struct genl_info *info,
			 rawpmu_netlink_handler *handler);
int rawpmu_netlink_change(struct sk_buff *skb, struct genl_info *info,
			  rawpmu_netlink_handler *handler,
			  int (*may_change)(struct rawpmu_request *req));

int rawpmu_netlink_sockets_init(void);
void rawpmu_netlink_sockets_exit(void);

#endif
