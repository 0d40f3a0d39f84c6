// SPDX-License-Identifier: GPL-2.0
/* Pinning the user memory for a reply, so that copying it out cannot fail. */
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "reply.h"

int rawpmu_reply_pin(struct rawpmu_reply *reply, void __user *buffer, size_t size)
{
	unsigned long address = (unsigned long)buffer;
	int wanted = DIV_ROUND_UP(offset_in_page(address) + size, PAGE_SIZE);
	int pinned;

	reply->offset = offset_in_page(address);
	reply->size = size;
	reply->pages = kvmalloc_array(wanted, sizeof(*reply->pages), GFP_KERNEL);
	if (!reply->pages)
		return -ENOMEM;
	pinned = pin_user_pages_fast(address & PAGE_MASK, wanted, FOLL_WRITE, reply->pages);
	reply->nr_pages = max(pinned, 0);
	return pinned == wanted ? 0 : rawpmu_reply_finish(reply, NULL, -EFAULT);
}

static void copy_to_pages(struct page **pages, size_t offset, const char *from, size_t size)
{
	while (size) {
		size_t part = min(size, PAGE_SIZE - offset);

		memcpy_to_page(*pages++, offset, from, part);
		from += part;
		size -= part;
		offset = 0;
	}
}

int rawpmu_reply_finish(struct rawpmu_reply *reply, const void *data, int err)
{
	if (!err)
		copy_to_pages(reply->pages, reply->offset, data, reply->size);
	unpin_user_pages_dirty_lock(reply->pages, reply->nr_pages, !err);
	kvfree(reply->pages);
	return err;
}
