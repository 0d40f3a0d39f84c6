/* SPDX-License-Identifier: GPL-2.0 */
/* The probes of tracing. They slow every syscall, so they are registered only while needed. */
#ifndef RAWPMU_TRACE_PROBES_H
#define RAWPMU_TRACE_PROBES_H

/*
 * Both need rawpmu_control_lock, and the probes of task/ registered. Unregistering
 * those waits for any of these that is still running.
 */
int rawpmu_trace_probes_get(void);
void rawpmu_trace_probes_put(void);

#endif
