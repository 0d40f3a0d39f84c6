/* SPDX-License-Identifier: GPL-2.0 */
/* Private mounts, through which a MAP record holds its file without making umount fail. */
#ifndef RAWPMU_QUEUE_MOUNT_H
#define RAWPMU_QUEUE_MOUNT_H

#include <linux/llist.h>
#include <linux/path.h>

/**
 * struct rawpmu_mount - a read-only mount of one file, in no namespace
 * @mnt: the mount
 * @node: among those that wait to be unmounted
 */
struct rawpmu_mount {
	struct vfsmount *mnt;
	struct llist_node node;
};

/*
 * NULL if @file's mount is unbindable or not in current's namespace, or for lack of room.
 * It takes the lock of all mount namespaces, so hold no mapping lock.
 */
struct rawpmu_mount *rawpmu_mount_create(const struct path *file);

/* Never sleeps. Files that were opened through @mount stay open. It may be NULL. */
void rawpmu_mount_put(struct rawpmu_mount *mount);

/* Waits for the last unmount. */
void rawpmu_mounts_exit(void);

#endif
