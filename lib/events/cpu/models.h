/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The list of CPU models that we know. */
#ifndef RAWPMU_EVENTS_CPU_MODELS_H
#define RAWPMU_EVENTS_CPU_MODELS_H

#include "events/cpu/cpu.h"
#include "events/cpu/uarch.h"

struct model {
	const char *name;
	const char *table;	/* perf's folder for it, if there is one */
	const char *pmu;	/* libpfm4's and PAPI's name, if they have one */
	const struct uarch *uarch;	/* on a hybrid, that of the P-cores */
	const struct uarch *atom;	/* a hybrid's E-cores, or NULL */
	const struct uarch *low_power;	/* its low-power E-cores, or NULL */
	enum vendor vendor;
	unsigned int family;
	int first_stepping;
	unsigned int numbers[6];	/* values of cpu.model, ended by 0 */
	struct {
		unsigned int first, last;
	} ranges[4];			/* more of them, ended by an empty range */
};

/* These return NULL for a model that is not in the list. */
const struct model *model_of(const struct cpu *cpu);
const struct model *model_named(const char *name);
const struct model *model_of_zen(unsigned int generation);

/* For an unlisted model: the core that CPUID names, or what every CPU of the vendor has. */
const struct uarch *architectural_uarch(const struct cpu *cpu);

#endif
