/* SPDX-License-Identifier: GPL-2.0 */
/* Notices: messages to the netlink group "monitor" about claims, writes and takeovers. */
#ifndef RAWPMU_CORE_NOTICE_H
#define RAWPMU_CORE_NOTICE_H

#include <linux/rawpmu_netlink.h>
#include <linux/types.h>

#define RAWPMU_MONITOR_GROUP	0

struct genl_family;
struct rawpmu_context;

/* Before the first context is created. */
void rawpmu_notice_init(const struct genl_family *family);

/*
 * Both only queue the notice, and are safe anywhere but in an NMI, even under
 * the run-queue lock. @cpu is -1 for a notice that is not about one CPU.
 */
void rawpmu_notice(enum rawpmu_notice_kind kind, const struct rawpmu_context *ctx, int cpu);

/* A register that was @before and is now @after. */
void rawpmu_notice_register(enum rawpmu_notice_kind kind, const struct rawpmu_context *ctx,
			    int cpu, u32 address, u64 before, u64 after);

/* Keeps a caller that makes many from overflowing the queue. Sleeps. */
void rawpmu_notice_make_room(void);

/* Sends what is still queued. Nothing may be queued afterwards. */
void rawpmu_notice_exit(void);

#endif
