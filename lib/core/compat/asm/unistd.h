/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include_next <asm/unistd.h>

/* The C library makes its SYS_* names from these. */
#ifndef __NR_epoll_pwait2
#define __NR_epoll_pwait2	441
#endif
