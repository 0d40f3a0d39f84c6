/* SPDX-License-Identifier: GPL-2.0 */
/* Restricting a multicast group, which kernels spell in two ways. */
#ifndef RAWPMU_COMPAT_GENETLINK_H
#define RAWPMU_COMPAT_GENETLINK_H

#include <net/genetlink.h>

/* Initialises a multicast group that only CAP_SYS_ADMIN may join. */
#ifdef GENL_MCAST_CAP_SYS_ADMIN
#define RAWPMU_GROUP_FOR_ADMINS	.flags = GENL_MCAST_CAP_SYS_ADMIN
#else
#define RAWPMU_GROUP_FOR_ADMINS	.cap_sys_admin = 1
#endif

#endif
