/* SPDX-License-Identifier: GPL-2.0 */
/* Registers through Linux's msr device, behind the module's back. */
#ifndef SUPPORT_MSR_DEVICE_H
#define SUPPORT_MSR_DEVICE_H

#include <stdint.h>

/* An absent register reads as all ones. */
uint64_t peek_msr(int cpu, uint32_t address);
void poke_msr(int cpu, uint32_t address, uint64_t value);

#endif
