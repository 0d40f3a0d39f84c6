// SPDX-License-Identifier: GPL-2.0
/* Profiles are x86-64's alone, so report --profile ends as it starts. */
#include "common/message.h"
#include "report/departed.h"

void departed_open(const char *profile, const struct rawpmu_file_info *info, bool json, bool no_symbols)
{
	die("--profile is for x86-64 only");
}

void departed_take(FILE *file, const struct rawpmu_record *record, const struct rawpmu_places *places,
		   bool is_chosen)
{
}

bool departed_close(void)
{
	return false;
}
