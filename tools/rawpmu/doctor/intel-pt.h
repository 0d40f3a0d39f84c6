/* SPDX-License-Identifier: GPL-2.0 */
/* On Broadwell and Skylake, Intel PT takes the branch recorder while it is on. */
#ifndef DOCTOR_INTEL_PT_H
#define DOCTOR_INTEL_PT_H

#include "doctor/diagnosis.h"
#include "rawpmu.h"

bool pt_excludes_recorder(const json_t *facts);

/* Counts the CPUs that have it on, if this user may read MSRs. */
void gather_pt(json_t *facts, struct rawpmu *pmu);

/* Whether anything stands in the way of the recorder. */
bool may_record(const json_t *facts, struct diagnosis *diagnosis);

#endif
