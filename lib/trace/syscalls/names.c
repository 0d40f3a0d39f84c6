// SPDX-License-Identifier: LGPL-2.1-or-later
/* The names of syscalls and ABIs. No other file asks libseccomp. */
#include <errno.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array-size.h"
#include "names.h"
#include "rawpmu-syscalls.h"

/* libseccomp numbers subcalls downward from these. */
#define SOCKETCALL_BASE	(-100)
#define IPC_BASE	(-200)
/* x86-64's alone. arm64 has no such call, and the other ABIs have an older one. */
#define URETPROBE	335

static const struct {
	const char *name;
	uint32_t arch;
} abis[NR_ABIS] = {
	[RAWPMU_ABI_X86_64] = { "x86_64", SCMP_ARCH_X86_64 },
	[RAWPMU_ABI_I386] = { "i386", SCMP_ARCH_X86 },
	[RAWPMU_ABI_X32] = { "x32", SCMP_ARCH_X32 },
	[RAWPMU_ABI_AARCH64] = { "aarch64", SCMP_ARCH_AARCH64 },
	[RAWPMU_ABI_ARM] = { "arm", SCMP_ARCH_ARM },
	[RAWPMU_ABI_PPC64LE] = { "ppc64le", SCMP_ARCH_PPC64LE },
};

/* The calls of Linux 6.12 that libseccomp 2.5 lacks. Each has one index in all ABIs. */
static const struct {
	int index;
	const char *name;
} recent[] = {
	{ URETPROBE, "uretprobe" },
	{ 453, "map_shadow_stack" },
	{ 457, "statmount" },
	{ 458, "listmount" },
	{ 459, "lsm_get_self_attr" },
	{ 460, "lsm_set_self_attr" },
	{ 461, "lsm_list_modules" },
	{ 462, "mseal" },
};

/* libseccomp searches and allocates, so its answers are kept. NULL until it is asked. */
static const char *names[NR_ABIS][RAWPMU_MAX_SYSCALLS];
static const char *subcall_names[2][LAST_SUBCALL + 1];

static const char *recent_name(int index)
{
	for (size_t i = 0; i < ARRAY_SIZE(recent); i++) {
		if (recent[i].index == index)
			return recent[i].name;
	}
	return "";
}

/* It takes no lock, because the process that steps is forked while other threads run. */
static const char *look_up(const char **slot, enum rawpmu_abi abi, int nr)
{
	const char *name, *earlier = NULL;
	int error = errno;
	char *found;

	errno = 0;
	found = seccomp_syscall_resolve_num_arch(abis[abi].arch, nr);
	if (!found && errno == ENOMEM)
		return NULL;
	errno = error;

	name = found ?: recent_name((int)syscall_index(abi, nr));
	if (nr == URETPROBE && abi == RAWPMU_ABI_AARCH64)
		name = "";
	if (__atomic_compare_exchange_n(slot, &earlier, name, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return name;
	free(found);
	return earlier;
}

static inline const char *cached(const char **slot, enum rawpmu_abi abi, int nr)
{
	return __atomic_load_n(slot, __ATOMIC_ACQUIRE) ?: look_up(slot, abi, nr);
}

const char *syscall_name_at(enum rawpmu_abi abi, unsigned int index)
{
	if (abi >= NR_ABIS || index >= RAWPMU_MAX_SYSCALLS)
		return "";
	return cached(&names[abi][index], abi, syscall_number(abi, index));
}

const char *subcall_name(int multiplexer, uint64_t first_argument)
{
	bool is_ipc = multiplexer == I386_IPC;
	uint64_t subcall = is_ipc ? first_argument & SUBCALL_MASK : first_argument;

	if (subcall > LAST_SUBCALL)
		return "";
	return cached(&subcall_names[is_ipc][subcall], RAWPMU_ABI_I386,
		      (is_ipc ? IPC_BASE : SOCKETCALL_BASE) - (int)subcall);
}

int syscall_find_native(const char *name)
{
	int nr = seccomp_syscall_resolve_name_arch(SCMP_ARCH_X86_64, name);

	for (size_t i = 0; nr < 0 && i < ARRAY_SIZE(recent); i++) {
		if (!strcmp(name, recent[i].name))
			nr = recent[i].index;
	}
	return nr < 0 ? -1 : nr;
}

bool syscall_is_recent(int nr)
{
	return *recent_name(nr);
}

int syscall_find_multiplexer(const char *name)
{
	int nr = seccomp_syscall_resolve_name_rewrite(SCMP_ARCH_X86, name);

	return syscall_has_subcalls(RAWPMU_ABI_I386, nr) ? nr : -1;
}

const char *rawpmu_abi_name(enum rawpmu_abi abi)
{
	return abi < NR_ABIS ? abis[abi].name : "unknown";
}

const char *rawpmu_syscall_name(enum rawpmu_abi abi, int nr)
{
	static __thread char numbered[sizeof("syscall_-2147483648")];
	const char *name = syscall_name_at(abi, syscall_index(abi, nr));

	if (name && *name)
		return name;
	snprintf(numbered, sizeof(numbered), NUMBERED_PREFIX "%d", nr);
	return numbered;
}

const char *rawpmu_syscall_subcall(const struct rawpmu_syscall *call)
{
	const char *name;

	if (!syscall_has_subcalls(call->abi, call->nr))
		return NULL;
	name = subcall_name(call->nr, call->args[0]);
	return name && *name ? name : NULL;
}
