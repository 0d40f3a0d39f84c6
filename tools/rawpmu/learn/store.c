// SPDX-License-Identifier: GPL-2.0
/* Replaces a profile, so that neither a reader nor another learn sees or loses half of it. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/message.h"
#include "learn/store.h"
#include "profile/format.h"
#include "profile/profile.h"

/* A link stays, and the file that it leads to is replaced. The caller frees the result. */
static char *resolve(const char *path)
{
	char *real = realpath(path, NULL);
	struct stat link;

	if (!real && (errno != ENOENT || !*path))
		die("cannot write to '%s': %m", path);
	if (!real && !lstat(path, &link))
		die("cannot write to '%s': it is a link to nothing", path);
	return real ?: allocated(strdup(path));
}

static int open_folder(const char *real, const char *path)
{
	char *copy = allocated(strdup(real));
	int fd = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || faccessat(fd, ".", W_OK, AT_EACCESS))
		die("cannot write to the folder of '%s': %m", path);
	free(copy);
	return fd;
}

/* Returns whether it exists. An empty file, as from mktemp, is an empty profile. */
static bool add_existing(struct profile *profile, const char *path, struct stat *info)
{
	FILE *file;

	if (stat(path, info)) {
		if (errno != ENOENT)
			die("cannot open '%s': %m", path);
		return false;
	}
	if (!S_ISREG(info->st_mode))
		die("cannot write to '%s': it is not a regular file", path);
	/* The rename would succeed without the right to write. */
	file = faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) ? NULL : fopen(path, "re");
	if (!file)
		die("cannot open '%s': %m", path);
	if (info->st_size)
		profile_add_file(profile, file, path);
	fclose(file);
	return true;
}

void store_load(struct profile *profile, const char *path)
{
	struct stat info;
	char *real;

	if (!strcmp(path, "-"))
		return;
	add_existing(profile, path, &info);
	real = resolve(path);
	close(open_folder(real, path));
	free(real);
}

static bool copy_rights(int fd, const struct stat *old)
{
	mode_t mask = umask(0);

	umask(mask);
	if (!old)
		return !fchmod(fd, 0666 & ~mask);
	/* Only root may give a file away, but a member can keep its group. */
	if (fchown(fd, old->st_uid, old->st_gid) && fchown(fd, -1, old->st_gid) && errno != EPERM && errno != EINVAL)
		return false;
	return !fchmod(fd, old->st_mode & 0777);
}

static bool write_copy(const struct profile *profile, int fd, const struct stat *old)
{
	FILE *file = allocated(fdopen(fd, "w"));
	bool is_written;

	profile_write(profile, file);
	is_written = !fflush(file) && !ferror(file) && copy_rights(fd, old) && !fsync(fd);
	if (is_written && ftell(file) >= PROFILE_MOST_BYTES) {
		is_written = false;
		errno = EFBIG;
	}
	return !fclose(file) && is_written;
}

static void replace(const struct profile *profile, const char *real, const struct stat *old)
{
	sigset_t all, before;
	char *temporary;
	int fd;

	if (asprintf(&temporary, "%s.XXXXXX", real) < 0)
		allocated(NULL);
	/* A signal would leave the copy behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0 || !write_copy(profile, fd, old) || rename(temporary, real)) {
		int error = errno;

		if (fd >= 0)
			unlink(temporary);
		die("cannot write to '%s': %s", real, strerror(error));
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	free(temporary);
}

size_t store_save(struct profile *profile, const char *path)
{
	struct profile old = {};
	struct stat info;
	size_t nr_new;
	bool exists;
	char *real;
	int folder;

	if (!strcmp(path, "-")) {
		profile_write(profile, stdout);
		return profile->nr_lines;
	}
	real = resolve(path);
	/* The file itself is replaced, so it cannot hold the lock. Some filesystems have no such locks. */
	folder = open_folder(real, path);
	while (flock(folder, LOCK_EX) && errno == EINTR)
		;
	exists = add_existing(&old, path, &info);
	add_existing(profile, path, &info);
	nr_new = profile->nr_lines - old.nr_lines;
	replace(profile, real, exists ? &info : NULL);
	close(folder);
	lines_clear(&old);
	free(real);
	return nr_new;
}
