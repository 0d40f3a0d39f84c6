/* SPDX-License-Identifier: GPL-2.0 */
/* A class's devnode() takes a constant device from Linux 6.2 on. */
#ifndef RAWPMU_COMPAT_DEVICE_H
#define RAWPMU_COMPAT_DEVICE_H

#include <linux/device.h>

#ifdef HAVE_CONST_DEVNODE
#define devnode_const const
#else
#define devnode_const
#endif

#endif
