/* SPDX-License-Identifier: GPL-2.0 */
/* The contents of MAP records, and RAWPMU_IOC_OPEN_MAPPED. */
#ifndef RAWPMU_MAPS_FILE_H
#define RAWPMU_MAPS_FILE_H

#include "queue/queue.h"
#include "ranges.h"

/* The file that @vma maps if a record of it would make umount fail, otherwise NULL. */
const struct path *rawpmu_file_needing_mount(const struct rawpmu_queue *queue,
					     struct vm_area_struct *vma);

/*
 * These return a record without its ids, or NULL. The first needs the mapping lock, and
 * takes over @mount, which is NULL or a private mount of the mapped file.
 */
struct rawpmu_map_record *rawpmu_describe_mapping(struct vm_area_struct *vma,
						  struct rawpmu_mount *mount);
struct rawpmu_map_record *rawpmu_describe_hole(struct rawpmu_range range, u32 flags);

/* Returns a descriptor. */
int rawpmu_mapped_file_open(struct rawpmu_request *req, struct rawpmu_queue *queue, u64 file_id);

#endif
