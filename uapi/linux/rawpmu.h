/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The contract of /dev/rawpmu: requests, the ring and its records.
 *
 * An open file is a context. It owns what it set up, and closing it undoes all
 * of that.
 *
 * Every request starts with its own size, and grows only at its end. The module
 * takes fields that an older caller lacks as zero, and never writes back more
 * than that size. A request that is shorter than its first release is refused,
 * and one from a newer caller passes only if the excess is zero. Layouts are the
 * same for 32-bit and 64-bit callers. Errors:
 *
 *   ENOTTY      unknown request
 *   E2BIG       a nonzero field that this module does not know
 *   EINVAL      a bad value, or a request out of order
 *   EPERM       a missing capability, or lockdown
 *   ENODEV      this machine has no such hardware
 *   EOPNOTSUPP  the hardware lacks that option
 *   EBUSY       someone else has it
 *   ESRCH       no such thread
 *   ENODATA     the thread is not traced
 *   EUSERS      past a limit on contexts or threads
 *
 * RAWPMU_IOC_WHY puts a failure into words.
 */
#ifndef _UAPI_LINUX_RAWPMU_H
#define _UAPI_LINUX_RAWPMU_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define RAWPMU_VERSION		"0.1.0"
#define RAWPMU_DEVICE		"/dev/rawpmu"

/* Past either, opening fails with EUSERS, except with CAP_SYS_RESOURCE. */
#define RAWPMU_MAX_USER_CONTEXTS 256
#define RAWPMU_MAX_CONTEXTS	2048
/* Likewise attaching. An ended thread counts until its records are in the ring. */
#define RAWPMU_MAX_USER_THREADS	8192

/*
 * Traced processes that share one memory. Any more get no further MAP records
 * until they exec, and all their records have RAWPMU_FLAG_MAP_PENDING.
 */
#define RAWPMU_MAX_SHARERS	128

#define RAWPMU_MAX_DEPTH	32
#define RAWPMU_MAX_SYSCALLS	1024
#define RAWPMU_MIN_RING_SIZE	(1U << 12)
#define RAWPMU_MAX_RING_SIZE	(1U << 26)
#define RAWPMU_DEFAULT_RING_SIZE (1U << 20)
#define RAWPMU_WHY_SIZE		256
#define RAWPMU_MAP_NAME_SIZE	1024

/*
 * The most that is kept of a path with its NUL, of an argv's strings, and of all the
 * payloads of one record's arguments. Those also take at most a quarter of the ring.
 * An ENTER to which a reader has added late arguments can have twice that.
 */
#define RAWPMU_MAX_PATH_SIZE	4096
#define RAWPMU_MAX_ARGC		1024
#define RAWPMU_MAX_ARGS_SIZE	7168

/*
 * Which branches are recorded. Without a privilege level, USER is meant, and
 * without a kind, every kind. Far branches are never recorded.
 */
#define RAWPMU_BRANCH_USER	(1U << 0)
#define RAWPMU_BRANCH_KERNEL	(1U << 1)
#define RAWPMU_BRANCH_COND	(1U << 2)
#define RAWPMU_BRANCH_JUMP	(1U << 3)
#define RAWPMU_BRANCH_IND_JUMP	(1U << 4)
#define RAWPMU_BRANCH_CALL	(1U << 5)
#define RAWPMU_BRANCH_IND_CALL	(1U << 6)
#define RAWPMU_BRANCH_RETURN	(1U << 7)
/* The calls that are still open. User mode only, and with no other kind. */
#define RAWPMU_BRANCH_CALL_STACK (1U << 8)

/* The kinds whose target is in the instruction. */
#define RAWPMU_BRANCH_DIRECT	(RAWPMU_BRANCH_COND | RAWPMU_BRANCH_JUMP | RAWPMU_BRANCH_CALL)

#define RAWPMU_BRANCH_ANY	(RAWPMU_BRANCH_COND | RAWPMU_BRANCH_JUMP | \
				 RAWPMU_BRANCH_IND_JUMP | RAWPMU_BRANCH_CALL | \
				 RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_RETURN)

enum rawpmu_abi {
	RAWPMU_ABI_X86_64,
	RAWPMU_ABI_I386,	/* also int 0x80 from a 64-bit program */
	RAWPMU_ABI_X32,		/* x86-64 numbers with bit 30 set */
	RAWPMU_ABI_AARCH64,
	RAWPMU_ABI_ARM,		/* a 32-bit program on arm64 */
	RAWPMU_ABI_PPC64LE,
};

/* That of ordinary programs on the machine that this is compiled for. */
#if defined(__aarch64__)
#define RAWPMU_ABI_NATIVE	RAWPMU_ABI_AARCH64
#elif defined(__powerpc64__)
#define RAWPMU_ABI_NATIVE	RAWPMU_ABI_PPC64LE
#else
#define RAWPMU_ABI_NATIVE	RAWPMU_ABI_X86_64
#endif

/* Record only the syscalls whose bits are set in the configuration. */
#define RAWPMU_TRACE_CHOSEN	(1U << 0)
/* Make no records of syscall exits. */
#define RAWPMU_TRACE_NO_EXIT	(1U << 1)
/* Drop and count records that do not fit, rather than make threads wait. */
#define RAWPMU_TRACE_DROP	(1U << 2)
/* Keep histories for snapshots only. */
#define RAWPMU_TRACE_NO_RING	(1U << 3)
/* Add a struct rawpmu_timing for each branch. */
#define RAWPMU_TRACE_TIMING	(1U << 4)
/* Take the claim, so that perf cannot take the recorder. */
#define RAWPMU_TRACE_EXCLUSIVE	(1U << 5)
/* Make MAP records: at attach, at exec, and when executable mappings change. */
#define RAWPMU_TRACE_MAPS	(1U << 6)
/* Add the paths, socket addresses and argv of syscalls: see struct rawpmu_argument. */
#define RAWPMU_TRACE_ARGS	(1U << 7)
/* Add a struct rawpmu_identity to a thread's first record, and whenever it has changed. */
#define RAWPMU_TRACE_IDENTITY	(1U << 8)
/* Make records without histories. This leaves the recorder alone, and needs none. */
#define RAWPMU_TRACE_NO_BRANCHES (1U << 9)
/* Allow RAWPMU_FLAG_REPEATS, which nearly halves what passes through the ring. */
#define RAWPMU_TRACE_REPEATS	(1U << 10)
/*
 * If a signal interrupts a syscall that waits for a seccomp listener, restart it even without
 * SA_RESTART. Only for threads that have been traced since their creation or an exec.
 */
#define RAWPMU_TRACE_RESTART	(1U << 11)
/* Let wakeup_bytes hold for MAP records too. Otherwise each wakes the reader. */
#define RAWPMU_TRACE_LAZY_MAPS	(1U << 12)
/* With RAWPMU_TRACE_NO_BRANCHES: on a CPU without a recorder, flag each record as such. */
#define RAWPMU_TRACE_SAY_WHY	(1U << 13)

/**
 * struct rawpmu_trace_config - RAWPMU_IOC_TRACE, once for each context
 * @size: sizeof(struct rawpmu_trace_config)
 * @flags: RAWPMU_TRACE_*
 * @filter: RAWPMU_BRANCH_*
 * @depth: the longest history; 0 for the hardware's depth
 * @ring_size: bytes of records, a power of two; 0 for the default
 * @wakeup_bytes: wake the reader only when more than this is unread. A reader
 *	that sets it needs a timeout. At most half of the ring.
 * @syscalls_64: bit N chooses syscall N of the machine's own ABI, and on x86-64 its x32 twin
 * @syscalls_32: bit N chooses syscall N of i386, or on arm64 of 32-bit Arm
 *
 * The module writes back the @filter, @depth and @ring_size that it uses.
 */
struct rawpmu_trace_config {
	__u32 size;
	__u32 flags;
	__u32 filter;
	__u32 depth;
	__u32 ring_size;
	__u32 wakeup_bytes;
	__aligned_u64 syscalls_64[RAWPMU_MAX_SYSCALLS / 64];
	__aligned_u64 syscalls_32[RAWPMU_MAX_SYSCALLS / 64];
};

/**
 * struct rawpmu_trace_end - RAWPMU_IOC_TRACE_END: undo RAWPMU_IOC_TRACE
 * @size: sizeof(struct rawpmu_trace_end)
 * @reserved: zero
 *
 * Not once the ring was mapped or a thread attached: close the context instead.
 */
struct rawpmu_trace_end {
	__u32 size;
	__u32 reserved;
};

/* Every thread of the process, including those being created. */
#define RAWPMU_ATTACH_PROCESS	(1U << 0)
/* Start at the thread's next exec. */
#define RAWPMU_ATTACH_ON_EXEC	(1U << 1)
/* Leave out the children and threads that it creates. */
#define RAWPMU_ATTACH_NO_FOLLOW	(1U << 2)

/**
 * struct rawpmu_attach - RAWPMU_IOC_ATTACH
 * @size: sizeof(struct rawpmu_attach)
 * @flags: RAWPMU_ATTACH_*
 * @tid: a thread in the caller's PID namespace; 0 for the caller
 * @reserved: zero
 */
struct rawpmu_attach {
	__u32 size;
	__u32 flags;
	__s32 tid;
	__u32 reserved;
};

/**
 * struct rawpmu_detach - RAWPMU_IOC_DETACH: let go of every thread
 * @size: sizeof(struct rawpmu_detach)
 * @reserved: zero
 *
 * Each thread gets its end record, and all unread records stay readable.
 */
struct rawpmu_detach {
	__u32 size;
	__u32 reserved;
};

/**
 * struct rawpmu_untraced - RAWPMU_IOC_UNTRACED: threads that got away, by cause
 * @size: sizeof(struct rawpmu_untraced)
 * @reserved: zero. The module fills in the rest.
 * @at_limit: children that were not followed because of RAWPMU_MAX_USER_THREADS
 * @no_memory: children that were not followed for lack of memory
 * @secure_exec: threads that ended with RAWPMU_END_EXEC
 * @displaced: threads that ended with RAWPMU_END_DISPLACED
 *
 * These are complete even where records are dropped, or there is no ring. The
 * descendants of such threads are untraced too, and in none of the numbers.
 */
struct rawpmu_untraced {
	__u32 size;
	__u32 reserved;
	__aligned_u64 at_limit;
	__aligned_u64 no_memory;
	__aligned_u64 secure_exec;
	__aligned_u64 displaced;
};

/* Also fill in the record's struct rawpmu_inspection. Only for the context's own threads. */
#define RAWPMU_SNAPSHOT_INSPECT	(1ULL << 0)

/**
 * struct rawpmu_snapshot_request - RAWPMU_IOC_SNAPSHOT
 * @size: sizeof(struct rawpmu_snapshot_request)
 * @tid: a thread that any context traces; 0 for the caller
 * @record: where to put a record of type RAWPMU_RECORD_SNAPSHOT
 * @record_size: room at @record; sizeof(struct rawpmu_snapshot) is enough
 * @reserved: zero
 * @flags: RAWPMU_SNAPSHOT_*
 */
struct rawpmu_snapshot_request {
	__u32 size;
	__s32 tid;
	__aligned_u64 record;
	__u32 record_size;
	__u32 reserved;
	__aligned_u64 flags;
};

/**
 * struct rawpmu_open_mapped - RAWPMU_IOC_OPEN_MAPPED
 * @size: sizeof(struct rawpmu_open_mapped)
 * @reserved: zero
 * @file_id: from the MAP record at the ring's tail, or the header's keep_file_id
 *
 * Returns a read-only, close-on-exec descriptor of the mapped file, if the
 * caller may read it. That holds after the process has exited, and for a file
 * that was deleted or lies in another mount namespace. Each id opens once.
 * Neither the record nor the descriptor makes umount fail, but the filesystem
 * shuts down only once both have gone. The record goes when the reader has passed
 * it and polls.
 * Fails with ESTALE if the file's size or date has changed since the record.
 */
struct rawpmu_open_mapped {
	__u32 size;
	__u32 reserved;
	__aligned_u64 file_id;
};

/**
 * struct rawpmu_why - RAWPMU_IOC_WHY
 * @size: sizeof(struct rawpmu_why)
 * @reserved: zero
 * @text: the cause of the context's latest failure, if that was the calling
 *	thread's and the errno does not say it all; otherwise empty
 */
struct rawpmu_why {
	__u32 size;
	__u32 reserved;
	char text[RAWPMU_WHY_SIZE];
};

#define RAWPMU_IOC_TYPE		0xB9
#define RAWPMU_IOC_WHY		_IO(RAWPMU_IOC_TYPE, 0x40)
#define RAWPMU_IOC_TRACE	_IO(RAWPMU_IOC_TYPE, 0x41)
#define RAWPMU_IOC_ATTACH	_IO(RAWPMU_IOC_TYPE, 0x42)
#define RAWPMU_IOC_DETACH	_IO(RAWPMU_IOC_TYPE, 0x43)
#define RAWPMU_IOC_SNAPSHOT	_IO(RAWPMU_IOC_TYPE, 0x44)
#define RAWPMU_IOC_OPEN_MAPPED	_IO(RAWPMU_IOC_TYPE, 0x45)
#define RAWPMU_IOC_TRACE_END	_IO(RAWPMU_IOC_TYPE, 0x46)
#define RAWPMU_IOC_UNTRACED	_IO(RAWPMU_IOC_TYPE, 0x47)

/**
 * struct rawpmu_ring_header - the first page of the ring's mapping
 * @head: bytes ever written. Load it with acquire.
 * @data_offset: where the records start in the mapping
 * @data_size: their area's size. It is mapped twice in a row, so a record
 *	never wraps.
 * @reserved: keeps @tail off the kernel's cache line
 * @tail: bytes ever consumed. The reader stores it with release.
 * @reserved2: keeps @keep_file_id off the cache line of @tail
 * @keep_file_id: for a reader that copies records out and looks at them later. If it
 *	is not 0, files with this id or a higher one can be opened although @tail
 *	has passed them. A file's id is the position at which its record ends. The
 *	oldest go once the kept MAP records would fill the ring four times.
 *
 * Map one page plus twice the ring's size, shared and writable, at offset 0.
 *
 * poll() moves in the records that had not fitted and lets their threads go
 * on, so call it whenever the ring is empty. It reports POLLIN for unread
 * records, POLLHUP once the last thread has ended and all was read, and
 * POLLERR for an impossible @tail.
 */
struct rawpmu_ring_header {
	__aligned_u64 head;
	__u32 data_offset;
	__u32 data_size;
	__aligned_u64 reserved[14];
	__aligned_u64 tail;
	__aligned_u64 reserved2[15];
	__aligned_u64 keep_file_id;
};

/* Readers skip types that they do not know. */
enum rawpmu_record_type {
	RAWPMU_RECORD_ENTER = 1,
	RAWPMU_RECORD_EXIT,
	RAWPMU_RECORD_FORK,
	RAWPMU_RECORD_EXEC,
	RAWPMU_RECORD_SIGNAL,
	RAWPMU_RECORD_END,
	RAWPMU_RECORD_LOST,
	RAWPMU_RECORD_SNAPSHOT,
	RAWPMU_RECORD_MAP,
};

/* As many branches as the history or the recorder holds, or more, since the previous record. */
#define RAWPMU_FLAG_OVERRUN	(1U << 0)
/* Older branches are not known, and the history has not yet refilled. */
#define RAWPMU_FLAG_GAP		(1U << 1)
/* The branches are followed by their struct rawpmu_timing. */
#define RAWPMU_FLAG_TIMING	(1U << 2)
/* Someone else used the counters since the previous record, so counts are too low. */
#define RAWPMU_FLAG_DISTURBED	(1U << 3)
/* A snapshot of a thread that another context traces, with its own filter and depth. */
#define RAWPMU_FLAG_FOREIGN	(1U << 4)
/* On AMD: some branch's code has gone, so its from may be an instruction just before it. */
#define RAWPMU_FLAG_INEXACT	(1U << 5)
/* Some count lacks the part of its time that the thread spent on cores without its event. */
#define RAWPMU_FLAG_PARTIAL	(1U << 7)

/*
 * With RAWPMU_TRACE_MAPS, three more say how a thread's branches lie in time
 * among the MAP records. Other threads change mappings while it runs.
 */
/* The ip or a fresh branch may be in code whose MAP record has yet to come. */
#define RAWPMU_FLAG_MAP_PENDING	(1U << 8)
/* Mappings have changed since the thread last returned from a syscall. */
#define RAWPMU_FLAG_MAP_RACED	(1U << 9)
/* In a MAP record: the thread has taken no branch since its previous record. */
#define RAWPMU_FLAG_UP_TO_DATE	(1U << 10)

/* The record has one struct rawpmu_payload or more. */
#define RAWPMU_FLAG_PAYLOAD	(1U << 11)
/*
 * Its branches and their timing are those of the record just before it in the ring. They
 * are left out, so nr_branches is 0. It has no payloads or counts.
 */
#define RAWPMU_FLAG_REPEATS	(1U << 12)
/* Its history is empty because the CPU has no branch recorder. See RAWPMU_TRACE_SAY_WHY. */
#define RAWPMU_FLAG_NO_RECORDER	(1U << 13)

enum rawpmu_end_reason {
	RAWPMU_END_EXIT,	/* status is the exit code */
	RAWPMU_END_KILLED,	/* status is the signal */
	RAWPMU_END_EXEC,	/* a setuid or other secure exec */
	RAWPMU_END_DISPLACED,	/* by a tracer with CAP_SYS_PTRACE */
	RAWPMU_END_DETACHED,
};

struct rawpmu_branch {
	__aligned_u64 from;
	__aligned_u64 to;
};

/* With neither of the first two, the hardware did not say. */
#define RAWPMU_TIMING_PREDICTED		(1U << 0)
#define RAWPMU_TIMING_MISPREDICTED	(1U << 1)
#define RAWPMU_TIMING_IN_TX		(1U << 2)
#define RAWPMU_TIMING_ABORT		(1U << 3)

struct rawpmu_timing {
	__u16 flags;
	__u16 cycles;		/* since the branch before; 0 if unknown */
};

/* ENTER and EXIT. They do not always pair up: seccomp can skip an entry. */
struct rawpmu_syscall {
	__s32 nr;
	__u32 abi;		/* enum rawpmu_abi */
	__aligned_u64 args[6];
	__s64 ret;		/* EXIT only; a negative errno on failure */
};

/* The new task is a thread of its creator's process. */
#define RAWPMU_FORK_THREAD	(1U << 0)
/* It is not followed: by choice, or for one of the next three causes. */
#define RAWPMU_FORK_UNTRACED	(1U << 1)
#define RAWPMU_FORK_AT_LIMIT	(1U << 2)
#define RAWPMU_FORK_NO_MEMORY	(1U << 3)
/* Only from stepping: the flag CLONE_UNTRACED keeps a child from ptrace. */
#define RAWPMU_FORK_CLONE_UNTRACED (1U << 4)

struct rawpmu_fork {
	__u32 child;
	__u32 flags;
};

struct rawpmu_exec {
	__u32 old_tid;		/* a second thread takes over the process id */
	char comm[16];
};

/* A signal that runs a handler or dumps core. END reports other fatal ones. */
struct rawpmu_signal {
	__s32 signo;
	__s32 code;
	__aligned_u64 addr;	/* of a fault; otherwise 0 */
};

struct rawpmu_end {
	__u32 reason;		/* enum rawpmu_end_reason */
	__u32 status;
};

/* Nothing in the range is executable any more. Only start and end are set. */
#define RAWPMU_MAP_GONE		(1U << 0)
/* A file is mapped, and the name is its path as the process saw it. */
#define RAWPMU_MAP_FILE		(1U << 1)
/* That file has no name left: it was deleted, or is a memfd or shared memory. */
#define RAWPMU_MAP_UNLINKED	(1U << 2)
#define RAWPMU_MAP_WRITABLE	(1U << 3)
#define RAWPMU_MAP_SHARED	(1U << 4)
/* With GONE: other code, which gets no record, may have come and gone there. */
#define RAWPMU_MAP_MISSED	(1U << 5)
/* The process has written to this private mapping, so its code may not be the file's. */
#define RAWPMU_MAP_MODIFIED	(1U << 6)
/* The file is on FUSE, so opening or reading it waits for a process. */
#define RAWPMU_MAP_FUSE		(1U << 7)

/*
 * What a range of the process now holds, replacing what earlier records said.
 * A name follows the record in place of branches, ending in NUL: a path (or only
 * its last part, if it is too long), a name such as "[vdso]", or nothing.
 *
 * EXEC empties a process's mappings, and FORK copies them to a new process. The
 * record comes before the thread runs user code again, and after its EXIT. A
 * change by an untraced thread, or by another process that shares the memory,
 * gets its record when a traced thread of this process next leaves a syscall.
 */
struct rawpmu_map {
	__aligned_u64 start;
	__aligned_u64 end;
	__aligned_u64 offset;	/* of start, in the file */
	__aligned_u64 inode;
	__aligned_u64 file_id;	/* for RAWPMU_IOC_OPEN_MAPPED; 0 if no regular file */
	__u32 dev_major;
	__u32 dev_minor;
	__u32 flags;
	__u32 reserved;
};

struct rawpmu_lost {
	__aligned_u64 count;
};

/* The ip or a branch may be in a file's mapping that was written to, as for a breakpoint. */
#define RAWPMU_INSPECTION_WRITTEN	(1U << 0)
/*
 * The process is not dumpable, so its own user may not read its memory. Unless the thread was
 * attached with CAP_SYS_PTRACE, the registers are then 0 and RAWPMU_INSPECTION_WRITTEN is set.
 */
#define RAWPMU_INSPECTION_NOT_DUMPABLE	(1U << 1)
/* Some of the context's records are not in the ring yet, and need a poll(). */
#define RAWPMU_INSPECTION_BACKLOG	(1U << 2)

/* Where a thread is. This holds for as long as it waits in the kernel. */
struct rawpmu_inspection {
	__aligned_u64 ip;
	__aligned_u64 sp;
	__aligned_u64 fp;
	__u32 flags;
	__u32 reserved;
};

enum rawpmu_payload_type {
	RAWPMU_PAYLOAD_IDENTITY = 1,	/* struct rawpmu_identity; it comes first */
	/* The rest are a struct rawpmu_argument. */
	RAWPMU_PAYLOAD_PATH,
	RAWPMU_PAYLOAD_PATH2,		/* a call's second path, as in rename() */
	RAWPMU_PAYLOAD_ARGV,
	RAWPMU_PAYLOAD_SOCKADDR,
};

/* Who a thread is, from this record on. The ids are in the reader's user namespace. */
struct rawpmu_identity {
	__u32 uid;
	__u32 euid;
	char comm[16];		/* ends in NUL */
};

/* Only the start is here: it passed a limit, or the rest of an argv could not be read. */
#define RAWPMU_ARG_CUT		(1U << 0)
/* It could not be read, or the tracer may not see it. There is no data. */
#define RAWPMU_ARG_UNREAD	(1U << 1)
/* Some of it was not in memory, so the thread's EXEC or EXIT record has it again. */
#define RAWPMU_ARG_PENDING	(1U << 2)
/* It was read after the syscall, because it could not be read before. */
#define RAWPMU_ARG_LATE		(1U << 3)
/* In an EXEC's argv: the program is a script, so an interpreter's words replace the first. */
#define RAWPMU_ARG_SCRIPT	(1U << 4)

/**
 * struct rawpmu_argument - a copy of what a syscall's argument points to
 * @index: which of the record's args leads to it
 * @flags: RAWPMU_ARG_*
 * @data: the rest of the payload. A path is a string with its NUL. An argv is a run of
 *	such strings, each after one byte with its own RAWPMU_ARG_CUT or RAWPMU_ARG_UNREAD.
 *	A socket address is as many bytes of a struct sockaddr as the call has.
 *
 * ENTER has those that the program passes. EXIT has an address that the call returns,
 * as accept() does. An argument with RAWPMU_ARG_PENDING comes again with RAWPMU_ARG_LATE:
 * in EXEC if the call was a successful exec, and otherwise in EXIT. That EXIT is made even
 * with RAWPMU_TRACE_NO_EXIT, and then has no counts and is nobody's previous record.
 *
 * If the call had no ENTER, as when seccomp denied it, EXEC or EXIT has its arguments. No
 * EXIT is made only for that.
 *
 * Another thread can change the memory between this copy and the kernel's own.
 */
struct rawpmu_argument {
	__u8 index;
	__u8 flags;
	char data[];
};

/**
 * struct rawpmu_payload - further data in a record
 * @type: enum rawpmu_payload_type. Readers skip those that they do not know.
 * @size: of the data that follows, without the zeros that pad it to a multiple of 8
 *
 * A record's parts come in this order, each padded to a multiple of 8:
 *
 *   struct rawpmu_record
 *   its branches, or a MAP record's name
 *   their timing, with RAWPMU_FLAG_TIMING
 *   payloads, with RAWPMU_FLAG_PAYLOAD
 *   its counts
 *
 * Readers find branches from the start and counts from the end, so one that
 * knows nothing of payloads passes over them.
 */
struct rawpmu_payload {
	__u32 type;
	__u32 size;
};

/**
 * struct rawpmu_record - what the ring and a snapshot hold
 * @size: with all that follows; a multiple of 8
 * @type: enum rawpmu_record_type
 * @flags: RAWPMU_FLAG_*
 * @nr_branches: how many struct rawpmu_branch follow, newest first
 * @fresh: how many of them are new since the thread's previous record
 * @seq: counts the context's records from 0; 0 in a snapshot
 * @time_ns: CLOCK_MONOTONIC, in the reader's time namespace
 * @pid: in the reader's PID namespace, like every id; 0 if outside it
 * @tid: the thread
 * @cpu: where the record was made
 * @nr_counts: how many __u64 end the record: the thread's counts since its
 *	previous one, if the context counts threads. 0 in LOST, SNAPSHOT and MAP.
 * @ip: the next user instruction; 0 in END, LOST, SNAPSHOT and MAP
 * @syscall: ENTER and EXIT
 * @fork: FORK, which is the creator's record
 * @exec: EXEC, whose history is empty
 * @signal: SIGNAL
 * @end: END, a thread's last record
 * @lost: LOST, which belongs to no thread
 * @inspection: SNAPSHOT, with RAWPMU_SNAPSHOT_INSPECT
 * @map: MAP, which has no history and does not count as a previous record
 */
struct rawpmu_record {
	__u16 size;
	__u16 type;
	__u16 flags;
	__u8 nr_branches;
	__u8 fresh;
	__aligned_u64 seq;
	__aligned_u64 time_ns;
	__u32 pid;
	__u32 tid;
	__u32 cpu;
	__u32 nr_counts;
	__aligned_u64 ip;
	union {
		struct rawpmu_syscall syscall;
		struct rawpmu_fork fork;
		struct rawpmu_exec exec;
		struct rawpmu_signal signal;
		struct rawpmu_end end;
		struct rawpmu_lost lost;
		struct rawpmu_inspection inspection;
		struct rawpmu_map map;
	};
};

/* Room for any snapshot. Timing follows the last branch, wherever that is. */
struct rawpmu_snapshot {
	struct rawpmu_record record;
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct rawpmu_timing room_for_timing[RAWPMU_MAX_DEPTH];
};

#endif /* _UAPI_LINUX_RAWPMU_H */
