/* SPDX-License-Identifier: GPL-2.0 */
/* The hypervisors that the doctor knows. */
#ifndef DOCTOR_HYPERVISOR_H
#define DOCTOR_HYPERVISOR_H

#include "doctor/facts.h"

/* How to get each thing from one hypervisor; NULL where there is no way. */
struct hypervisor {
	const char *signature;
	const char *name;
	const char *counters;
	const char *intel_lbr;
	const char *pebs;
};

/* NULL on bare metal. */
const struct hypervisor *find_hypervisor(const json_t *facts);

#endif
