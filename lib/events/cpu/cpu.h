/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The identity of a CPU, which may be this machine or any other. */
#ifndef RAWPMU_EVENTS_CPU_CPU_H
#define RAWPMU_EVENTS_CPU_CPU_H

#include <stdbool.h>
#include <stdint.h>

#define CPU_ID_SIZE	48

enum arch { ARCH_X86, ARCH_ARM64, ARCH_POWER, NR_ARCHS };

enum vendor { VENDOR_OTHER, VENDOR_INTEL, VENDOR_AMD, VENDOR_ARM, VENDOR_IBM };

struct cpu {
	char id[CPU_ID_SIZE];		/* as perf writes it */
	char model_id[CPU_ID_SIZE];	/* without the stepping */
	enum arch arch;
	enum vendor vendor;
	unsigned int family;		/* 0 outside x86 */
	unsigned int model;		/* or MIDR, or the PVR's version */
	int stepping;			/* -1 if not given */
	unsigned int revision;		/* on Arm, the bits of MIDR that model lacks */

	/* The rest comes from CPUID, and is zero unless is_host is set. */
	bool is_host;
	bool is_hybrid;
	bool is_compatible;		/* another vendor's CPU with Intel's counters */
	uint32_t native_id;		/* EAX of leaf 0x1A, on the core that we ran on */
	uint8_t core_type;		/* the top byte of native_id */
	unsigned int zen;		/* the Zen generation, going by its features */
	bool lists_events;		/* leaf 0xA is valid */
	uint32_t events;		/* bit N: leaf 0xA lists architectural event N */
};

/* Sets the vendor and both ids, from the vendor's string and the numbers already in *cpu. */
void cpu_name_x86(struct cpu *cpu, const char *vendor);

/* Likewise, from the register that identifies the CPU. */
void cpu_name_arm64(struct cpu *cpu, uint32_t midr);
void cpu_name_power(struct cpu *cpu, uint32_t pvr);

/* Whether it is the Arm core of that MIDR, in that revision or a later one. */
bool cpu_is_at_least(const struct cpu *cpu, uint32_t midr);

/* perf's folder for the architecture. */
const char *arch_name(enum arch arch);

#endif
