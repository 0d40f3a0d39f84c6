/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RAWPMU_MAPPED_FILE_H
#define RAWPMU_MAPPED_FILE_H

#include "queue/queue.h"
#include "ranges.h"

/* MAP records, less their thread's ids, or NULL. The first needs the mapping lock. */
struct rawpmu_parcel *rawpmu_describe_mapping(struct vm_area_struct *vma);
struct rawpmu_parcel *rawpmu_describe_hole(struct rawpmu_range range, u32 flags);

/* Returns a descriptor. */
int rawpmu_mapped_file_open(struct rawpmu_call *call, struct rawpmu_open_mapped *request);

#endif
