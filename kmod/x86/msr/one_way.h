/* SPDX-License-Identifier: GPL-2.0 */
/* Registers and bits whose writes cannot be undone. */
#ifndef RAWPMU_X86_MSR_ONE_WAY_H
#define RAWPMU_X86_MSR_ONE_WAY_H

#include "arch.h"

/* Sets @is_command, @write_only and @locks of a register outside the PMU. */
void rawpmu_describe_one_way(struct rawpmu_register *reg);

#endif
