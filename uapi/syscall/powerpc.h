/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* The layout of each syscall on 64-bit Power. Only one file of a program includes it. */
#ifndef RAWPMU_SYSCALL_POWERPC_H
#define RAWPMU_SYSCALL_POWERPC_H

#include "layout.h"

/* By ABI and number. */
const __u8 rawpmu_syscall_layouts[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_PPC64LE] = {
		RAWPMU_ROWS_OF_ALL,
		RAWPMU_ROWS_OF_OLD_ABIS,
		[30]	= RAWPMU_LAYOUT_PATH,			/* utime */
		[102]	= RAWPMU_LAYOUT_SOCKETCALL,		/* socketcall */
		[181]	= RAWPMU_LAYOUT_PATH,			/* chown */
		[203]	= RAWPMU_LAYOUT_PATHS,			/* pivot_root */
		[209]	= RAWPMU_LAYOUT_PATH,			/* setxattr */
		[210]	= RAWPMU_LAYOUT_PATH,			/* lsetxattr */
		[212]	= RAWPMU_LAYOUT_PATH,			/* getxattr */
		[213]	= RAWPMU_LAYOUT_PATH,			/* lgetxattr */
		[215]	= RAWPMU_LAYOUT_PATH,			/* listxattr */
		[216]	= RAWPMU_LAYOUT_PATH,			/* llistxattr */
		[218]	= RAWPMU_LAYOUT_PATH,			/* removexattr */
		[219]	= RAWPMU_LAYOUT_PATH,			/* lremovexattr */
		[251]	= RAWPMU_LAYOUT_PATH,			/* utimes */
		[252]	= RAWPMU_LAYOUT_PATH,			/* statfs64 */
		[276]	= RAWPMU_LAYOUT_PATH + 1,		/* inotify_add_watch */
		[286]	= RAWPMU_LAYOUT_PATH + 1,		/* openat */
		[287]	= RAWPMU_LAYOUT_PATH + 1,		/* mkdirat */
		[288]	= RAWPMU_LAYOUT_PATH + 1,		/* mknodat */
		[289]	= RAWPMU_LAYOUT_PATH + 1,		/* fchownat */
		[290]	= RAWPMU_LAYOUT_PATH + 1,		/* futimesat */
		[291]	= RAWPMU_LAYOUT_PATH + 1,		/* newfstatat */
		[292]	= RAWPMU_LAYOUT_PATH + 1,		/* unlinkat */
		[293]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat */
		[294]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* linkat */
		[295]	= RAWPMU_LAYOUT_PATHS_AT,		/* symlinkat */
		[296]	= RAWPMU_LAYOUT_PATH + 1,		/* readlinkat */
		[297]	= RAWPMU_LAYOUT_PATH + 1,		/* fchmodat */
		[298]	= RAWPMU_LAYOUT_PATH + 1,		/* faccessat */
		[304]	= RAWPMU_LAYOUT_PATH + 1,		/* utimensat */
		[324]	= RAWPMU_LAYOUT_PATH + 4,		/* fanotify_mark */
		[327]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* bind */
		[328]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* connect */
		[330]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept */
		[331]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getsockname */
		[332]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getpeername */
		[335]	= RAWPMU_LAYOUT_ADDRESS + 4,		/* sendto */
		[337]	= RAWPMU_LAYOUT_ADDRESS_OUT + 4,	/* recvfrom */
		[341]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmsg */
		[342]	= RAWPMU_LAYOUT_MESSAGE_OUT + 1,	/* recvmsg */
		[344]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept4 */
		[345]	= RAWPMU_LAYOUT_PATH + 1,		/* name_to_handle_at */
		[349]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmmsg */
		[357]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat2 */
		[362]	= RAWPMU_LAYOUT_EXEC + 1,		/* execveat */
		[383]	= RAWPMU_LAYOUT_PATH + 1,		/* statx */
	},
};

#endif /* RAWPMU_SYSCALL_POWERPC_H */
