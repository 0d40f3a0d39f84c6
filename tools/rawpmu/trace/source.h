/* SPDX-License-Identifier: GPL-2.0 */
/* Where records come from. */
#ifndef SOURCE_H
#define SOURCE_H

#include "print/filter.h"
#include "rawpmu.h"

/* The calls are those of rawpmu.h, except that open() dies with the cause and the fix. */
struct source {
	void (*open)(struct rawpmu_trace_config *config, const struct filter *filter);
	pid_t (*spawn)(char *const argv[], int (*prepare)(void *arg));
	int (*attach)(pid_t pid);
	int (*read)(const struct rawpmu_record **record, int timeout_ms);
	int (*detach)(void);
	void (*close)(void);
	/* For rawpmu_open_mapped() and rawpmu_get_untraced(). May be NULL. */
	struct rawpmu *(*context)(void);
};

extern const struct source module_source;
extern const struct source step_source;

#endif /* SOURCE_H */
