/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include_next <linux/futex.h>

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2	13
#endif
