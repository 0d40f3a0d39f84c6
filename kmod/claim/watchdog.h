/* SPDX-License-Identifier: GPL-2.0 */
/* The NMI watchdog. All of these sleep, and must not hold the CPU hotplug lock. */
#ifndef RAWPMU_CLAIM_WATCHDOG_H
#define RAWPMU_CLAIM_WATCHDOG_H

struct file;

/* Opens its sysctl, for the caller to fput(). NULL if this kernel has none. */
struct file *rawpmu_watchdog_open(void);

/* 1, 0 or an error. On does not mean running: its start fails silently. */
int rawpmu_watchdog_is_on(struct file *watchdog);

int rawpmu_watchdog_stop(struct file *watchdog);

/* Starts it afresh, even if it is on. */
int rawpmu_watchdog_start(struct file *watchdog);

#endif
