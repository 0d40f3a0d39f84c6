/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Metrics
 *
 * A metric is a formula over events, such as instructions per cycle. These calls
 * of librawpmu-events take the metrics and groups of perf's tables, those of a
 * catalog's event files, and a few that are built in, such as "ipc" and the
 * group "topdown".
 *
 * rawpmu_metric_parse_list() gives the events that each metric needs. Count
 * them, and pass their values to rawpmu_metric_value().
 */
#ifndef RAWPMU_METRICS_H
#define RAWPMU_METRICS_H

#include "rawpmu-events.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* CPUs are counted, and not threads. Formulas know this as #target_cpu. */
#define RAWPMU_METRIC_CPUS		(1U << 0)
/* All that runs on each core is counted, on both SMT threads. Formulas know this as #core_wide. */
#define RAWPMU_METRIC_WHOLE_CORES	(1U << 1)

/**
 * struct rawpmu_metric - a metric on one core type
 * @name: its name, as its table writes it
 * @unit: the unit of its value, such as "%" or "GHz"; may be empty
 * @summary: a short description; may be empty
 * @lacks: NULL if it can be computed. Otherwise what is in the way, such as an
 *	uncore event, by name
 * @core_type: the RAWPMU_EVENT_CPU_* type on which its events count;
 *	%RAWPMU_EVENT_ANY_CORE unless the CPU is hybrid
 * @nr_events: the number of @events. It is 0 if @lacks is set, or if the metric
 *	is a constant
 * @events: the events that it needs, each once
 * @details: a longer description; may be empty
 * @groups: the groups that it is in, with commas between them; may be empty
 * @formula: its formula, as its table writes it
 * @source: "built-in", or the name of an event table or file
 *
 * The library allocates it, so it may grow at the end. It outlives its catalog.
 */
struct rawpmu_metric {
	const char *name;
	const char *unit;
	const char *summary;
	const char *lacks;
	unsigned int core_type;
	unsigned int nr_events;
	const struct rawpmu_event *events;
	const char *details;
	const char *groups;
	const char *formula;
	const char *source;
};

/**
 * rawpmu_metric_parse_list() - find metrics by name, and append them to an array
 * @catalog: an open catalog
 * @text: names of metrics and groups, with commas between them, as for perf's -M.
 *	Letter case does not matter
 * @flags: 0, or RAWPMU_METRIC_* flags
 * @metrics: points to the array, which starts as NULL. The call reallocates it
 * @nr_metrics: points to the number of metrics in the array, which starts as 0
 *
 * A metric gets an entry for each core type that has it, unless the array has
 * that entry already. An entry that cannot be computed has its lacks set. Each
 * name in @text must give at least one entry that can be.
 *
 * A failure appends nothing, but may still allocate or move the array. The caller
 * passes it to rawpmu_metrics_free() in either case.
 *
 * Return: 0, or -1 with errno set:
 *
 * * %ENOENT: the CPU has no such metric or group. rawpmu_error() suggests the
 *   nearest names
 * * %EOPNOTSUPP: a metric, or every metric of a group, needs something that
 *   rawpmu or the CPU lacks. rawpmu_error() names it
 * * %EINVAL: the list has an empty name, or @flags has an unknown bit
 * * %E2BIG: the array would have more than 4096 metrics
 * * %ENOMEM: there is no memory for the metrics
 */
int rawpmu_metric_parse_list(const struct rawpmu_catalog *catalog, const char *text,
			     unsigned int flags, struct rawpmu_metric ***metrics,
			     size_t *nr_metrics);

/**
 * rawpmu_metric_value() - calculate a metric from the values of its events
 * @metric: a metric that the library allocated
 * @values: one value for each of the metric's events, in their order. Times, such
 *	as task-clock and duration_time, are in nanoseconds, and energy is in joules
 *
 * Return: the value in the metric's unit, so 50 for 50%. It is NaN if the formula
 * divides by zero, or if the metric lacks something.
 */
double rawpmu_metric_value(const struct rawpmu_metric *metric, const double *values);

/**
 * rawpmu_metrics_free() - free an array of metrics
 * @metrics: the array from rawpmu_metric_parse_list(), or NULL
 * @nr_metrics: the number of metrics in it, which are freed too
 */
void rawpmu_metrics_free(struct rawpmu_metric **metrics, size_t nr_metrics);

/* Returns 0 to go on. Any other value ends the walk, which then returns that value. */
typedef int rawpmu_metric_visitor(const struct rawpmu_metric *metric, void *arg);

/**
 * rawpmu_metric_walk() - visit every metric in a catalog
 * @catalog: an open catalog
 * @flags: 0, or RAWPMU_METRIC_* flags
 * @visit: called with a &struct rawpmu_metric and @arg for each metric, once for
 *	each core type that has it. The metric is valid until it returns
 * @arg: passed to @visit
 *
 * Those that cannot be computed are visited too, and have their lacks set.
 *
 * Return: the first nonzero result of @visit, which ends the walk, or 0. Or -1
 * with errno set to %ENOMEM, or to %EINVAL if @flags has an unknown bit.
 */
int rawpmu_metric_walk(const struct rawpmu_catalog *catalog, unsigned int flags,
		       rawpmu_metric_visitor *visit, void *arg);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
