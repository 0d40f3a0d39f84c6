// SPDX-License-Identifier: GPL-2.0
/* Registering the family, with the operations that are generated from its specification. */
#include "core/notice.h"
#include "family.h"
#include "generated.h"
#include "netlink.h"
#include "socket.h"

int __init rawpmu_netlink_init(void)
{
	int err = rawpmu_netlink_sockets_init();

	if (err)
		return err;
	rawpmu_family.ops = rawpmu_nl_ops;
	rawpmu_family.n_ops = ARRAY_SIZE(rawpmu_nl_ops);
	rawpmu_notice_init(&rawpmu_family);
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
