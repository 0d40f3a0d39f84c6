// SPDX-License-Identifier: GPL-2.0
/* /dev/rawpmu and /dev/rawpmu-msr: each open file is a context. */
#include <linux/cdev.h>
#include <linux/compat.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "compat/device.h"
#include "context.h"
#include "device.h"
#include "ioctl.h"
#include "msr/msr.h"
#include "task/thread.h"
#include "trace/setup.h"

#define NR_MINORS	(RAWPMU_HAS_MSRS ? 2 : 1)

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct rawpmu_file *device = file->private_data;
	struct rawpmu_request req = { .ctx = device->ctx, .file = file };

	return rawpmu_trace_mmap(&req, vma);
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct rawpmu_file *device = file->private_data;
	__poll_t events;
	bool ended;

	poll_wait(file, &device->ctx->readers, table);
	smp_mb(); /* pairs with wq_has_sleeper() in rawpmu_context_wake() */

	/* In this order, so that a last record is never behind the hang-up. */
	ended = rawpmu_threads_ended(device->ctx);
	events = rawpmu_trace_poll(device->ctx);
	return !events && ended ? EPOLLHUP : events;
}

static int device_open(struct inode *inode, struct file *file)
{
	bool msrs_only = RAWPMU_HAS_MSRS && iminor(inode) == RAWPMU_MINOR_MSR;
	int err = msrs_only ? rawpmu_msr_may_open(file) : 0;
	struct rawpmu_file *device;

	if (err)
		return err;
	device = kzalloc(sizeof(*device), GFP_KERNEL_ACCOUNT);
	if (!device)
		return -ENOMEM;
	device->msrs_only = msrs_only;
	device->ctx = rawpmu_context_open();
	if (IS_ERR(device->ctx)) {
		err = PTR_ERR(device->ctx);
		kfree(device);
		return err;
	}
	spin_lock_init(&device->why_lock);
	file->private_data = device;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct rawpmu_file *device = file->private_data;

	rawpmu_context_close(device->ctx);
	kfree(device);
	return 0;
}

static const struct file_operations device_ops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = rawpmu_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

/* The allowlist says who may open the second, so its mode need not. */
static char *set_mode(devnode_const struct device *dev, umode_t *mode)
{
	if (mode && MINOR(dev->devt) == RAWPMU_MINOR_MSR)
		*mode = 0666;
	return NULL;
}

/*
 * Not misc devices: those are opened under one mutex for the whole machine, which
 * a user could hold by keeping a thread from finishing device_open().
 */
static struct class device_class = { .name = KBUILD_MODNAME, .devnode = set_mode };
static struct cdev cdev;
static dev_t number;

static int create_nodes(void)
{
	static const char *const names[] = { KBUILD_MODNAME, KBUILD_MODNAME "-msr" };
	int minor, err = 0;

	for (minor = 0; !err && minor < NR_MINORS; minor++)
		err = PTR_ERR_OR_ZERO(device_create(&device_class, NULL, number + minor, NULL, "%s",
						    names[minor]));
	return err;
}

/* It skips a node that was never created. */
static void destroy_nodes(void)
{
	int minor;

	for (minor = 0; minor < NR_MINORS; minor++)
		device_destroy(&device_class, number + minor);
}

int __init rawpmu_device_init(void)
{
	int err = alloc_chrdev_region(&number, 0, NR_MINORS, KBUILD_MODNAME);

	if (err)
		return err;
	err = class_register(&device_class);
	if (err)
		goto free_number;

	/* Adding it comes last, since the devices can be opened from then on. */
	cdev_init(&cdev, &device_ops);
	cdev.owner = THIS_MODULE;
	err = create_nodes() ?: cdev_add(&cdev, number, NR_MINORS);
	if (!err)
		return 0;

	destroy_nodes();
	class_unregister(&device_class);
free_number:
	unregister_chrdev_region(number, NR_MINORS);
	return err;
}

void rawpmu_device_exit(void)
{
	cdev_del(&cdev);
	destroy_nodes();
	class_unregister(&device_class);
	unregister_chrdev_region(number, NR_MINORS);
}
