/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * Where a syscall has its paths, its socket address or its argv. The module and
 * stepping share this folder, so that both capture the same. It is not installed.
 */
#ifndef RAWPMU_SYSCALL_LAYOUT_H
#define RAWPMU_SYSCALL_LAYOUT_H

#include <linux/net.h>
#include <linux/rawpmu.h>

/* A layout is one byte: one of these, plus the index of the first argument that it uses. */
enum rawpmu_layout {
	RAWPMU_LAYOUT_NONE		= 0x00,
	RAWPMU_LAYOUT_PATH		= 0x10,
	RAWPMU_LAYOUT_PATHS		= 0x20,	/* path, path */
	RAWPMU_LAYOUT_PATHS_AT		= 0x30,	/* path, descriptor, path */
	RAWPMU_LAYOUT_EXEC		= 0x40,	/* path, argv */
	RAWPMU_LAYOUT_SOCKETCALL	= 0x50,	/* which call, an array of its arguments */
	RAWPMU_LAYOUT_ADDRESS		= 0x60,	/* socket address, its length */
	RAWPMU_LAYOUT_MESSAGE		= 0x70,	/* a struct msghdr, which starts with those two */
	/* In these the kernel fills in the address. */
	RAWPMU_LAYOUT_ADDRESS_OUT	= 0x80,	/* socket address, pointer to its length */
	RAWPMU_LAYOUT_MESSAGE_OUT	= 0x90,
};

#define RAWPMU_LAYOUT_KIND(layout)	((layout) & 0xf0U)
#define RAWPMU_LAYOUT_INDEX(layout)	((layout) & 0x0fU)

/* Newer calls have one number everywhere. */
#define RAWPMU_ROWS_OF_ALL								\
	[428]	= RAWPMU_LAYOUT_PATH + 1,		/* open_tree */			\
	[429]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* move_mount */		\
	[433]	= RAWPMU_LAYOUT_PATH + 1,		/* fspick */			\
	[437]	= RAWPMU_LAYOUT_PATH + 1,		/* openat2 */			\
	[439]	= RAWPMU_LAYOUT_PATH + 1,		/* faccessat2 */		\
	[442]	= RAWPMU_LAYOUT_PATH + 1,		/* mount_setattr */		\
	[452]	= RAWPMU_LAYOUT_PATH + 1,		/* fchmodat2 */			\
	[463]	= RAWPMU_LAYOUT_PATH + 1,		/* setxattrat */		\
	[464]	= RAWPMU_LAYOUT_PATH + 1,		/* getxattrat */		\
	[465]	= RAWPMU_LAYOUT_PATH + 1,		/* listxattrat */		\
	[466]	= RAWPMU_LAYOUT_PATH + 1,		/* removexattrat */		\
	[467]	= RAWPMU_LAYOUT_PATH + 1,		/* open_tree_attr */		\
	[468]	= RAWPMU_LAYOUT_PATH + 1,		/* file_getattr */		\
	[469]	= RAWPMU_LAYOUT_PATH + 1		/* file_setattr */

/* 32-bit Arm and Power began with the numbers of i386. */
#define RAWPMU_ROWS_OF_OLD_ABIS						\
	[5]	= RAWPMU_LAYOUT_PATH,			/* open */	\
	[8]	= RAWPMU_LAYOUT_PATH,			/* creat */	\
	[9]	= RAWPMU_LAYOUT_PATHS,			/* link */	\
	[10]	= RAWPMU_LAYOUT_PATH,			/* unlink */	\
	[11]	= RAWPMU_LAYOUT_EXEC,			/* execve */	\
	[12]	= RAWPMU_LAYOUT_PATH,			/* chdir */	\
	[14]	= RAWPMU_LAYOUT_PATH,			/* mknod */	\
	[15]	= RAWPMU_LAYOUT_PATH,			/* chmod */	\
	[16]	= RAWPMU_LAYOUT_PATH,			/* lchown */	\
	[21]	= RAWPMU_LAYOUT_PATHS,			/* mount */	\
	[33]	= RAWPMU_LAYOUT_PATH,			/* access */	\
	[38]	= RAWPMU_LAYOUT_PATHS,			/* rename */	\
	[39]	= RAWPMU_LAYOUT_PATH,			/* mkdir */	\
	[40]	= RAWPMU_LAYOUT_PATH,			/* rmdir */	\
	[51]	= RAWPMU_LAYOUT_PATH,			/* acct */	\
	[52]	= RAWPMU_LAYOUT_PATH,			/* umount2 */	\
	[61]	= RAWPMU_LAYOUT_PATH,			/* chroot */	\
	[83]	= RAWPMU_LAYOUT_PATHS,			/* symlink */	\
	[85]	= RAWPMU_LAYOUT_PATH,			/* readlink */	\
	[86]	= RAWPMU_LAYOUT_PATH,			/* uselib */	\
	[87]	= RAWPMU_LAYOUT_PATH,			/* swapon */	\
	[92]	= RAWPMU_LAYOUT_PATH,			/* truncate */	\
	[99]	= RAWPMU_LAYOUT_PATH,			/* statfs */	\
	[106]	= RAWPMU_LAYOUT_PATH,			/* stat */	\
	[107]	= RAWPMU_LAYOUT_PATH,			/* lstat */	\
	[115]	= RAWPMU_LAYOUT_PATH,			/* swapoff */	\
	[131]	= RAWPMU_LAYOUT_PATH + 1		/* quotactl */

/* Defined in the processor family's header of this folder. */
extern const __u8 rawpmu_syscall_layouts[][RAWPMU_MAX_SYSCALLS];

/* The layout of socketcall()'s array. */
static inline unsigned int rawpmu_socketcall_layout(__u64 call)
{
	switch (call) {
	case SYS_BIND:
	case SYS_CONNECT:
		return RAWPMU_LAYOUT_ADDRESS + 1;
	case SYS_SENDTO:
		return RAWPMU_LAYOUT_ADDRESS + 4;
	case SYS_SENDMSG:
	case SYS_SENDMMSG:
		return RAWPMU_LAYOUT_MESSAGE + 1;
	case SYS_ACCEPT:
	case SYS_ACCEPT4:
	case SYS_GETSOCKNAME:
	case SYS_GETPEERNAME:
		return RAWPMU_LAYOUT_ADDRESS_OUT + 1;
	case SYS_RECVFROM:
		return RAWPMU_LAYOUT_ADDRESS_OUT + 4;
	case SYS_RECVMSG:
		return RAWPMU_LAYOUT_MESSAGE_OUT + 1;
	default:
		return RAWPMU_LAYOUT_NONE;
	}
}

/**
 * struct rawpmu_capture_state - what a syscall's entry leaves for its exit
 * @pending: bit N if the payload of type N is to be read again
 * @returns: the call fills in a socket address, and the rest is set
 * @index: the argument that leads to it
 * @room: the size of its buffer; negative if that is not known
 * @address: of that buffer
 * @length_at: where the kernel puts the address's length
 */
struct rawpmu_capture_state {
	__u8 pending;
	__u8 returns;
	__u8 index;
	__s32 room;
	__u64 address;
	__u64 length_at;
};

/* A buffer for payloads needs this much more than they may take. */
#define RAWPMU_CAPTURE_SLACK	8

/**
 * struct rawpmu_capture - one record's arguments, while capture.h copies them
 * @at: where the next payload goes; aligned to 8
 * @end: of the room for payloads; aligned to 8, and at first 256 bytes or more past @at
 * @state: the thread's
 * @pointer_size: in the syscall's ABI
 * @flags: RAWPMU_ARG_PENDING to try again later what cannot be read, RAWPMU_ARG_LATE
 *	for that later try, or 0
 * @source: for the functions that read the thread's memory
 */
struct rawpmu_capture {
	char *at;
	char *end;
	struct rawpmu_capture_state *state;
	__u8 pointer_size;
	__u8 flags;
	int source;
};

#endif /* RAWPMU_SYSCALL_LAYOUT_H */
