// SPDX-License-Identifier: GPL-2.0
/* Loads a library, and finds a function in it. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/message.h"
#include "lazy/lazy.h"

static int spare_fd = -1;
/* A child may have closed the descriptor, and used its number again. */
static pid_t spare_owner;

void lazy_reserve_descriptor(void)
{
	spare_fd = open("/", O_PATH | O_CLOEXEC);
	spare_owner = getpid();
}

static void *try_paths(const char *path)
{
	void *handle = NULL;

	for (; !handle && *path; path += strlen(path) + 1)
		handle = dlopen(path, RTLD_LAZY);
	return handle;
}

static void *load(const struct lazy_library *library)
{
	void *handle = try_paths(library->paths);
	int spare;

	if (handle || spare_owner != getpid())
		return handle;
	spare = __atomic_exchange_n(&spare_fd, -1, __ATOMIC_RELAXED);
	if (spare < 0)
		return NULL;
	close(spare);
	handle = try_paths(library->paths);
	lazy_reserve_descriptor();
	return handle;
}

/* Two threads may be here at once, and then store the same values. */
void *lazy_bind(struct lazy_call *call)
{
	void *handle = __atomic_load_n(&call->library->handle, __ATOMIC_ACQUIRE), *function;
	int error = errno;

	if (!handle)
		handle = load(call->library);
	function = handle ? dlsym(handle, call->name) : NULL;
	if (!function) {
		note("cannot load a library: %s", dlerror());
		/* This may be a child, which must not write out its parent's buffers. */
		_exit(failure_status());
	}
	__atomic_store_n(&call->library->handle, handle, __ATOMIC_RELEASE);
	__atomic_store_n(&call->function, function, __ATOMIC_RELEASE);
	errno = error;
	return function;
}
