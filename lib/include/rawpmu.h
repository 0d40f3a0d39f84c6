/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Contexts, records and snapshots
 *
 * librawpmu is a thin layer over /dev/rawpmu and the module's netlink family.
 * To trace a program, open a context with rawpmu_open(), say what to record
 * with rawpmu_trace(), start the program with rawpmu_spawn(), and take its
 * records with rawpmu_read(). <linux/rawpmu.h> defines the records.
 *
 * Threads may share a context, but only one at a time may read records. A call
 * that fails leaves nothing half done, so it may be tried again. Besides the
 * errors that it lists, a call that asks the module can fail with:
 *
 * - %ENOMEM: there is no memory.
 * - %ENOTTY, %E2BIG: the loaded module is older than the program.
 */
#ifndef RAWPMU_H
#define RAWPMU_H

#include <linux/rawpmu.h>
#include <linux/rawpmu_netlink.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/**
 * struct rawpmu - a context: one open /dev/rawpmu, and all that it has set up
 * @fd: the device, for poll(). It is close-on-exec.
 *
 * Only rawpmu_open() allocates one, and private fields follow.
 */
struct rawpmu {
	int fd;
};

/**
 * rawpmu_error() - say why the calling thread's latest call failed
 *
 * It serves all three libraries. Calls that succeed may change it too.
 *
 * Return: one line with the cause and, where there is one, the fix. The library
 * owns the text, and overwrites it at the thread's next failure.
 */
const char *rawpmu_error(void);

/**
 * rawpmu_open() - open a context
 *
 * Return: a context for the caller to pass to rawpmu_close(), or NULL with errno:
 *
 * - %ENOENT: the module is not loaded, or /dev/rawpmu is missing.
 * - %EACCES, %EPERM: the caller may not open the device.
 * - %EUSERS: too many contexts are open.
 * - %ENOMEM, or another error of open().
 */
struct rawpmu *rawpmu_open(void);

/**
 * rawpmu_close() - close a context and undo all that it set up
 * @pmu: the context, which is freed together with its records, or NULL
 *
 * If a forked child has the descriptor too, the context lasts until it closes it.
 */
void rawpmu_close(struct rawpmu *pmu);

/**
 * rawpmu_trace() - say what to record
 * @pmu: a context that has attached no thread and does not trace yet
 * @config: what to record, or NULL for every syscall with its user-mode branches
 *
 * Start @config as all zero, and set its size field to its sizeof. The library
 * touches no more than that, and keeps no pointer to it. On success the filter,
 * depth and ring size in use are written back.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EINVAL: @config is wrong, or the call comes too late.
 * - %ENODEV: the machine has no branch recorder.
 * - %EOPNOTSUPP: the recorder lacks the filter, the depth or timing.
 * - %EPERM: kernel-mode branches and the claim need %CAP_PERFMON.
 * - %EBUSY: the claim is needed, and perf is using the PMU.
 * - An error of mmap(), if the ring cannot be mapped.
 */
int rawpmu_trace(struct rawpmu *pmu, struct rawpmu_trace_config *config);

/**
 * rawpmu_choose_syscall() - add a syscall to those that will be recorded
 * @config: a configuration for rawpmu_trace()
 * @abi: the table that @nr belongs to
 * @nr: the syscall's number, without the x32 bit
 *
 * Until the first is chosen, all are recorded.
 *
 * Return: 0, or -1 with %EINVAL if @nr is negative or not below %RAWPMU_MAX_SYSCALLS.
 */
int rawpmu_choose_syscall(struct rawpmu_trace_config *config,
			  enum rawpmu_abi abi, int nr);

/**
 * rawpmu_attach() - start to trace or count a thread
 * @pmu: a context that is set up to trace, to count threads, or both
 * @tid: the thread, or 0 for the caller
 * @flags: 0, or RAWPMU_ATTACH_* flags
 *
 * The threads and children that it goes on to create are attached too, unless
 * @flags has %RAWPMU_ATTACH_NO_FOLLOW.
 *
 * Return: 0, or -1 with errno:
 *
 * - %ESRCH: there is no such thread, or it belongs to the kernel.
 * - %EPERM: another process needs %CAP_SYS_PTRACE.
 * - %EBUSY: another context traces the thread, or leaves it too few counters.
 * - %EINVAL: @flags is wrong, or the context is not set up.
 * - %EUSERS: the user follows %RAWPMU_MAX_USER_THREADS threads already.
 * - %EAGAIN: the process is creating threads that cannot be attached yet.
 * - %EINTR: a signal ended the wait for such a thread.
 */
int rawpmu_attach(struct rawpmu *pmu, pid_t tid, unsigned int flags);

/**
 * rawpmu_attach_tree() - attach a process, its descendants, and all that they create
 * @pmu: a context as for rawpmu_attach()
 * @pid: any thread of the process, or 0 for the caller
 *
 * It attaches all of them or none, however they fork meanwhile. If the process that
 * opened @pmu is among the descendants, that one is left out. It needs %CAP_SYS_PTRACE.
 *
 * Return: 0, or -1 with errno as for rawpmu_attach().
 */
int rawpmu_attach_tree(struct rawpmu *pmu, pid_t pid);

/**
 * rawpmu_attach_cgroup() - trace whatever is in a cgroup or below it, from now on
 * @pmu: a context that is set up to trace, and has attached nothing
 * @fd: the cgroup's directory in a cgroup2 filesystem. It may be closed afterwards.
 *
 * Threads are attached as they come in, and get their END record as they go out. The
 * process that opened @pmu is left out, and so is any outside its PID namespace. The
 * records end only after rawpmu_detach(), and the context takes no other attach.
 *
 * A thread that cannot be attached is no failure. rawpmu_get_untraced() and
 * rawpmu_get_busy() count those.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EPERM: this needs %CAP_SYS_PTRACE.
 * - %EBADF: @fd is not such a directory.
 * - %EINVAL: the context does not trace, or has attached before.
 */
int rawpmu_attach_cgroup(struct rawpmu *pmu, int fd);

/**
 * rawpmu_attach_all() - trace the whole machine
 * @pmu: a context as for rawpmu_attach_cgroup(), with %RAWPMU_TRACE_DROP or no ring
 *
 * This is rawpmu_attach_cgroup() for every thread that runs a program.
 *
 * Return: 0, or -1 with errno:
 *
 * - %EPERM: this needs %CAP_SYS_PTRACE.
 * - %EINVAL: the context does not trace, would make threads wait, or has attached before.
 */
int rawpmu_attach_all(struct rawpmu *pmu);

/**
 * rawpmu_get_busy() - count the threads of a cgroup or the machine that others kept from us
 * @pmu: the context
 *
 * Another context traces such a thread with %CAP_SYS_PTRACE, or leaves it too few
 * counters. The thread is attached at its first syscall after that has ended.
 *
 * Return: how many there have been, or -1 with errno.
 */
int64_t rawpmu_get_busy(struct rawpmu *pmu);

/**
 * rawpmu_detach() - stop following every thread of a context
 * @pmu: the context
 *
 * Each traced thread gets its END record. Unread records stay readable.
 *
 * Return: 0, or -1 with errno.
 */
int rawpmu_detach(struct rawpmu *pmu);

/**
 * rawpmu_get_untraced_sized() - rawpmu_get_untraced() for other languages' bindings
 * @pmu: as for rawpmu_get_untraced()
 * @untraced: likewise
 * @size: the bytes at @untraced. Those that the module does not know become zero.
 *
 * Return: as rawpmu_get_untraced(), or -1 with %EINVAL if @size is impossible.
 */
int rawpmu_get_untraced_sized(struct rawpmu *pmu, struct rawpmu_untraced *untraced, size_t size);

/**
 * rawpmu_get_untraced() - count the threads that a context has failed to follow
 * @pmu: the context
 * @untraced: gets the numbers so far, by cause. It needs no initial value.
 *
 * Return: 0, or -1 with errno.
 */
static inline int rawpmu_get_untraced(struct rawpmu *pmu, struct rawpmu_untraced *untraced)
{
	return rawpmu_get_untraced_sized(pmu, untraced, sizeof(*untraced));
}

#define RAWPMU_EXEC_FAILED	(-2)

/**
 * rawpmu_spawn() - run a command, attached from its exec on
 * @pmu: a context as for rawpmu_attach(), or NULL to attach nothing
 * @argv: the command, which is found through PATH, its arguments and NULL
 * @prepare: NULL, or a function to run in the child just before the exec. It
 *	returns 0, or -1 with errno set, and must not wait for the parent.
 * @arg: passed to @prepare
 *
 * The child attaches itself, so this needs no capability. After a failure no
 * child is left.
 *
 * Return: the child's pid, for the caller to wait for; %RAWPMU_EXEC_FAILED with
 * the errno of execvp(); or -1 with %EINVAL for an empty @argv, or with the errno
 * of pipe2(), fork(), rawpmu_attach() or @prepare.
 */
pid_t rawpmu_spawn(struct rawpmu *pmu, char *const argv[],
		   int (*prepare)(void *arg), void *arg);

/**
 * rawpmu_read() - take the next record from the ring
 * @pmu: a context that traces
 * @record: gets the record. It lies in the ring, and is valid until the next
 *	rawpmu_read() or rawpmu_close().
 * @timeout_ms: how long to wait for one; negative for no limit
 *
 * Skip records whose type you do not know. rawpmu_branches(), rawpmu_timings(),
 * rawpmu_map_name(), rawpmu_next_payload() and rawpmu_record_counts() find the
 * parts that follow a record's fixed fields.
 *
 * Return: 1; 0 once the last thread has ended and all was read; or -1 with errno:
 *
 * - %EAGAIN: the time is over.
 * - %EINTR: a signal came.
 * - %EINVAL: the context has no ring.
 * - %EIO: the program has overwritten the ring's header, or closed the descriptor.
 */
int rawpmu_read(struct rawpmu *pmu, const struct rawpmu_record **record,
		int timeout_ms);

/**
 * rawpmu_branches() - find the branch history of a record
 * @record: a whole record, and not a copy of only its fixed fields
 *
 * Return: &rawpmu_record.nr_branches branches, newest first. They are part of @record.
 */
static inline const struct rawpmu_branch *
rawpmu_branches(const struct rawpmu_record *record)
{
	return (const struct rawpmu_branch *)(record + 1);
}

/**
 * rawpmu_timings() - find the cycles and mispredictions of a record's branches
 * @record: a whole record
 *
 * Return: one entry for each branch, which are part of @record; or NULL if it
 * was made without %RAWPMU_TRACE_TIMING.
 */
static inline const struct rawpmu_timing *
rawpmu_timings(const struct rawpmu_record *record)
{
	if (!(record->flags & RAWPMU_FLAG_TIMING))
		return NULL;
	return (const struct rawpmu_timing *)(rawpmu_branches(record) +
					      record->nr_branches);
}

/**
 * rawpmu_map_name() - find the name of what a MAP record maps
 * @record: a whole record of type %RAWPMU_RECORD_MAP
 *
 * Return: a path, a name such as "[vdso]", or an empty string. It is part of @record.
 */
static inline const char *rawpmu_map_name(const struct rawpmu_record *record)
{
	return (const char *)(record + 1);
}

/**
 * rawpmu_next_payload() - walk the payloads of a record
 * @record: a record, all of whose &rawpmu_record.size bytes are readable
 * @previous: what the last call returned for @record, or NULL to start
 *
 * Skip payloads whose type you do not know. The walk never leaves the record or
 * enters its counts, even if the record is damaged. A payload is part of
 * @record, and valid for as long.
 *
 * Return: the next payload, or NULL if there is none or it does not fit.
 */
static inline const struct rawpmu_payload *
rawpmu_next_payload(const struct rawpmu_record *record, const struct rawpmu_payload *previous)
{
	const char *bytes = (const char *)record;
	uint64_t counts = (uint64_t)record->nr_counts * sizeof(uint64_t);
	uint64_t at = sizeof(*record);
	const struct rawpmu_payload *payload;

	if (!(record->flags & RAWPMU_FLAG_PAYLOAD))
		return NULL;
	if (previous) {
		at = (uint64_t)((const char *)(previous + 1) - bytes) + previous->size;
	} else if (record->type == RAWPMU_RECORD_MAP) {
		while (at < record->size && bytes[at])
			at++;
		at++;
	} else {
		at += record->nr_branches * sizeof(struct rawpmu_branch);
		if (record->flags & RAWPMU_FLAG_TIMING)
			at += record->nr_branches * sizeof(struct rawpmu_timing);
	}
	at = (at + 7) / 8 * 8;

	if (at + sizeof(*payload) + counts > record->size)
		return NULL;
	payload = (const struct rawpmu_payload *)(const void *)(bytes + at);
	return at + sizeof(*payload) + payload->size + counts > record->size ? NULL : payload;
}

/**
 * rawpmu_payload_data() - find the data of a payload
 * @payload: from rawpmu_next_payload()
 *
 * Return: its &rawpmu_payload.size bytes, which are aligned to 8 and part of the record.
 */
static inline const void *rawpmu_payload_data(const struct rawpmu_payload *payload)
{
	return payload + 1;
}

/**
 * rawpmu_open_mapped() - open the file that a MAP record names
 * @pmu: the context
 * @record: the MAP record that rawpmu_read() has just returned
 *
 * It works once for each record, even if the process is gone, or the file was
 * deleted or lies in another mount namespace.
 *
 * Return: a read-only, close-on-exec descriptor for the caller to close, or -1
 * with errno:
 *
 * - %ENOENT: the record has no regular file, is not the latest, or was opened before.
 * - %ESTALE: the file has changed since it was mapped.
 * - %EINVAL: the context has no ring.
 * - %EACCES, or another error of open().
 */
int rawpmu_open_mapped(struct rawpmu *pmu, const struct rawpmu_record *record);

/**
 * rawpmu_snapshot_sized() - rawpmu_snapshot() for other languages' bindings
 * @pmu: as for rawpmu_snapshot()
 * @tid: likewise
 * @snapshot: likewise
 * @size: the bytes at @snapshot
 *
 * Return: as rawpmu_snapshot().
 */
int rawpmu_snapshot_sized(struct rawpmu *pmu, pid_t tid, struct rawpmu_snapshot *snapshot,
			  size_t size);

/**
 * rawpmu_snapshot() - get a traced thread's branch history now
 * @pmu: any context. It need not be the one that traces the thread.
 * @tid: the thread, which may run, sleep or be stopped; 0 for the caller
 * @snapshot: gets a record of type %RAWPMU_RECORD_SNAPSHOT with its branches
 *
 * Return: 0, or -1 with errno:
 *
 * - %ESRCH: there is no such thread.
 * - %ENODATA: no context traces it.
 * - %EPERM: another process needs %CAP_SYS_PTRACE, unless this context has traced
 *   it from its start. Kernel-mode branches need %CAP_PERFMON.
 * - %EINVAL: the history does not fit in @snapshot.
 */
static inline int rawpmu_snapshot(struct rawpmu *pmu, pid_t tid, struct rawpmu_snapshot *snapshot)
{
	return rawpmu_snapshot_sized(pmu, tid, snapshot, sizeof(*snapshot));
}

/**
 * rawpmu_request_failed() - report an ioctl that the module refused
 * @pmu: the context whose descriptor took the ioctl
 * @error: its errno
 *
 * Asks the module for the cause, and makes that the text of rawpmu_error().
 * Only code that makes its own ioctls needs this, as rawpmu_snapshot_self() does.
 *
 * Return: -1, with errno set to @error.
 */
int rawpmu_request_failed(struct rawpmu *pmu, int error);

/**
 * rawpmu_snapshot_self() - get the calling thread's branch history now
 * @pmu: any context
 * @snapshot: gets a record of type %RAWPMU_RECORD_SNAPSHOT with its branches
 *
 * On x86-64 it enters the kernel without a branch, so the newest branch is the
 * caller's own. Elsewhere it calls rawpmu_snapshot(), whose branches come first.
 *
 * Return: as rawpmu_snapshot().
 */
static inline __attribute__((__always_inline__)) int
rawpmu_snapshot_self(struct rawpmu *pmu, struct rawpmu_snapshot *snapshot)
{
#if defined(__x86_64__) && defined(__LP64__)
	struct rawpmu_snapshot_request request = {
		sizeof(request), 0, (uintptr_t)snapshot, sizeof(*snapshot), 0, 0
	};
	long ret = SYS_ioctl;

	__asm__ __volatile__("syscall"
			     : "+a"(ret), "=m"(*snapshot)
			     : "D"((long)pmu->fd), "S"((long)RAWPMU_IOC_SNAPSHOT),
			       "d"(&request)
			     : "rcx", "r11", "memory");
	return ret < 0 ? rawpmu_request_failed(pmu, (int)-ret) : 0;
#elif defined(__powerpc64__)
	struct rawpmu_snapshot_request request = {
		sizeof(request), 0, (uintptr_t)snapshot, sizeof(*snapshot), 0, 0
	};
	long nr = SYS_ioctl, fd = pmu->fd, command = RAWPMU_IOC_SNAPSHOT, error;

	/* A failure sets the summary overflow bit of CR0, and leaves the errno in r3. */
	__asm__ __volatile__("mr 0,%2\n\tmr 3,%3\n\tmr 4,%4\n\tmr 5,%5\n\tsc\n\tisel %0,3,%6,3"
			     : "=r"(error), "=m"(*snapshot)
			     : "r"(nr), "r"(fd), "r"(command), "r"(&request), "r"(0L)
			     : "r0", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12",
			       "cr0", "ctr", "xer", "memory");
	return error ? rawpmu_request_failed(pmu, (int)error) : 0;
#else
	return rawpmu_snapshot(pmu, 0, snapshot);
#endif
}

#define RAWPMU_MAX_FILTER_CHOICES	8

/**
 * struct rawpmu_caps - what the machine's branch recorder can do
 * @recorder: which kind it has, if any
 * @depth: how many branches the recorder holds
 * @filters: the RAWPMU_BRANCH_* filters that it has
 * @timing: RAWPMU_TIMING_CAP_* flags: what it tells of each branch
 * @no_recorder_reason: why there is none; otherwise empty
 * @claim: RAWPMU_CLAIM_STATE_* flags: whether perf is being kept off the PMU
 * @readout: whether the module reads many branches with one XSAVES
 * @nr_filter_choices: 0 if the kinds of branch in @filters can be combined freely
 * @filter_choices: otherwise the only sets of kinds that the recorder can select
 *
 * The library allocates it, and may add fields at the end.
 */
struct rawpmu_caps {
	enum rawpmu_recorder recorder;
	uint32_t depth;
	uint32_t filters;
	uint32_t timing;
	char no_recorder_reason[RAWPMU_WHY_SIZE];
	uint32_t claim;
	enum rawpmu_readout readout;
	uint32_t nr_filter_choices;
	uint32_t filter_choices[RAWPMU_MAX_FILTER_CHOICES];
};

/**
 * rawpmu_caps_have_filter() - tell whether the recorder can select exactly these branches
 * @caps: from rawpmu_get_caps()
 * @filter: RAWPMU_BRANCH_* flags
 *
 * Return: 1 if it can, otherwise 0.
 */
static inline int rawpmu_caps_have_filter(const struct rawpmu_caps *caps, uint32_t filter)
{
	uint32_t kinds = filter & RAWPMU_BRANCH_ANY;
	int found = !kinds || !caps->nr_filter_choices;

	for (uint32_t i = 0; i < caps->nr_filter_choices; i++)
		found |= caps->filter_choices[i] == kinds;
	return found && !(filter & ~caps->filters);
}

/**
 * rawpmu_get_caps() - ask what the machine's branch recorder can do
 *
 * It needs no context and no permission.
 *
 * Return: a structure for the caller to free(), or NULL with %ENOENT if the module
 * is not loaded, or with %ENOMEM or the error of a netlink socket.
 */
struct rawpmu_caps *rawpmu_get_caps(void);

/**
 * struct rawpmu_context_info - an open context, as others see it
 * @id: its number, which notices and changed MSRs refer to
 * @pid: the process that opened it; 0 if gone, or outside the caller's PID namespace
 * @uid: that process's user
 * @comm: that process's name
 * @threads: how many threads it follows
 * @filter: its RAWPMU_BRANCH_* filter; 0 if it does not trace
 * @depth: the most branches in one of its histories
 * @ring_size: its ring's bytes
 * @records: how many records it has made
 * @lost: how many it has dropped
 * @claim: its RAWPMU_CLAIM_STATE_* flags
 * @kept: 1 for the module's own context, which owns writes with %RAWPMU_MSR_KEEP
 *
 * The library allocates it, and may add fields at the end.
 */
struct rawpmu_context_info {
	uint64_t id;
	uint32_t pid;
	uint32_t uid;
	char comm[16];
	uint32_t threads;
	uint32_t filter;
	uint32_t depth;
	uint32_t ring_size;
	uint64_t records;
	uint64_t lost;
	uint32_t claim;
	uint8_t kept;
};

/**
 * rawpmu_list_contexts() - list the open contexts
 * @visit: called for each. Its first argument is valid only during the call.
 * @arg: passed to @visit
 *
 * A caller sees its own user's contexts, or with %CAP_SYS_ADMIN everyone's.
 *
 * Return: 0, or -1 with %ENOENT if the module is not loaded, or with the error of a
 * netlink socket.
 */
int rawpmu_list_contexts(void (*visit)(const struct rawpmu_context_info *info,
				       void *arg), void *arg);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_H */
