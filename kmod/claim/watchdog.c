// SPDX-License-Identifier: GPL-2.0
/*
 * Nothing exported stops the NMI watchdog, so use its sysctl, through a private
 * mount. Another worker does so, since the control worker has the credentials of
 * a requester who may be unprivileged by now.
 */
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/workqueue.h>

#include "watchdog.h"

#define SYSCTL	"sys/kernel/nmi_watchdog"

struct sysctl_work {
	struct work_struct work;
	int (*run)(struct sysctl_work *item);
	struct file *file;
	int result;
};

static void run_work(struct work_struct *work)
{
	struct sysctl_work *item = container_of(work, struct sysctl_work, work);

	item->result = item->run(item);
}

static int in_worker(struct sysctl_work *item)
{
	INIT_WORK_ONSTACK(&item->work, run_work);
	queue_work(system_long_wq, &item->work);
	flush_work(&item->work);
	destroy_work_on_stack(&item->work);
	return item->result;
}

static int open_sysctl(struct sysctl_work *item)
{
	/* Never a module, so there is no reference to put. */
	struct file_system_type *proc = get_fs_type("proc");
	struct vfsmount *mount;

	if (!proc)
		return -ENOENT;
	mount = vfs_kern_mount(proc, SB_KERNMOUNT, proc->name, NULL);
	if (IS_ERR(mount))
		return PTR_ERR(mount);
	item->file = file_open_root_mnt(mount, SYSCTL, O_RDWR, 0);
	mntput(mount);
	return PTR_ERR_OR_ZERO(item->file);
}

struct file *rawpmu_watchdog_open(void)
{
	struct sysctl_work item = { .run = open_sysctl };
	int err = in_worker(&item);

	/* Where the watchdog cannot run, the sysctl is missing or read-only. */
	if (err == -ENOENT || err == -EACCES)
		return NULL;
	return err ? ERR_PTR(err) : item.file;
}

static int read_sysctl(struct sysctl_work *item)
{
	char text[4] = "";
	loff_t position = 0;
	ssize_t size = kernel_read(item->file, text, sizeof(text), &position);

	return size < 0 ? size : text[0] == '1';
}

int rawpmu_watchdog_is_on(struct file *watchdog)
{
	return in_worker(&(struct sysctl_work){ .run = read_sysctl, .file = watchdog });
}

static int write_sysctl(struct file *file, const char *digit)
{
	loff_t position = 0;
	ssize_t size = kernel_write(file, digit, 1, &position);

	return size < 0 ? size : 0;
}

static int turn_off(struct sysctl_work *item)
{
	return write_sysctl(item->file, "0");
}

int rawpmu_watchdog_stop(struct file *watchdog)
{
	return in_worker(&(struct sysctl_work){ .run = turn_off, .file = watchdog });
}

/* A write of the current value is ignored. */
static int turn_off_and_on(struct sysctl_work *item)
{
	return turn_off(item) ?: write_sysctl(item->file, "1");
}

int rawpmu_watchdog_start(struct file *watchdog)
{
	return in_worker(&(struct sysctl_work){ .run = turn_off_and_on, .file = watchdog });
}
