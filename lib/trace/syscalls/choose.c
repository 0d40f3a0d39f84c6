// SPDX-License-Identifier: LGPL-2.1-or-later
/* Chooses the syscalls that a configuration records, by name or from a list. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "array-size.h"
#include "classes.h"
#include "core/failure.h"
#include "names.h"
#include "number.h"
#include "rawpmu-syscalls.h"
#include "trace/common/list.h"

/* A copy of the caller's choices, so that a failure leaves those as they were. */
struct choice {
	struct rawpmu_trace_config config;
	enum rawpmu_abi native;	/* tells the machine whose numbers these are */
	bool leaves_out;	/* the list has had a '!' */
};

#define for_each_abi(abi, choice) \
	for (enum rawpmu_abi abi = (choice)->native; \
	     (abi) < NR_ABIS && abi_native(abi) == (choice)->native; (abi)++)

static void copy_choices(struct rawpmu_trace_config *to, const struct rawpmu_trace_config *from)
{
	to->flags = from->flags;
	memcpy(to->syscalls_64, from->syscalls_64, sizeof(to->syscalls_64));
	memcpy(to->syscalls_32, from->syscalls_32, sizeof(to->syscalls_32));
}

static void mark(struct choice *choice, enum rawpmu_abi abi, unsigned int index)
{
	__u64 *chosen = abi_is_32bit(abi) ? choice->config.syscalls_32 : choice->config.syscalls_64;

	if (choice->leaves_out)
		chosen[index / 64] &= ~(1ULL << index % 64);
	else
		chosen[index / 64] |= 1ULL << index % 64;
}

static void set_all(struct rawpmu_trace_config *config, bool chosen)
{
	memset(config->syscalls_64, chosen ? 0xff : 0, sizeof(config->syscalls_64));
	memset(config->syscalls_32, chosen ? 0xff : 0, sizeof(config->syscalls_32));
}

static bool has_all(const struct rawpmu_trace_config *config)
{
	for (size_t i = 0; i < ARRAY_SIZE(config->syscalls_64); i++) {
		if (~config->syscalls_64[i] || ~config->syscalls_32[i])
			return false;
	}
	return true;
}

/*
 * A program could make a chosen call unseen through socketcall or ipc. Leaving one
 * call out must not take those with it, since they carry others too.
 */
static bool mark_multiplexer(struct choice *choice, enum rawpmu_abi abi, const char *name)
{
	int multiplexer = abi_has_subcalls(abi) ? syscall_find_multiplexer(name) : -1;

	if (multiplexer >= 0 && !choice->leaves_out)
		mark(choice, abi, multiplexer);
	return multiplexer >= 0;
}

/* It goes by number, because by name libseccomp hides i386's direct socket and IPC calls. */
static int mark_name(struct choice *choice, const char *name, bool must_exist)
{
	bool found = false;

	for_each_abi(abi, choice) {
		found |= mark_multiplexer(choice, abi, name);
		for (int index = 0; *name && index < RAWPMU_MAX_SYSCALLS; index++) {
			const char *known = syscall_name_at(abi, index);

			if (!known)
				return rawpmu_fail(ENOMEM, "%m");
			if (!strcmp(name, known)) {
				mark(choice, abi, index);
				found = true;
				break;
			}
		}
	}
	return found || !must_exist ? 0 : rawpmu_fail(EINVAL, "unknown syscall '%s'", name);
}

/* A call that is too new to have a name may be of any class, so no class hides it. */
static int mark_class(struct choice *choice, const struct syscall_class *class)
{
	for (int index = 0; index < RAWPMU_MAX_SYSCALLS; index++) {
		/* For each set of bits. x86-64 and x32 share theirs. */
		bool has_name[2] = {};

		for_each_abi(abi, choice) {
			const char *name = syscall_name_at(abi, index);

			if (!name)
				return rawpmu_fail(ENOMEM, "%m");
			has_name[abi_is_32bit(abi)] |= *name;
			if (syscall_class_has(class, name)) {
				mark(choice, abi, index);
				mark_multiplexer(choice, abi, name);
			}
		}
		for_each_abi(abi, choice) {
			if (!choice->leaves_out && !has_name[abi_is_32bit(abi)])
				mark(choice, abi, index);
		}
	}
	return 0;
}

static int mark_number(struct choice *choice, const char *text)
{
	uint64_t nr;

	if (number_parse(text, NUMBER_DECIMAL_OR_HEX, &nr, NULL) || nr >= RAWPMU_MAX_SYSCALLS)
		return rawpmu_fail(EINVAL, "a syscall must be a number from 0 to %d, not '%s'",
				   RAWPMU_MAX_SYSCALLS - 1, text);
	for_each_abi(abi, choice)
		mark(choice, abi, nr);
	return 0;
}

static bool take_prefix(const char **text, const char *prefix)
{
	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

static int mark_item(const char *item, void *arg)
{
	struct choice *choice = arg;
	const struct syscall_class *class;
	bool must_exist;

	choice->leaves_out |= take_prefix(&item, "!");
	must_exist = !take_prefix(&item, "?");
	/* Until the first choice, every syscall is recorded. */
	if (choice->leaves_out && !(choice->config.flags & RAWPMU_TRACE_CHOSEN))
		set_all(&choice->config, true);
	choice->config.flags |= RAWPMU_TRACE_CHOSEN;

	if (!*item)
		return rawpmu_fail(EINVAL, "a syscall or a class must follow '%c'", item[-1]);
	if (!strcmp(item, "none"))
		return 0;
	if (!strcmp(item, "all")) {
		set_all(&choice->config, !choice->leaves_out);
		return 0;
	}
	class = syscall_class_find(item);
	if (class)
		return mark_class(choice, class);
	if (*item == '%')
		return rawpmu_fail(EINVAL, "unknown class of syscalls '%s'", item);
	if (*item == '/' || strpbrk(item, "@="))
		return rawpmu_fail(EINVAL, "strace's '%s' is not supported: give names, numbers or classes",
				   item);
	if (take_prefix(&item, NUMBERED_PREFIX) || isdigit((unsigned char)*item))
		return mark_number(choice, item);
	return mark_name(choice, item, must_exist);
}

int rawpmu_choose_syscall_name(struct rawpmu_trace_config *config, const char *name)
{
	struct choice choice = { .native = RAWPMU_ABI_NATIVE };

	copy_choices(&choice.config, config);
	if (mark_name(&choice, name, true))
		return -1;
	choice.config.flags |= RAWPMU_TRACE_CHOSEN;
	copy_choices(config, &choice.config);
	return 0;
}

int rawpmu_choose_syscall_list_for(struct rawpmu_trace_config *config, enum rawpmu_abi abi,
				   const char *list)
{
	struct choice choice = { .native = abi_native(abi) };

	copy_choices(&choice.config, config);
	if (!take_prefix(&list, "trace="))
		take_prefix(&list, "t=");
	if (visit_list(list, mark_item, &choice))
		return -1;
	/* Only without the flag are numbers recorded that have no bit. Later items add to the bits. */
	if (has_all(&choice.config))
		choice.config.flags &= ~RAWPMU_TRACE_CHOSEN;
	copy_choices(config, &choice.config);
	return 0;
}

int rawpmu_choose_syscall_list(struct rawpmu_trace_config *config, const char *list)
{
	return rawpmu_choose_syscall_list_for(config, RAWPMU_ABI_NATIVE, list);
}

bool rawpmu_syscall_is_chosen(const struct rawpmu_trace_config *config,
			      const struct rawpmu_syscall *call)
{
	const __u64 *chosen = abi_is_32bit(call->abi) ? config->syscalls_32 : config->syscalls_64;
	unsigned int index = syscall_index(call->abi, call->nr);

	return !(config->flags & RAWPMU_TRACE_CHOSEN) ||
	       (index < RAWPMU_MAX_SYSCALLS && chosen[index / 64] >> index % 64 & 1);
}
