// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chooses the syscalls that a configuration records, by name or from a list. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "core/failure.h"
#include "names.h"
#include "number.h"
#include "rawpmu-syscalls.h"
#include "trace/common/list.h"

#define STRACE_PREFIX	"trace="

/* It goes by number, because by name libseccomp hides i386's direct socket and IPC calls. */
static int add_name(struct rawpmu_trace_config *config, const char *name)
{
	/* A program could make the call unseen through socketcall or ipc. */
	int multiplexer = syscall_find_multiplexer(name);
	bool found = multiplexer >= 0;

	if (found)
		rawpmu_choose_syscall(config, RAWPMU_ABI_I386, multiplexer);
	for (enum rawpmu_abi abi = 0; *name && abi < NR_ABIS; abi++) {
		for (int index = 0; index < RAWPMU_MAX_SYSCALLS; index++) {
			const char *known = syscall_name_at(abi, index);

			if (!known)
				return rawpmu_fail(ENOMEM, "%m");
			if (!strcmp(name, known)) {
				rawpmu_choose_syscall(config, abi, index);
				found = true;
				break;
			}
		}
	}
	return found ? 0 : rawpmu_fail(EINVAL, "unknown syscall '%s'", name);
}

static int add_item(const char *item, void *config)
{
	uint64_t nr;

	if (!isdigit((unsigned char)item[0]))
		return add_name(config, item);
	if (number_parse(item, NUMBER_DECIMAL_OR_HEX, &nr, NULL) || nr >= RAWPMU_MAX_SYSCALLS)
		return rawpmu_fail(EINVAL, "a syscall must be a number from 0 to %d, not '%s'",
				   RAWPMU_MAX_SYSCALLS - 1, item);
	rawpmu_choose_syscall(config, RAWPMU_ABI_X86_64, (int)nr);
	rawpmu_choose_syscall(config, RAWPMU_ABI_I386, (int)nr);
	return 0;
}

/* Choices are gathered apart, so that a failure leaves the caller's as they were. */
static void merge(struct rawpmu_trace_config *config, const struct rawpmu_trace_config *added)
{
	config->flags |= added->flags;
	for (size_t i = 0; i < RAWPMU_MAX_SYSCALLS / 64; i++) {
		config->syscalls_64[i] |= added->syscalls_64[i];
		config->syscalls_32[i] |= added->syscalls_32[i];
	}
}

int rawpmu_choose_syscall_name(struct rawpmu_trace_config *config, const char *name)
{
	struct rawpmu_trace_config added = { .size = sizeof(added) };

	if (add_name(&added, name))
		return -1;
	merge(config, &added);
	return 0;
}

int rawpmu_choose_syscall_list(struct rawpmu_trace_config *config, const char *list)
{
	struct rawpmu_trace_config added = { .size = sizeof(added) };

	if (!strncmp(list, STRACE_PREFIX, strlen(STRACE_PREFIX)))
		list += strlen(STRACE_PREFIX);
	if (visit_list(list, add_item, &added))
		return -1;
	merge(config, &added);
	return 0;
}

bool rawpmu_syscall_is_chosen(const struct rawpmu_trace_config *config,
			      const struct rawpmu_syscall *call)
{
	const __u64 *chosen = call->abi == RAWPMU_ABI_I386 ? config->syscalls_32 : config->syscalls_64;
	unsigned int index = syscall_index(call->abi, call->nr);

	return !(config->flags & RAWPMU_TRACE_CHOSEN) ||
	       (index < RAWPMU_MAX_SYSCALLS && chosen[index / 64] >> index % 64 & 1);
}
