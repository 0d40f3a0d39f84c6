/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include_next <linux/perf_event.h>

#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID	(1 << 14)
#endif
