// SPDX-License-Identifier: GPL-2.0
/* Turns the value of -G into a directory of the cgroup2 filesystem. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/message.h"
#include "common/cgroup.h"

#define USUAL_MOUNT	"/sys/fs/cgroup"
/* What comes before the path in /proc/PID/cgroup. */
#define PROC_PREFIX	"0::"

static long filesystem_of(const char *path)
{
	struct statfs status;

	return statfs(path, &status) ? 0 : status.f_type;
}

/* A machine that still has cgroup v1 mounts cgroup2 somewhere else. */
static char *find_mount(void)
{
	const struct mntent *entry;
	char *mount = NULL;
	FILE *mounts;

	if (filesystem_of(USUAL_MOUNT) == CGROUP2_SUPER_MAGIC)
		return allocated(strdup(USUAL_MOUNT));
	mounts = setmntent("/proc/self/mounts", "re");
	while (mounts && !mount && (entry = getmntent(mounts))) {
		if (!strcmp(entry->mnt_type, "cgroup2"))
			mount = allocated(strdup(entry->mnt_dir));
	}
	if (mounts)
		endmntent(mounts);
	if (!mount)
		die("-G needs the cgroup2 filesystem, which is not mounted");
	return mount;
}

/* "." must mean the current directory. Below the mount it would be the whole machine. */
static bool starts_with_dots(const char *name)
{
	size_t dots = strspn(name, ".");

	return (dots == 1 || dots == 2) && (!name[dots] || name[dots] == '/');
}

static char *path_of(const char *name)
{
	long filesystem = *name == '/' ? filesystem_of(name) : 0;
	char *mount, *path;

	if (starts_with_dots(name) || filesystem == CGROUP2_SUPER_MAGIC ||
	    filesystem == CGROUP_SUPER_MAGIC || !strncmp(name, USUAL_MOUNT "/", sizeof(USUAL_MOUNT)))
		return allocated(strdup(name));

	if (!strncmp(name, PROC_PREFIX "/", sizeof(PROC_PREFIX)))
		name += strlen(PROC_PREFIX);
	mount = find_mount();
	if (asprintf(&path, "%s/%s", mount, name + strspn(name, "/")) < 0)
		path = NULL;
	free(mount);
	return allocated(path);
}

int open_cgroup(const char *name)
{
	char *path = path_of(name);
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 && errno == ENOENT)
		die("-G: there is no cgroup %s; /proc/PID/cgroup has the path of a process's", path);
	if (fd < 0)
		die("-G: cannot open %s: %m", path);
	if (filesystem_of(path) != CGROUP2_SUPER_MAGIC)
		die("-G: %s is not in the cgroup2 filesystem", path);
	free(path);
	return fd;
}
