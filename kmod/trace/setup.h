/* SPDX-License-Identifier: GPL-2.0 */
/* The requests that set up tracing, and the reader's side of the device. */
#ifndef RAWPMU_TRACE_SETUP_H
#define RAWPMU_TRACE_SETUP_H

#include <linux/poll.h>

#include "core/context.h"

/* RAWPMU_IOC_TRACE, RAWPMU_IOC_TRACE_END and RAWPMU_IOC_OPEN_MAPPED. */
int rawpmu_trace_setup(struct rawpmu_request *req, struct rawpmu_trace_config *config);
int rawpmu_trace_end(struct rawpmu_request *req, struct rawpmu_trace_end *args);
int rawpmu_trace_open_mapped(struct rawpmu_request *req, struct rawpmu_open_mapped *args);

int rawpmu_trace_mmap(struct rawpmu_request *req, struct vm_area_struct *vma);
__poll_t rawpmu_trace_poll(struct rawpmu_context *ctx);

/*
 * Closing takes two steps, and both accept NULL. The first gives up the recorder and the
 * claim, under rawpmu_control_lock and with no thread left. The second frees the ring, and
 * may wait for a filesystem. @trace itself is freed with the context.
 */
void rawpmu_trace_release(struct rawpmu_context *ctx, struct rawpmu_trace *trace);
void rawpmu_trace_close(struct rawpmu_trace *trace);

#endif
