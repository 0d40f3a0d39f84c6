/* SPDX-License-Identifier: GPL-2.0 */
/* Changed registers across hotplug, suspend and reboot. */
#ifndef RAWPMU_MSR_HOTPLUG_H
#define RAWPMU_MSR_HOTPLUG_H

#include "core/cpu.h"

extern struct rawpmu_cpu_hooks rawpmu_msr_cpu_hooks;

#endif
