/* SPDX-License-Identifier: GPL-2.0 */
/* Tracing as a feature of followed threads. */
#ifndef RAWPMU_TRACE_THREAD_H
#define RAWPMU_TRACE_THREAD_H

#include "task/feature.h"

extern const struct rawpmu_feature rawpmu_trace_feature;

#endif
