/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * Attaching more than one process: a tree of them, a cgroup, or the whole machine.
 * The rules of <linux/rawpmu.h> apply, and each attach needs CAP_SYS_PTRACE.
 *
 * A cgroup or the machine is a context's scope. Only a context that traces can have
 * one, as its first and only attach. It then traces the threads that are in the scope:
 *
 * - One that comes in is attached before its next syscall, and its history starts there.
 * - One that goes out ends with RAWPMU_END_DETACHED, and makes no later record.
 * - Kernel threads, the process that opened the context, and threads outside that
 *   process's PID namespace are in no scope.
 * - An empty scope is not an end, so poll() reports POLLHUP only after RAWPMU_IOC_DETACH.
 *
 * A thread that cannot be attached does not make the request fail. It is counted once,
 * in struct rawpmu_untraced or struct rawpmu_scope_status, and tried again at each syscall.
 */
#ifndef _UAPI_LINUX_RAWPMU_SCOPE_H
#define _UAPI_LINUX_RAWPMU_SCOPE_H

#include <linux/rawpmu.h>

/**
 * struct rawpmu_attach_tree - RAWPMU_IOC_ATTACH_TREE: a process and all its descendants
 * @size: sizeof(struct rawpmu_attach_tree)
 * @tid: any thread of the process, in the caller's PID namespace; 0 for the caller
 *
 * It attaches all of them or none, however they fork meanwhile. If the process that
 * opened the context is among the descendants, that one is left out.
 */
struct rawpmu_attach_tree {
	__u32 size;
	__s32 tid;
};

/**
 * struct rawpmu_attach_cgroup - RAWPMU_IOC_ATTACH_CGROUP: a cgroup and all below it
 * @size: sizeof(struct rawpmu_attach_cgroup)
 * @fd: its directory in a cgroup2 filesystem. Anything else gives EBADF.
 *
 * If the cgroup is removed, the next one that is made at its path takes its place.
 */
struct rawpmu_attach_cgroup {
	__u32 size;
	__s32 fd;
};

/**
 * struct rawpmu_attach_all - RAWPMU_IOC_ATTACH_ALL: the whole machine
 * @size: sizeof(struct rawpmu_attach_all)
 * @reserved: zero
 *
 * No thread may wait for the reader, so the trace needs RAWPMU_TRACE_DROP, or no ring.
 */
struct rawpmu_attach_all {
	__u32 size;
	__u32 reserved;
};

/**
 * struct rawpmu_scope_status - RAWPMU_IOC_SCOPE_STATUS
 * @size: sizeof(struct rawpmu_scope_status)
 * @reserved: zero. The module fills in the rest.
 * @busy: threads of the scope that were left to another context, which traces them
 *	with CAP_SYS_PTRACE or leaves them too few counters. 0 without a scope.
 */
struct rawpmu_scope_status {
	__u32 size;
	__u32 reserved;
	__aligned_u64 busy;
};

#define RAWPMU_IOC_ATTACH_TREE		_IO(RAWPMU_IOC_TYPE, 0x70)
#define RAWPMU_IOC_ATTACH_CGROUP	_IO(RAWPMU_IOC_TYPE, 0x71)
#define RAWPMU_IOC_ATTACH_ALL		_IO(RAWPMU_IOC_TYPE, 0x72)
#define RAWPMU_IOC_SCOPE_STATUS		_IO(RAWPMU_IOC_TYPE, 0x73)

#endif /* _UAPI_LINUX_RAWPMU_SCOPE_H */
