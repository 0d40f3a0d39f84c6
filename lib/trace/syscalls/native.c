// SPDX-License-Identifier: LGPL-2.1-or-later
/* Maps the syscalls of other ABIs to those of x86-64, by name. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "array-size.h"
#include "core/failure.h"
#include "names.h"
#include "native.h"
#include "number.h"
#include "rawpmu-syscalls.h"

/* The i386 calls whose name is not x86-64's with a suffix. */
static const struct {
	const char *i386, *native;
} renamed[] = {
	{ "_llseek", "lseek" },
	{ "_newselect", "select" },
	{ "fadvise64_64", "fadvise64" },
	{ "fstatat64", "newfstatat" },
	{ "mmap2", "mmap" },
	{ "nice", "setpriority" },
	{ "oldfstat", "fstat" },
	{ "oldlstat", "lstat" },
	{ "oldolduname", "uname" },
	{ "oldstat", "stat" },
	{ "olduname", "uname" },
	{ "readdir", "getdents" },
	{ "recv", "recvfrom" },
	{ "send", "sendto" },
	{ "sgetmask", "rt_sigprocmask" },
	{ "sigaction", "rt_sigaction" },
	{ "signal", "rt_sigaction" },
	{ "sigpending", "rt_sigpending" },
	{ "sigprocmask", "rt_sigprocmask" },
	{ "sigreturn", "rt_sigreturn" },
	{ "sigsuspend", "rt_sigsuspend" },
	{ "ssetmask", "rt_sigprocmask" },
	{ "stime", "settimeofday" },
	{ "ugetrlimit", "getrlimit" },
	{ "umount", "umount2" },
	{ "waitpid", "wait4" },
};

static int find_by_i386_name(const char *name)
{
	static const char *const suffixes[] = { "_time64", "64", "32" };
	int length = (int)strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++) {
		if (!strcmp(name, renamed[i].i386))
			return syscall_find_native(renamed[i].native);
	}
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		int stem_length = length - (int)strlen(suffixes[i]);
		char stem[64];

		if (stem_length > 0 && !strcmp(name + stem_length, suffixes[i])) {
			snprintf(stem, sizeof(stem), "%.*s", stem_length, name);
			return syscall_find_native(stem);
		}
	}
	return NO_NATIVE_SYSCALL;
}

/* A call that is too new to have a name has one index in all ABIs. */
static int unnamed_to_native(unsigned int index, int *native)
{
	const char *name = syscall_name_at(RAWPMU_ABI_X86_64, index);

	if (!name)
		return rawpmu_fail(ENOMEM, "%m");
	*native = *name || index >= RAWPMU_MAX_SYSCALLS ? NO_NATIVE_SYSCALL : (int)index;
	return 0;
}

int syscall_to_native(const struct rawpmu_syscall *call, int *native)
{
	unsigned int index = syscall_index(call->abi, call->nr);
	const char *name;

	if (call->abi == RAWPMU_ABI_X86_64) {
		*native = call->nr;
		return 0;
	}
	name = syscall_has_subcalls(call->abi, call->nr) ?
	       subcall_name(call->nr, call->args[0] & SUBCALL_MASK) :
	       syscall_name_at(call->abi, index);
	/* Taking a lack of memory for "no name" would leave a call out of the gate's filter. */
	if (!name)
		return rawpmu_fail(ENOMEM, "%m");
	if (!*name)
		return unnamed_to_native(index, native);

	*native = syscall_find_native(name);
	if (*native < 0 && call->abi != RAWPMU_ABI_X32)
		*native = find_by_i386_name(name);
	return 0;
}

int rawpmu_syscall_native(const struct rawpmu_syscall *call)
{
	int native = NO_NATIVE_SYSCALL;

	if (syscall_to_native(call, &native))
		return -1;
	if (native < 0 || native >= RAWPMU_MAX_SYSCALLS)
		return rawpmu_fail(ENOENT, "no x86-64 syscall does the job of this one");
	return native;
}

int rawpmu_syscall_parse_native(const char *name)
{
	int nr = syscall_find_native(name);
	uint64_t number;

	if (nr >= 0)
		return nr;
	if (!strncmp(name, NUMBERED_PREFIX, strlen(NUMBERED_PREFIX)) &&
	    !number_parse(name + strlen(NUMBERED_PREFIX), NUMBER_DECIMAL, &number, NULL) &&
	    number < RAWPMU_MAX_SYSCALLS) {
		if (syscall_is_recent((int)number))
			return (int)number;
		if (unnamed_to_native(number, &nr))
			return -1;
	}
	return nr >= 0 ? nr : rawpmu_fail(EINVAL, "x86-64 has no syscall '%s'", name);
}
