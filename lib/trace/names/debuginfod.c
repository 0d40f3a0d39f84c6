// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * libdebuginfod asks the servers and keeps the cache. It would wait 90 seconds for
 * each file, several times over, so here all files share one allowance of time.
 */
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clocks.h"
#include "debuginfod.h"

#define DEFAULT_SECONDS	10
/* A long trace gets a new allowance this often, as a server may have come back. */
#define RENEWAL_MS	(10 * 60 * 1000)
/* A download that is this fast uses none of it. */
#define FAST_BYTES_PER_MS 1000

/* The lock guards all that follows, since handles in several threads ask the same servers. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
	bool was_tried;
	typeof(debuginfod_find_debuginfo) *find_debuginfo;
	debuginfod_client *client;	/* it keeps its connections */
} library;

static struct {
	long long renewal_ms;
	long long left_ms;
	/* Of the current request. */
	long long start_ms;
	long bytes;
} allowance;

bool has_debug_servers(void)
{
	const char *urls = secure_getenv(DEBUGINFOD_URLS_ENV_VAR) ?: "";

	return urls[strspn(urls, " ")];
}

static long long request_cost_ms(void)
{
	return MAX(now_ms() - allowance.start_ms - allowance.bytes / FAST_BYTES_PER_MS, 0);
}

/* libdebuginfod calls it at least once a second. */
static int should_give_up(debuginfod_client *client, long bytes, long total)
{
	allowance.bytes = MAX(allowance.bytes, bytes);
	return request_cost_ms() >= allowance.left_ms;
}

/* As libdebuginfod reads the variable: no positive number means no limit. */
static void renew_allowance(void)
{
	const char *text = getenv(DEBUGINFOD_TIMEOUT_ENV_VAR);
	long seconds = text && *text ? strtol(text, NULL, 10) : DEFAULT_SECONDS;

	allowance.left_ms = 1000LL * (seconds > 0 && seconds < INT_MAX ? seconds : INT_MAX);
	allowance.renewal_ms = now_ms() + RENEWAL_MS;
}

/* It brings some thirty libraries with it, and a machine need not have it. */
static void load_library(void)
{
	void *handle = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
	typeof(debuginfod_set_progressfn) *set_progressfn;
	typeof(debuginfod_begin) *begin;

	library.was_tried = true;
	if (!handle)
		return;
	begin = dlsym(handle, "debuginfod_begin");
	set_progressfn = dlsym(handle, "debuginfod_set_progressfn");
	library.find_debuginfo = dlsym(handle, "debuginfod_find_debuginfo");
	library.client = begin && set_progressfn && library.find_debuginfo ? begin() : NULL;
	if (library.client)
		set_progressfn(library.client, should_give_up);
}

static int ask_servers(const uint8_t *build_id, size_t size)
{
	int fd;

	allowance.start_ms = now_ms();
	allowance.bytes = 0;
	fd = library.find_debuginfo(library.client, build_id, (int)size, NULL);
	allowance.left_ms -= request_cost_ms();
	if (fd < 0)
		return -1;
	fcntl(fd, F_SETFD, FD_CLOEXEC);
	return fd;
}

/* Where libdebuginfod's manual says that its cache is. */
static void find_cache(char path[static PATH_MAX])
{
	const char *chosen = getenv(DEBUGINFOD_CACHE_PATH_ENV_VAR) ?: "";
	const char *caches = getenv("XDG_CACHE_HOME") ?: "", *home = getenv("HOME") ?: "";

	snprintf(path, PATH_MAX, "%s/.debuginfod_client_cache", home);
	if (*chosen)
		snprintf(path, PATH_MAX, "%s", chosen);
	else if (access(path, F_OK))
		snprintf(path, PATH_MAX, "%s%s/debuginfod_client", *caches ? caches : home,
			 *caches ? "" : "/.cache");
}

/* libdebuginfod has no call that asks only its cache. If it lays that out anew, this finds nothing. */
static int open_cached(const char *cache, const uint8_t *build_id, size_t size)
{
	char path[2 * PATH_MAX], *end = stpcpy(stpcpy(path, cache), "/");

	for (size_t i = 0; i < size; i++)
		end += sprintf(end, "%02x", build_id[i]);
	stpcpy(end, "/debuginfo");
	return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* Of the folder, or of the one in which it would be made. */
static bool find_owner(const char *folder, struct stat *info)
{
	char copy[PATH_MAX], *path = memcpy(copy, folder, strlen(folder) + 1);

	while (stat(path, info)) {
		if (!path[0] || !path[1])
			return false;
		path = dirname(path);
	}
	return true;
}

int fetch_debug_file(const uint8_t *build_id, size_t size)
{
	char cache[PATH_MAX];
	struct stat owner;
	bool is_borrowed;
	int fd, uid, gid;

	pthread_mutex_lock(&lock);
	if (!library.was_tried)
		load_library();
	if (now_ms() >= allowance.renewal_ms)
		renew_allowance();

	/*
	 * "sudo -E" leaves root with a user's cache. Root must not follow that user's links,
	 * or leave files that they cannot remove. So this thread uses files as that user.
	 */
	find_cache(cache);
	is_borrowed = !geteuid() && find_owner(cache, &owner) && owner.st_uid;
	if (is_borrowed) {
		gid = setfsgid(owner.st_gid);
		uid = setfsuid(owner.st_uid);
	}
	fd = library.client && allowance.left_ms > 0 ? ask_servers(build_id, size) :
						       open_cached(cache, build_id, size);
	if (is_borrowed) {
		setfsuid(uid);
		setfsgid(gid);
	}
	pthread_mutex_unlock(&lock);
	return fd;
}
