// SPDX-License-Identifier: GPL-2.0
#include "tracing.h"

/* From the ISA. Linux's driver shows it nowhere. */
unsigned int hardware_depth(void)
{
	return IS_POWER ? 32 : 0;
}

bool is_amd(void)
{
	return false;
}

bool claim_binds_perf(void)
{
	return !IS_POWER;
}
