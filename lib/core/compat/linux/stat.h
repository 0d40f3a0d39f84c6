/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include_next <linux/stat.h>

#ifndef STATX_DIOALIGN
#define STATX_DIOALIGN	0x00002000U
#endif
