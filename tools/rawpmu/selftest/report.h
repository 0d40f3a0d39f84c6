/* SPDX-License-Identifier: GPL-2.0 */
/* The report, on standard output. It is meant to be posted, so it names no host or user. */
#ifndef SELFTEST_REPORT_H
#define SELFTEST_REPORT_H

#include "selftest/check.h"

void report_machine(const struct check_env *env);
void report_core_type(const struct check_env *env);
void report_outcome(const struct check *check, const struct outcome *outcome);

/* Sums up the outcomes that were reported. True if none failed and all were run. */
bool report_result(double seconds);

#endif /* SELFTEST_REPORT_H */
