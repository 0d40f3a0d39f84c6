/* SPDX-License-Identifier: GPL-2.0 */
/* The contents of MAP records, and RAWPMU_IOC_OPEN_MAPPED. */
#ifndef RAWPMU_MAPS_FILE_H
#define RAWPMU_MAPS_FILE_H

#include "queue/queue.h"
#include "ranges.h"

/* These return a record without its ids, or NULL. The first needs the mapping lock. */
struct rawpmu_map_record *rawpmu_describe_mapping(struct vm_area_struct *vma);
struct rawpmu_map_record *rawpmu_describe_hole(struct rawpmu_range range, u32 flags);

/* Returns a descriptor. */
int rawpmu_mapped_file_open(struct rawpmu_request *req, struct rawpmu_queue *queue, u64 file_id);

#endif
