// SPDX-License-Identifier: GPL-2.0
/* Which syscalls are sensitive. */
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/shm.h>
#include <sys/syscall.h>

#include "array-size.h"
#include "common/message.h"
#include "common/options.h"
#include "profile/sensitive.h"
#include "rawpmu-syscalls.h"

enum when { NEVER, ALWAYS, WITH_BITS, WITHOUT_BITS };

/* By x86-64 number: the calls that bring in new code or start a process. */
static const struct choice {
	uint8_t when;
	uint8_t argument;
	uint32_t bits;
} built_in[] = {
	[SYS_execve] = { .when = ALWAYS },
	[SYS_execveat] = { .when = ALWAYS },
	[SYS_fork] = { .when = ALWAYS },
	[SYS_vfork] = { .when = ALWAYS },
	[SYS_clone] = { WITHOUT_BITS, 0, CLONE_THREAD },
	/* Its flags are in memory, where they could change after the verdict. */
	[SYS_clone3] = { .when = ALWAYS },
	[SYS_mmap] = { WITH_BITS, 2, PROT_EXEC },
	[SYS_mprotect] = { WITH_BITS, 2, PROT_EXEC },
	[SYS_pkey_mprotect] = { WITH_BITS, 2, PROT_EXEC },
	[SYS_shmat] = { WITH_BITS, 2, SHM_EXEC },
	[SYS_personality] = { WITH_BITS, 0, READ_IMPLIES_EXEC },
	[SYS_ptrace] = { .when = ALWAYS },
	[SYS_process_vm_writev] = { .when = ALWAYS },
	[SYS_init_module] = { .when = ALWAYS },
	[SYS_finit_module] = { .when = ALWAYS },
};

static bool added[RAWPMU_MAX_SYSCALLS];

bool sensitive_add(const char *name)
{
	int nr = rawpmu_syscall_parse_native(name);

	if (nr >= 0)
		added[nr] = true;
	return nr >= 0;
}

static void add_item(const char *name, void *unused)
{
	if (!sensitive_add(name))
		usage_error("-e: %s", rawpmu_error());
}

void sensitive_add_list(const char *list)
{
	parse_list("-e", list, add_item, NULL);
}

bool sensitive_was_added(int nr)
{
	return added[nr];
}

static struct choice choice_of(int nr)
{
	if (added[nr])
		return (struct choice){ .when = ALWAYS };
	return nr < (int)ARRAY_SIZE(built_in) ? built_in[nr] : (struct choice){ .when = NEVER };
}

int sensitive_number(const struct rawpmu_syscall *call)
{
	int nr = rawpmu_syscall_native(call);
	struct choice choice;

	if (nr < 0 && errno == ENOMEM)
		die("%s", rawpmu_error());
	if (nr < 0)
		return -1;
	choice = choice_of(nr);
	if (choice.when == NEVER)
		return -1;
	/* As at the gate: i386 lays its arguments out differently. */
	if (choice.when == ALWAYS || call->abi == RAWPMU_ABI_I386)
		return nr;
	return !!(call->args[choice.argument] & choice.bits) == (choice.when == WITH_BITS) ? nr : -1;
}

static int choose(struct rawpmu_gate *gate, const char *name, struct choice choice)
{
	if (choice.when == WITH_BITS)
		return rawpmu_gate_choose_bits(gate, name, choice.argument, choice.bits);
	if (choice.when == WITHOUT_BITS)
		return rawpmu_gate_choose_without_bits(gate, name, choice.argument, choice.bits);
	return rawpmu_gate_choose(gate, name);
}

void sensitive_choose(struct rawpmu_gate *gate)
{
	for (int nr = 0; nr < RAWPMU_MAX_SYSCALLS; nr++) {
		struct choice choice = choice_of(nr);

		if (choice.when != NEVER && choose(gate, rawpmu_syscall_name(RAWPMU_ABI_X86_64, nr), choice))
			die("%s", rawpmu_error());
	}
}
