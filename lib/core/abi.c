// SPDX-License-Identifier: LGPL-2.1-or-later
/* Checks of the sizes that programs and the library must agree on. */
#include <errno.h>

#include "abi.h"
#include "failure.h"
#include "rawpmu-msr.h"

FROZEN(rawpmu_arch_event, 32);
FROZEN(rawpmu_argument, 2);
FROZEN(rawpmu_branch, 16);
FROZEN(rawpmu_counter, 32);
FROZEN(rawpmu_counter_set, 2056);
FROZEN(rawpmu_msr_field, 2 * sizeof(void *));
FROZEN(rawpmu_msr_op, 24);
FROZEN(rawpmu_msr_rule, 16);
FROZEN(rawpmu_payload, 8);
FROZEN(rawpmu_reader, _Alignof(uint64_t) == 8 ? 152 : 144);
FROZEN(rawpmu_record, 112);
FROZEN(rawpmu_timing, 4);

int check_struct_size(size_t size, size_t first_size)
{
	if (size < first_size || size > MAX_STRUCT_SIZE)
		return rawpmu_fail(EINVAL, "the structure's size %zu is not between %zu and %d",
				   size, first_size, MAX_STRUCT_SIZE);
	return 0;
}
