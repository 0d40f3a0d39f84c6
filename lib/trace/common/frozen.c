// SPDX-License-Identifier: LGPL-2.1-or-later
/* The structures of this library whose sizes are built into its callers. */
#include "core/abi.h"
#include "rawpmu-args.h"
#include "rawpmu-file.h"
#include "rawpmu-words.h"

FROZEN(rawpmu_arg, 8 + sizeof(void *));
FROZEN(rawpmu_branch_places, 2 * sizeof(void *));
FROZEN(rawpmu_places, 66 * sizeof(void *));
FROZEN(rawpmu_file_info, 24 + 32 * sizeof(void *));
FROZEN(rawpmu_instruction, 16 + _Alignof(uint64_t));
FROZEN(rawpmu_sockaddr, 544 + _Alignof(uint64_t));
