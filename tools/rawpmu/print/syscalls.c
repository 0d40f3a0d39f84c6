// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/command.h"
#include "common/message.h"
#include "syscalls.h"

#define X32_BIT		0x40000000
#define I386_SOCKETCALL	102
#define I386_IPC	117

/* libseccomp numbers the calls behind those two downward from these. */
#define SOCKETCALL_BASE	(-100)
#define IPC_BASE	(-200)
#define MAX_SUBCALL	99

static const struct {
	const char *name;
	uint32_t arch;
	int base;
} abis[] = {
	[RAWPMU_ABI_X86_64] = { "x86_64", SCMP_ARCH_X86_64, 0 },
	[RAWPMU_ABI_I386] = { "i386", SCMP_ARCH_X86, 0 },
	[RAWPMU_ABI_X32] = { "x32", SCMP_ARCH_X32, X32_BIT },
};

const char *abi_name(enum rawpmu_abi abi)
{
	return abi < ARRAY_SIZE(abis) ? abis[abi].name : "unknown";
}

/* Those of Linux 6.12 that libseccomp 2.5 lacks. */
static const char *recent_name(int index)
{
	static const struct {
		int index;
		const char *name;
	} recent[] = {
		{ 335, "uretprobe" },		/* never reached for i386, which has a 335 */
		{ 453, "map_shadow_stack" },
		{ 457, "statmount" },
		{ 458, "listmount" },
		{ 459, "lsm_get_self_attr" },
		{ 460, "lsm_set_self_attr" },
		{ 461, "lsm_list_modules" },
		{ 462, "mseal" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(recent); i++) {
		if (recent[i].index == index)
			return recent[i].name;
	}
	return NULL;
}

/* Empty if there is none. libseccomp searches and allocates, so answers are kept. */
static const char *name_at(enum rawpmu_abi abi, int index)
{
	static const char *names[ARRAY_SIZE(abis)][RAWPMU_MAX_SYSCALLS];
	const char **name = &names[abi][index];

	if (!*name)
		*name = seccomp_syscall_resolve_num_arch(abis[abi].arch, abis[abi].base + index) ?:
			recent_name(index) ?: "";
	return *name;
}

const char *syscall_name(enum rawpmu_abi abi, int nr)
{
	static char numbered[sizeof("syscall_-2147483648")];

	if (abi < ARRAY_SIZE(abis)) {
		int index = nr & ~abis[abi].base;

		if (index >= 0 && index < RAWPMU_MAX_SYSCALLS && *name_at(abi, index))
			return name_at(abi, index);
	}
	snprintf(numbered, sizeof(numbered), "syscall_%d", nr);
	return numbered;
}

const char *syscall_subcall(const struct rawpmu_syscall *call)
{
	static char *name;
	bool is_ipc = call->nr == I386_IPC;
	/* The upper half of ipc's is a version. */
	uint64_t number = is_ipc ? (uint16_t)call->args[0] : call->args[0];

	if (call->abi != RAWPMU_ABI_I386 || !(is_ipc || call->nr == I386_SOCKETCALL) ||
	    number > MAX_SUBCALL)
		return NULL;
	free(name);
	name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_X86,
						(is_ipc ? IPC_BASE : SOCKETCALL_BASE) - (int)number);
	return name;
}

static bool choose_name(struct rawpmu_trace_config *config, const char *name)
{
	/* For connect, say, this is socketcall, through which a program could make it unseen. */
	int multiplexer = seccomp_syscall_resolve_name_rewrite(SCMP_ARCH_X86, name);
	bool found = multiplexer >= 0 &&
		     !rawpmu_choose_syscall(config, RAWPMU_ABI_I386, multiplexer);

	/* By number, because by name libseccomp hides i386's direct socket and IPC calls. */
	for (enum rawpmu_abi abi = 0; abi < ARRAY_SIZE(abis); abi++) {
		for (int index = 0; index < RAWPMU_MAX_SYSCALLS; index++) {
			if (!strcmp(name, name_at(abi, index))) {
				found = !rawpmu_choose_syscall(config, abi, index);
				break;
			}
		}
	}
	return found;
}

static void choose(const char *item, void *config)
{
	if (isdigit((unsigned char)item[0])) {
		int nr = (int)parse_number("-e: a syscall", item, 0, RAWPMU_MAX_SYSCALLS - 1);

		rawpmu_choose_syscall(config, RAWPMU_ABI_X86_64, nr);
		rawpmu_choose_syscall(config, RAWPMU_ABI_I386, nr);
	} else if (!choose_name(config, item)) {
		usage_error("-e: unknown syscall '%s'", item);
	}
}

void choose_syscalls(struct rawpmu_trace_config *config, const char *list)
{
	static const char as_in_strace[] = "trace=";

	if (!strncmp(list, as_in_strace, strlen(as_in_strace)))
		list += strlen(as_in_strace);
	parse_list("-e", list, choose, config);
}

bool syscall_is_chosen(const struct rawpmu_trace_config *config, const struct rawpmu_syscall *call)
{
	const __u64 *chosen = call->abi == RAWPMU_ABI_I386 ? config->syscalls_32 : config->syscalls_64;
	unsigned int index = call->abi == RAWPMU_ABI_X32 ? call->nr & ~X32_BIT : call->nr;

	return !(config->flags & RAWPMU_TRACE_CHOSEN) ||
	       (index < RAWPMU_MAX_SYSCALLS && chosen[index / 64] >> index % 64 & 1);
}
