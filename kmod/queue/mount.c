// SPDX-License-Identifier: GPL-2.0
/* Making private mounts, and unmounting them in batches. */
#include <linux/cred.h>
#include <linux/mount.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "mount.h"

/* A batch costs one grace period, so let it grow for a while. */
#define BATCH_DELAY_MS	20
/* With more than this waiting to be unmounted, no more are made. */
#define MAX_UNUSED	16384

static LLIST_HEAD(unused);
static atomic_t nr_unused;

/* In a kernel worker, because whoever drops a record must not wait for a grace period. */
static void unmount_unused(struct work_struct *work)
{
	static struct vfsmount *batch[1024];	/* a work item never runs twice at once */
	struct llist_node *all = llist_del_all(&unused);
	struct rawpmu_mount *mount, *next;
	unsigned int count = 0;

	llist_for_each_entry_safe(mount, next, all, node) {
		batch[count++] = mount->mnt;
		if (count == ARRAY_SIZE(batch) || !mount->node.next) {
			kern_unmount_array(batch, count);
			atomic_sub(count, &nr_unused);
			count = 0;
		}
		kfree(mount);
	}
}

static DECLARE_DELAYED_WORK(unmount_work, unmount_unused);

struct rawpmu_mount *rawpmu_mount_create(const struct path *file)
{
	struct rawpmu_mount *mount;
	const struct cred *own;

	if (atomic_read(&nr_unused) > MAX_UNUSED)
		return NULL;
	mount = kmalloc(sizeof(*mount), GFP_KERNEL_ACCOUNT);
	if (!mount)
		return NULL;

	/* Cloning needs privilege, as it can uncover hidden files. One mapped file hides none. */
	own = override_creds(rcu_dereference_raw(init_task.cred));
	mount->mnt = clone_private_mount(file);
	revert_creds(own);
	if (IS_ERR(mount->mnt)) {
		kfree(mount);
		return NULL;
	}
	/* Or a reader could reopen the file through /proc, and write after the original has gone. */
	mount->mnt->mnt_flags |= MNT_READONLY | MNT_NOATIME;
	return mount;
}

void rawpmu_mount_put(struct rawpmu_mount *mount)
{
	if (!mount)
		return;
	atomic_inc(&nr_unused);
	llist_add(&mount->node, &unused);
	schedule_delayed_work(&unmount_work, msecs_to_jiffies(BATCH_DELAY_MS));
}

void rawpmu_mounts_exit(void)
{
	flush_delayed_work(&unmount_work);
}
