# SPDX-License-Identifier: GPL-2.0
# What x86-64 adds to the module, and the differences between kernels that only it meets.

RAWPMU_HAS_MSRS := 1
family_folders := $(if $(filter 1,$(RAWPMU_HAS_MSRS)),x86/msr) x86/pmu x86/lbr x86

ccflags-$(call declares,arch/x86/include/asm/msr.h,rdmsrq_safe) += -DHAVE_MSRQ
ccflags-$(call declares,arch/x86/include/asm/cpuid/api.h,cpuid_count) += -DHAVE_CPUID_API

# Later kernels export it to KVM alone, which shows as a namespace.
exports_to_all = $(shell grep -qsP '\t$(1)\t.*\t$$' $(objtree)/Module.symvers && echo y)
ccflags-$(call exports_to_all,cr4_update_irqsoff) += -DHAVE_CR4_SHADOW
