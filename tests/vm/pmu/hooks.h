/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What hooks.patch calls. Include it after QEMU's cpu.h.
 */
#ifndef PMU_HOOKS_H
#define PMU_HOOKS_H

void pmu_hook_instance_init(X86CPU *cpu);
bool pmu_hook_realize(X86CPU *cpu, Error **errp);
void pmu_hook_cpuid(CPUX86State *env, uint32_t leaf, uint32_t subleaf);
void pmu_hook_interrupt(CPUX86State *env, uint64_t from, int vector, bool is_int, bool is_hw);
void pmu_hook_halt(CPUX86State *env);
void pmu_hook_rdpmc(CPUX86State *env, uintptr_t return_address);

/* Returns false if the register is QEMU's. */
bool pmu_hook_msr(CPUX86State *env, bool write, uintptr_t return_address);

/* The patch adds this to the APIC. It returns false if the LVT is masked. */
bool apic_deliver_pmi(DeviceState *apic, bool then_mask);

#endif
