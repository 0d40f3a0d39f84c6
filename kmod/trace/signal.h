/* SPDX-License-Identifier: GPL-2.0 */
/* The probe on the delivery of a signal. */
#ifndef RAWPMU_TRACE_SIGNAL_H
#define RAWPMU_TRACE_SIGNAL_H

#include <linux/signal_types.h>

void rawpmu_probe_signal(void *data, int signo, struct kernel_siginfo *info,
			 struct k_sigaction *action);

#endif
