/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUID instruction, and the leaves and bits of it that more than one file needs. */
#ifndef X86_CPUID_H
#define X86_CPUID_H

#include <stdbool.h>

#define CPUID_SIGNATURE			0x1
#define CPUID_SIGNATURE_ECX_PDCM	(1U << 15)	/* IA32_PERF_CAPABILITIES exists */
#define CPUID_SIGNATURE_ECX_HYPERVISOR	(1U << 31)
#define CPUID_FEATURES			0x7
#define CPUID_FEATURES_EDX_ARCH_LBR	(1U << 19)
#define CPUID_INTEL_PERFMON		0xa
#define CPUID_HYPERVISOR		0x40000000
#define CPUID_AMD_FEATURES		0x80000001
#define CPUID_AMD_FEATURES_ECX_PERFCTR	(1U << 23)	/* six core counters instead of four */
#define CPUID_AMD_PERFMON		0x80000022
#define CPUID_AMD_PERFMON_EAX_LBR	(1U << 1)

/* The name that QEMU's emulator gives in CPUID_HYPERVISOR. */
#define TCG_SIGNATURE	"TCGTCGTCGTCG"

struct cpuid_leaf {
	unsigned int eax, ebx, ecx, edx;
};

/* False past the last basic or extended leaf. A hypervisor's leaves can always be read. */
bool has_cpuid_leaf(unsigned int number);

/* Subleaf 0 on this CPU. All zero if there is no such leaf. */
struct cpuid_leaf read_cpuid(unsigned int number);

/* The hypervisor's name in CPUID, or NULL on bare metal. */
const char *hypervisor_signature(void);

/* Both take EAX of CPUID_SIGNATURE. */
static inline unsigned int cpuid_family(unsigned int signature)
{
	return (signature >> 8 & 0xf) + (signature >> 20 & 0xff);
}

static inline unsigned int cpuid_model(unsigned int signature)
{
	return (signature >> 4 & 0xf) | (signature >> 12 & 0xf0);
}

#endif /* X86_CPUID_H */
