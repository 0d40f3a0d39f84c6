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

struct errand {
	struct work_struct work;
	int (*run)(struct errand *errand);
	struct file *file;
	int result;
};

static void run_errand(struct work_struct *work)
{
	struct errand *errand = container_of(work, struct errand, work);

	errand->result = errand->run(errand);
}

static int in_worker(struct errand *errand)
{
	INIT_WORK_ONSTACK(&errand->work, run_errand);
	queue_work(system_long_wq, &errand->work);
	flush_work(&errand->work);
	destroy_work_on_stack(&errand->work);
	return errand->result;
}

static int open_switch(struct errand *errand)
{
	/* Never a module, so there is no reference to put. */
	struct file_system_type *proc = get_fs_type("proc");
	struct vfsmount *mount;

	if (!proc)
		return -ENOENT;
	mount = vfs_kern_mount(proc, SB_KERNMOUNT, proc->name, NULL);
	if (IS_ERR(mount))
		return PTR_ERR(mount);
	errand->file = file_open_root_mnt(mount, SYSCTL, O_RDWR, 0);
	mntput(mount);
	return PTR_ERR_OR_ZERO(errand->file);
}

struct file *rawpmu_watchdog_open(void)
{
	struct errand errand = { .run = open_switch };
	int err = in_worker(&errand);

	/* Where the watchdog cannot run, the sysctl is missing or read-only. */
	if (err == -ENOENT || err == -EACCES)
		return NULL;
	return err ? ERR_PTR(err) : errand.file;
}

static int read_switch(struct errand *errand)
{
	char text[4] = "";
	loff_t position = 0;
	ssize_t size = kernel_read(errand->file, text, sizeof(text), &position);

	return size < 0 ? size : text[0] == '1';
}

int rawpmu_watchdog_is_on(struct file *watchdog)
{
	return in_worker(&(struct errand){ .run = read_switch, .file = watchdog });
}

static int write_switch(struct file *file, const char *digit)
{
	loff_t position = 0;
	ssize_t size = kernel_write(file, digit, 1, &position);

	return size < 0 ? size : 0;
}

static int turn_off(struct errand *errand)
{
	return write_switch(errand->file, "0");
}

int rawpmu_watchdog_stop(struct file *watchdog)
{
	return in_worker(&(struct errand){ .run = turn_off, .file = watchdog });
}

/* A write of the current value is ignored. */
static int turn_off_and_on(struct errand *errand)
{
	return turn_off(errand) ?: write_switch(errand->file, "1");
}

int rawpmu_watchdog_start(struct file *watchdog)
{
	return in_worker(&(struct errand){ .run = turn_off_and_on, .file = watchdog });
}
