// SPDX-License-Identifier: GPL-2.0
/* What stands in for histories.c where the module drives no recorder. */
#include "selftest/check.h"

static void check_presence(const struct check_env *env)
{
	conclude(NOT_APPLICABLE, "%s", env->caps->no_recorder_reason);
}

const struct check history_checks[] = { { "recorder", 0, check_presence }, {} };
