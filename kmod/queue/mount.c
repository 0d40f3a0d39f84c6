// SPDX-License-Identifier: GPL-2.0
/* Making private mounts, and unmounting them in batches. */
#include <linux/cred.h>
#include <linux/mount.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "mount.h"

/* A batch costs one expedited grace period, so let it grow for a while. */
#define BATCH_DELAY_MS	20
#define BATCH_SIZE	64
/* With more than this waiting, whoever wants another mount waits for the worker. */
#define MAX_UNUSED	1024

static LLIST_HEAD(unused);
static atomic_t nr_unused;

/* In a kernel worker, so that no reader waits for a filesystem to shut down. */
static void unmount_unused(struct work_struct *work)
{
	struct llist_node *all = llist_del_all(&unused);
	struct vfsmount *batch[BATCH_SIZE];
	struct rawpmu_mount *mount, *next;
	unsigned int count = 0;

	llist_for_each_entry_safe(mount, next, all, node) {
		batch[count++] = mount->mnt;
		if (count == BATCH_SIZE || !mount->node.next) {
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
	struct rawpmu_mount *mount = kmalloc(sizeof(*mount), GFP_KERNEL_ACCOUNT);
	const struct cred *own;

	if (!mount)
		return NULL;
	if (atomic_read(&nr_unused) > MAX_UNUSED)
		flush_delayed_work(&unmount_work);

	/* Cloning needs privilege, as it can uncover hidden files. One mapped file hides none. */
	own = override_creds(rcu_dereference_raw(init_task.cred));
	mount->mnt = clone_private_mount(file);
	revert_creds(own);
	if (IS_ERR(mount->mnt)) {
		kfree(mount);
		return NULL;
	}
	/* The original may become read-only, and /proc lets a reader open its file anew. */
	mount->mnt->mnt_flags |= MNT_READONLY;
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
