/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include_next <linux/prctl.h>

#ifndef PR_SET_SYSCALL_USER_DISPATCH
#define PR_SET_SYSCALL_USER_DISPATCH	59
#endif
#ifndef PR_SCHED_CORE
#define PR_SCHED_CORE	62
#endif
#ifndef PR_SET_VMA
#define PR_SET_VMA	0x53564d41
#endif
