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

/* xsaves.c. The bytes that XSAVES needs for the components that are enabled now. */
uint32_t pmu_xsaves_size(const CPUX86State *env);

/* The patch opens up the parts of XSAVE and XRSTOR that move the user's components. */
void x86_xsave_components(CPUX86State *env, target_ulong area, uint64_t components,
			  uintptr_t return_address);
void x86_xrstor_components(CPUX86State *env, target_ulong area, uint64_t components,
			   uint64_t present, uintptr_t return_address);

/* The patch adds this to the APIC. It returns false if the LVT is masked. */
bool apic_deliver_pmi(DeviceState *apic, bool then_mask);

#endif
