// SPDX-License-Identifier: GPL-2.0
/* The memory of a ring. */
#include <linux/cred.h>
#include <linux/sched/signal.h>
#include <linux/sched/user.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/mm.h"
#include "ring.h"

static unsigned long data_pages(const struct rawpmu_ring *ring)
{
	return ring->size >> PAGE_SHIFT;
}

static unsigned long own_pages(const struct rawpmu_ring *ring)
{
	return 1 + data_pages(ring);
}

static unsigned long mapped_pages(const struct rawpmu_ring *ring)
{
	return 1 + 2 * data_pages(ring);
}

static int charge(struct rawpmu_request *req, struct rawpmu_ring *ring)
{
	unsigned long limit = rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT;
	struct user_struct *user = current_user();

	if (ns_capable_noaudit(&init_user_ns, CAP_IPC_LOCK))
		return 0;

	if (atomic_long_add_return(own_pages(ring), &user->locked_vm) > limit) {
		atomic_long_sub(own_pages(ring), &user->locked_vm);
		return rawpmu_refuse(req, -ENOMEM,
				     "a ring of %u KiB passes this user's limit on locked memory: use a smaller one, or raise 'ulimit -l'",
				     ring->size >> 10);
	}
	ring->payer = get_uid(user);
	return 0;
}

static int alloc_and_map(struct rawpmu_ring *ring)
{
	unsigned long i;

	ring->pages = kvcalloc(mapped_pages(ring), sizeof(*ring->pages), GFP_KERNEL_ACCOUNT);
	if (!ring->pages)
		return -ENOMEM;

	for (i = 0; i < own_pages(ring); i++) {
		ring->pages[i] = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
		if (!ring->pages[i])
			return -ENOMEM;
		if (i)
			ring->pages[i + data_pages(ring)] = ring->pages[i];
		cond_resched();
	}

	ring->header = vmap(ring->pages, mapped_pages(ring), VM_MAP, PAGE_KERNEL);
	if (!ring->header)
		return -ENOMEM;
	ring->data = (void *)ring->header + PAGE_SIZE;
	ring->header->data_offset = PAGE_SIZE;
	ring->header->data_size = ring->size;
	return 0;
}

int rawpmu_ring_alloc(struct rawpmu_request *req, struct rawpmu_ring *ring, u32 size)
{
	int err;

	*ring = (struct rawpmu_ring){ .size = size };
	err = charge(req, ring) ?: alloc_and_map(ring);
	if (err)
		rawpmu_ring_free(ring);
	return err;
}

void rawpmu_ring_free(struct rawpmu_ring *ring)
{
	unsigned long i;

	vunmap(ring->header);
	for (i = 0; ring->pages && i < own_pages(ring) && ring->pages[i]; i++)
		__free_page(ring->pages[i]);
	kvfree(ring->pages);

	if (ring->payer) {
		atomic_long_sub(own_pages(ring), &ring->payer->locked_vm);
		free_uid(ring->payer);
	}
}

int rawpmu_ring_mmap(struct rawpmu_ring *ring, struct vm_area_struct *vma)
{
	unsigned long count = mapped_pages(ring);

	if (vma->vm_pgoff || vma_pages(vma) != count || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;

	/* A traced child must not inherit a way to edit its own records. */
	vm_flags_set(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
	/* The range is valid, so only memory can be lacking, which this may report as EFAULT. */
	return vm_insert_pages(vma, vma->vm_start, ring->pages, &count) ? -ENOMEM : 0;
}
