/* SPDX-License-Identifier: GPL-2.0 */
/* The rules that root has loaded. */
#ifndef RAWPMU_MSR_ALLOWLIST_H
#define RAWPMU_MSR_ALLOWLIST_H

#include <linux/types.h>

/* The bits that they permit in @address. The control worker is running the caller's request. */
u64 rawpmu_msr_loaded_mask(u32 address);

void rawpmu_msr_allowlist_exit(void);

#endif
