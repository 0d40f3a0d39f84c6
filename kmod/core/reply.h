/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A request that fails must change nothing, so nothing may fail after its change.
 * The user memory for its reply is therefore pinned first.
 */
#ifndef RAWPMU_CORE_REPLY_H
#define RAWPMU_CORE_REPLY_H

#include <linux/types.h>

struct rawpmu_reply {
	struct page **pages;
	int nr_pages;
	size_t offset;
	size_t size;
};

int rawpmu_reply_pin(struct rawpmu_reply *reply, void __user *buffer, size_t size);

/* Copies @data to the buffer unless @err, and unpins it. Returns @err. */
int rawpmu_reply_finish(struct rawpmu_reply *reply, const void *data, int err);

#endif
