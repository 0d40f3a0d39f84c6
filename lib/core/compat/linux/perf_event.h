/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include_next <linux/perf_event.h>

#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID	(1 << 14)
#endif

/* Linux 5.13 has it as an enumerator, which the preprocessor cannot ask about. */
#define PERF_COUNT_SW_CGROUP_SWITCHES	11
