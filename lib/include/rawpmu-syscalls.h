/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Syscalls by name
 *
 * These calls name the syscall in a record, and choose by name which syscalls a
 * configuration records. Link with -lrawpmu-trace -lrawpmu. Any thread may call
 * them, and they need no module.
 *
 * Names are those of the kernel's table for each ABI, so i386's mmap2 is not
 * mmap. An x32 number may be given with or without its bit 30.
 */
#ifndef RAWPMU_SYSCALLS_H
#define RAWPMU_SYSCALLS_H

#include <rawpmu.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * rawpmu_abi_name() - name a syscall ABI
 * @abi: as in &struct rawpmu_syscall
 *
 * Return: "x86_64", "i386", "x32", "aarch64", "arm", "ppc64le" or "unknown", which is
 * never freed.
 */
const char *rawpmu_abi_name(enum rawpmu_abi abi);

/**
 * rawpmu_syscall_name() - name a syscall
 * @abi: the ABI that it was made in
 * @nr: its number there
 *
 * Return: the name, which lasts as long as the process. If there is none, or no
 * memory to look it up, "syscall_NR", which lasts until the thread's next call.
 */
const char *rawpmu_syscall_name(enum rawpmu_abi abi, int nr);

/**
 * rawpmu_syscall_subcall() - name the call within socketcall or ipc, on i386 and Power
 * @call: from an ENTER or EXIT record
 *
 * Return: a name such as "connect", which lasts as long as the process; or NULL
 * for any other syscall, and for a subcall that has no name.
 */
const char *rawpmu_syscall_subcall(const struct rawpmu_syscall *call);

/**
 * rawpmu_syscall_native() - find the x86-64 syscall that does the job of a call in any ABI
 * @call: from an ENTER or EXIT record
 *
 * That is mmap for i386's mmap2, and connect for a socketcall that connects.
 *
 * Return: its number, which is below %RAWPMU_MAX_SYSCALLS; or -1, with errno ENOENT
 * if there is none, or ENOMEM.
 */
int rawpmu_syscall_native(const struct rawpmu_syscall *call);

/**
 * rawpmu_syscall_parse_native() - find the number of an x86-64 syscall
 * @name: its name, or "syscall_NR" for a call that is too new to have one
 *
 * Return: the number, which is below %RAWPMU_MAX_SYSCALLS; or -1, with errno EINVAL
 * for an unknown name or ENOMEM.
 */
int rawpmu_syscall_parse_native(const char *name);

/**
 * rawpmu_choose_syscall_name() - add a syscall to those that are recorded
 * @config: not yet in use
 * @name: such as "openat"
 *
 * Chooses the call of that name in each of this machine's ABIs that has one. A socket
 * or System V IPC call also chooses all of socketcall or ipc, on i386 and Power.
 * Until the first choice, every syscall is recorded.
 *
 * Return: 0, or -1 with @config unchanged and errno EINVAL for an unknown name
 * or ENOMEM.
 */
int rawpmu_choose_syscall_name(struct rawpmu_trace_config *config, const char *name);

/**
 * rawpmu_choose_syscall_list() - choose syscalls from a list, as the option -e does
 * @config: not yet in use
 * @list: names, numbers and classes with commas between, such as "openat,connect,59".
 *	It may start with strace's "trace=".
 *
 * A name is chosen as by rawpmu_choose_syscall_name(). After a question mark, it
 * need not exist. A number from 0 to 1023 chooses that number in each ABI, whatever
 * it means there. A class is one of strace's, with its percent sign, or "all" or
 * "none". strace's classes also choose every syscall that has no name.
 *
 * Items add to the earlier choices, until one starts with an exclamation mark. That
 * one and the rest of the list are taken out of the earlier choices, or out of all
 * syscalls if there were none.
 *
 * Return: 0, or -1 with @config unchanged and errno EINVAL for a wrong item or
 * ENOMEM.
 */
int rawpmu_choose_syscall_list(struct rawpmu_trace_config *config, const char *list);

/**
 * rawpmu_choose_syscall_list_for() - choose among the syscalls of another machine
 * @config: for rawpmu_syscall_is_chosen() alone, unless @abi is this machine's
 * @abi: any ABI of that machine, such as rawpmu_source_abi() gives for a trace file
 * @list: as for rawpmu_choose_syscall_list()
 *
 * Return: as rawpmu_choose_syscall_list().
 */
int rawpmu_choose_syscall_list_for(struct rawpmu_trace_config *config, enum rawpmu_abi abi,
				   const char *list);

/**
 * rawpmu_syscall_is_chosen() - test a syscall against a configuration's choices
 * @config: holds the choices
 * @call: from an ENTER or EXIT record
 *
 * The module and stepping apply the choices themselves. This does the same for
 * records from a file.
 *
 * Return: true if the call is chosen, or if nothing was chosen at all.
 */
bool rawpmu_syscall_is_chosen(const struct rawpmu_trace_config *config,
			      const struct rawpmu_syscall *call);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_SYSCALLS_H */
