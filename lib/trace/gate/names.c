// SPDX-License-Identifier: LGPL-2.1-or-later
/* Which x86-64 syscall a call in any ABI is a form of. */
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/failure.h"
#include "gate.h"

#define I386_SOCKETCALL	102
#define I386_IPC	117

/* libseccomp numbers subcalls downward from these. */
#define SOCKETCALL_BASE	(-100)
#define IPC_BASE	(-200)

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

static bool is_native(const char *name)
{
	return seccomp_syscall_resolve_name_arch(SCMP_ARCH_X86_64, name) >= 0;
}

static void make_native(char name[GATE_NAME_SIZE])
{
	static const char *const suffixes[] = { "_time64", "64", "32" };
	size_t length = strlen(name);

	if (is_native(name))
		return;
	for (size_t i = 0; i < sizeof(renamed) / sizeof(*renamed); i++) {
		if (!strcmp(name, renamed[i].i386)) {
			snprintf(name, GATE_NAME_SIZE, "%s", renamed[i].native);
			return;
		}
	}
	for (size_t i = 0; i < sizeof(suffixes) / sizeof(*suffixes); i++) {
		size_t size = strlen(suffixes[i]);

		if (length > size && !strcmp(name + length - size, suffixes[i])) {
			name[length - size] = '\0';
			return;
		}
	}
}

bool gate_has_subcalls(enum rawpmu_abi abi, int nr)
{
	return abi == RAWPMU_ABI_I386 && (nr == I386_SOCKETCALL || nr == I386_IPC);
}

int gate_name(enum rawpmu_abi abi, int nr, uint32_t subcall, char name[GATE_NAME_SIZE])
{
	static const uint32_t architectures[] = {
		[RAWPMU_ABI_X86_64] = SCMP_ARCH_X86_64,
		[RAWPMU_ABI_I386] = SCMP_ARCH_X86,
		[RAWPMU_ABI_X32] = SCMP_ARCH_X32,
	};
	int number = abi == RAWPMU_ABI_X32 ? nr | GATE_X32_BIT : nr;
	char *known;

	subcall &= GATE_SUBCALL_MASK;
	if (gate_has_subcalls(abi, nr) && subcall <= GATE_LAST_SUBCALL)
		number = (nr == I386_IPC ? IPC_BASE : SOCKETCALL_BASE) - (int)subcall;

	/* Taking a lack of memory for "no name" would leave a call out of the filter. */
	errno = 0;
	known = seccomp_syscall_resolve_num_arch(architectures[abi], number);
	if (!known && errno == ENOMEM)
		return rawpmu_fail(ENOMEM, "%m");

	/* Calls that are too new for libseccomp have one number in all ABIs. */
	if (known)
		snprintf(name, GATE_NAME_SIZE, "%s", known);
	else
		snprintf(name, GATE_NAME_SIZE, "syscall_%d", nr);
	if (known && abi == RAWPMU_ABI_I386)
		make_native(name);
	free(known);
	return 0;
}

bool gate_knows(const char *name)
{
	char own[GATE_NAME_SIZE];
	unsigned int nr;

	if (is_native(name))
		return true;
	return sscanf(name, "syscall_%4u", &nr) == 1 && nr < RAWPMU_MAX_SYSCALLS &&
	       !gate_name(RAWPMU_ABI_X86_64, (int)nr, 0, own) && !strcmp(name, own);
}
