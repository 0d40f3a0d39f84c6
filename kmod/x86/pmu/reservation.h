/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_X86_RESERVATION_H
#define RAWPMU_X86_RESERVATION_H

#include <linux/types.h>

/* Reserves all event selectors on all CPUs, or returns false and reserves none. */
bool rawpmu_reserve_selectors(void);
void rawpmu_release_selectors(void);

#endif
