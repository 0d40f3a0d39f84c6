// SPDX-License-Identifier: GPL-2.0
/* /dev/rawpmu: each open file is a context. */
#include <linux/cdev.h>
#include <linux/compat.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "claim/claim.h"
#include "core/reply.h"
#include "count/count.h"
#include "count/reset.h"
#include "device.h"
#include "maps/file.h"
#include "msr/msr.h"
#include "task/attach.h"
#include "trace/snapshot.h"
#include "trace/trace.h"

struct open_device {
	struct rawpmu_context *ctx;
	spinlock_t why_lock;	/* guards the latest refusal, below */
	pid_t refused_tid;
	char why[RAWPMU_WHY_SIZE];
};

union request {
	struct rawpmu_why why;
	struct rawpmu_trace_config trace;
	struct rawpmu_trace_end trace_end;
	struct rawpmu_attach attach;
	struct rawpmu_detach detach;
	struct rawpmu_untraced untraced;
	struct rawpmu_snapshot_request snapshot;
	struct rawpmu_claim_request claim;
	struct rawpmu_msr_batch batch;
	struct rawpmu_msr_restore restore;
	struct rawpmu_msr_rules rules;
	struct rawpmu_open_mapped open_mapped;
	struct rawpmu_count_config count;
	struct rawpmu_counts counts;
	struct rawpmu_count_end count_end;
	struct rawpmu_count_reset count_reset;
	struct rawpmu_core_info core_info;
};

static int tell_why(struct rawpmu_call *call, struct rawpmu_why *request)
{
	struct open_device *device = call->file->private_data;

	if (request->reserved)
		return -EINVAL;

	spin_lock(&device->why_lock);
	strscpy_pad(request->text, device->refused_tid == current->pid ? device->why : "",
		    sizeof(request->text));
	spin_unlock(&device->why_lock);
	return 0;
}

static void remember_why(struct open_device *device, const char *why)
{
	spin_lock(&device->why_lock);
	device->refused_tid = current->pid;
	strscpy(device->why, why, sizeof(device->why));
	spin_unlock(&device->why_lock);
}

static int copy_request(struct rawpmu_call *call, void *request, size_t size,
			const void __user *arg)
{
	u32 user_size;

	if (get_user(user_size, (const u32 __user *)arg))
		return -EFAULT;
	if (user_size < size || user_size > PAGE_SIZE)
		return rawpmu_refuse(call, -EINVAL, "the request gives its size as %u, not %zu",
				     user_size, size);
	return copy_struct_from_user(request, size, arg, user_size);
}

static int copy_reply(void __user *arg, const void *reply, size_t size)
{
	return copy_to_user(arg, reply, size) ? -EFAULT : 0;
}

#define FETCH(member)	copy_request(call, &request.member, sizeof(request.member), arg)
#define REPLY(member)	copy_reply(arg, &request.member, sizeof(request.member))

/* A request that only comes in, and one whose structure also goes back. */
#define IN(member, handler)	(FETCH(member) ?: handler(call, &request.member))
#define IN_OUT(member, handler)	(IN(member, handler) ?: REPLY(member))
/* The same for a change, which must not be made if the memory cannot take the reply. */
#define CHANGE(member, handler) \
	(FETCH(member) ?: rawpmu_reply_pin(&reply, arg, sizeof(request.member)) ?: \
	 rawpmu_reply_finish(&reply, &request.member, handler(call, &request.member)))

static int dispatch(struct rawpmu_call *call, unsigned int cmd, void __user *arg)
{
	struct rawpmu_reply reply;
	union request request;

	switch (cmd) {
	case RAWPMU_IOC_WHY:
		return IN_OUT(why, tell_why);
	case RAWPMU_IOC_TRACE:
		return CHANGE(trace, rawpmu_trace_setup);
	case RAWPMU_IOC_TRACE_END:
		return IN(trace_end, rawpmu_trace_end);
	case RAWPMU_IOC_ATTACH:
		return IN(attach, rawpmu_attach);
	case RAWPMU_IOC_DETACH:
		return IN(detach, rawpmu_detach);
	case RAWPMU_IOC_UNTRACED:
		return IN_OUT(untraced, rawpmu_get_untraced);
	case RAWPMU_IOC_SNAPSHOT:
		return IN(snapshot, rawpmu_snapshot);
	case RAWPMU_IOC_CLAIM:
		return CHANGE(claim, rawpmu_claim_request);
	case RAWPMU_IOC_MSR_BATCH:
		return IN(batch, rawpmu_msr_batch);
	case RAWPMU_IOC_MSR_RESTORE:
		return IN(restore, rawpmu_msr_restore);
	case RAWPMU_IOC_MSR_ALLOW:
		return IN(rules, rawpmu_msr_allow);
	case RAWPMU_IOC_MSR_ALLOWED:
		return IN_OUT(rules, rawpmu_msr_allowed);
	case RAWPMU_IOC_OPEN_MAPPED:
		return IN(open_mapped, rawpmu_mapped_file_open);
	case RAWPMU_IOC_COUNT:
		return CHANGE(count, rawpmu_count_ioctl);
	case RAWPMU_IOC_COUNT_READ:
		return IN_OUT(counts, rawpmu_count_read);
	case RAWPMU_IOC_COUNT_END:
		return IN(count_end, rawpmu_count_end);
	case RAWPMU_IOC_COUNT_RESET:
		return CHANGE(count_reset, rawpmu_count_reset);
	case RAWPMU_IOC_CORE_INFO:
		return IN_OUT(core_info, rawpmu_core_info);
	default:
		return -ENOTTY;
	}
}

static long device_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct open_device *device = file->private_data;
	struct rawpmu_call call = { .ctx = device->ctx, .file = file };
	int ret = dispatch(&call, cmd, (void __user *)arg);

	if (ret < 0)
		remember_why(device, call.why);
	return ret;
}

static int device_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct open_device *device = file->private_data;
	struct rawpmu_call call = { .ctx = device->ctx, .file = file };

	return rawpmu_trace_mmap(&call, vma);
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	struct open_device *device = file->private_data;
	struct rawpmu_trace *trace;
	__poll_t events;
	bool ended;

	poll_wait(file, &device->ctx->readers, table);
	smp_mb(); /* pairs with wq_has_sleeper() in rawpmu_context_wake() */

	/* In this order, so that a last record is never behind the hang-up. */
	ended = rawpmu_context_ended(device->ctx);
	trace = rawpmu_trace_with_ring(device->ctx);
	events = trace ? rawpmu_queue_poll(&trace->queue) : 0;
	return !events && ended ? EPOLLHUP : events;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct open_device *device = kzalloc(sizeof(*device), GFP_KERNEL_ACCOUNT);

	if (!device)
		return -ENOMEM;
	device->ctx = rawpmu_context_open();
	if (IS_ERR(device->ctx)) {
		int err = PTR_ERR(device->ctx);

		kfree(device);
		return err;
	}
	spin_lock_init(&device->why_lock);
	file->private_data = device;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct open_device *device = file->private_data;

	rawpmu_context_close(device->ctx);
	kfree(device);
	return 0;
}

static const struct file_operations device_ops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = device_mmap,
	.poll = device_poll,
};

/*
 * Not a misc device: those are opened under one mutex for the whole machine, which
 * a user could hold by keeping a thread from finishing device_open().
 */
static struct class device_class = { .name = KBUILD_MODNAME };
static struct cdev cdev;
static dev_t number;

int __init rawpmu_device_init(void)
{
	int err = alloc_chrdev_region(&number, 0, 1, KBUILD_MODNAME);

	if (err)
		return err;
	err = class_register(&device_class);
	if (err)
		goto free_number;
	err = PTR_ERR_OR_ZERO(device_create(&device_class, NULL, number, NULL, KBUILD_MODNAME));
	if (err)
		goto unregister_class;

	/* Last, since the device can be opened from here on. */
	cdev_init(&cdev, &device_ops);
	cdev.owner = THIS_MODULE;
	err = cdev_add(&cdev, number, 1);
	if (!err)
		return 0;

	device_destroy(&device_class, number);
unregister_class:
	class_unregister(&device_class);
free_number:
	unregister_chrdev_region(number, 1);
	return err;
}

void rawpmu_device_exit(void)
{
	cdev_del(&cdev);
	device_destroy(&device_class, number);
	class_unregister(&device_class);
	unregister_chrdev_region(number, 1);
}
