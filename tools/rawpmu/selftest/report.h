/* SPDX-License-Identifier: GPL-2.0 */
/* The report, on standard output. It is meant to be posted, so it names no host or user. */
#ifndef SELFTEST_REPORT_H
#define SELFTEST_REPORT_H

#include "selftest/check.h"

/* The hypervisor's signature in CPUID, or NULL if there is none. */
const char *hypervisor_signature(void);

void report_machine(const struct subject *subject);
void report_subject(const struct subject *subject);
void report_outcome(const struct check *check, const struct outcome *outcome);

/* Sums up the outcomes that were reported. True if none failed and all were run. */
bool report_result(double seconds);

#endif /* SELFTEST_REPORT_H */
