/* SPDX-License-Identifier: GPL-2.0 */
/* The requests about counters, for the device and for netlink. */
#ifndef RAWPMU_COUNT_REQUESTS_H
#define RAWPMU_COUNT_REQUESTS_H

#include <linux/cpumask.h>
#include <linux/rawpmu_count.h>

#include "core/context.h"

/*
 * setup.c. @cpus is NULL for all; otherwise rawpmu_count_add_cpu() has filled it. The
 * first two rearrange @counters, and the second returns the set's number.
 */
int rawpmu_count_setup(struct rawpmu_request *req, struct rawpmu_count_config *config,
		       struct rawpmu_counter *counters, const struct cpumask *cpus);
int rawpmu_count_add_set(struct rawpmu_request *req, struct rawpmu_counter *counters,
			 unsigned int nr_counters);
int rawpmu_count_add_cpu(struct rawpmu_request *req, unsigned int cpu, struct cpumask *cpus);
int rawpmu_count_end(struct rawpmu_request *req, struct rawpmu_count_end *args);

/* Under rawpmu_control_lock, once no thread is attached. ctx->count stays allocated. */
void rawpmu_count_close(struct rawpmu_context *ctx);

/* ioctl.c: these fetch what the request points to, and set that up. */
int rawpmu_count_ioctl(struct rawpmu_request *req, struct rawpmu_count_config *config);
int rawpmu_count_add_set_ioctl(struct rawpmu_request *req, struct rawpmu_count_add_set *args);

/* read.c */
int rawpmu_count_read(struct rawpmu_request *req, struct rawpmu_counts *counts);
int rawpmu_count_select(struct rawpmu_request *req, struct rawpmu_count_select *args);
int rawpmu_core_info(struct rawpmu_request *req, struct rawpmu_core_info *info);

/* reset.c */
int rawpmu_count_reset(struct rawpmu_request *req, struct rawpmu_count_reset *args);

#endif
