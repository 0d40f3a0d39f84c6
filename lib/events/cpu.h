/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which CPU the names are for. */
#ifndef RAWPMU_EVENTS_CPU_H
#define RAWPMU_EVENTS_CPU_H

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

	/* What only CPUID can tell. */
	bool is_host;
	bool is_hybrid;
	bool is_compatible;		/* another vendor's CPU with Intel's counters */
	uint32_t native_id;		/* EAX of leaf 0x1A, on the core that we asked */
	uint8_t core_type;		/* its top byte */
	unsigned int zen;		/* the generation that the features show */
	bool lists_events;		/* leaf 0xA has a version */
	uint32_t events;		/* the architectural ones that it lists */
};

/* id is perf's, an x86 table's name, or NULL for this machine. */
int cpu_identify(struct cpu *cpu, const char *id);

/* perf's folder for the architecture. */
const char *arch_name(enum arch arch);

#endif
