/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on the kernel's tracepoints, most of which are not exported to modules. */
#ifndef RAWPMU_CORE_TRACEPOINT_H
#define RAWPMU_CORE_TRACEPOINT_H

#include <linux/tracepoint.h>

/* An array of these ends with an empty one. */
struct rawpmu_probe {
	const char *name;
	void *function;
	int priority;			/* a higher one runs first */
	struct tracepoint *tracepoint;	/* looked up at the first registration */
};

/* Registering by name checks no prototype, so the sizeof does. */
#define RAWPMU_PROBE_AT(priority, event, handler) {						\
	#event, (void *)(handler) + 0 * sizeof((check_trace_callback_type_##event(handler), 0)),	\
	priority										\
}
#define RAWPMU_PROBE(event, handler)	RAWPMU_PROBE_AT(TRACEPOINT_DEFAULT_PRIO, event, handler)

/* It runs before the module's other probes on that tracepoint. */
#define RAWPMU_EARLY_PROBE(event, handler) \
	RAWPMU_PROBE_AT(TRACEPOINT_DEFAULT_PRIO + 1, event, handler)

/*
 * Registers all of @probes or none, under rawpmu_control_lock. After unregistering,
 * a probe may still be running until tracepoint_synchronize_unregister().
 */
int rawpmu_probes_register(struct rawpmu_probe *probes);
void rawpmu_probes_unregister(const struct rawpmu_probe *probes);

#endif
