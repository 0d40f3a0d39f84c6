/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink interface. uapi/rawpmu.yaml specifies it. */
#ifndef RAWPMU_API_NETLINK_NETLINK_H
#define RAWPMU_API_NETLINK_NETLINK_H

int rawpmu_netlink_init(void);
void rawpmu_netlink_exit(void);

#endif
