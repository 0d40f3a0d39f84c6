/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* The layout of each syscall in the two ABIs of arm64. Only one file of a program includes it. */
#ifndef RAWPMU_SYSCALL_ARM64_H
#define RAWPMU_SYSCALL_ARM64_H

#include "layout.h"

/* By ABI and number. */
const __u8 rawpmu_syscall_layouts[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_AARCH64] = {
		RAWPMU_ROWS_OF_ALL,
		[5]	= RAWPMU_LAYOUT_PATH,			/* setxattr */
		[6]	= RAWPMU_LAYOUT_PATH,			/* lsetxattr */
		[8]	= RAWPMU_LAYOUT_PATH,			/* getxattr */
		[9]	= RAWPMU_LAYOUT_PATH,			/* lgetxattr */
		[11]	= RAWPMU_LAYOUT_PATH,			/* listxattr */
		[12]	= RAWPMU_LAYOUT_PATH,			/* llistxattr */
		[14]	= RAWPMU_LAYOUT_PATH,			/* removexattr */
		[15]	= RAWPMU_LAYOUT_PATH,			/* lremovexattr */
		[27]	= RAWPMU_LAYOUT_PATH + 1,		/* inotify_add_watch */
		[33]	= RAWPMU_LAYOUT_PATH + 1,		/* mknodat */
		[34]	= RAWPMU_LAYOUT_PATH + 1,		/* mkdirat */
		[35]	= RAWPMU_LAYOUT_PATH + 1,		/* unlinkat */
		[36]	= RAWPMU_LAYOUT_PATHS_AT,		/* symlinkat */
		[37]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* linkat */
		[38]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat */
		[39]	= RAWPMU_LAYOUT_PATH,			/* umount2 */
		[40]	= RAWPMU_LAYOUT_PATHS,			/* mount */
		[41]	= RAWPMU_LAYOUT_PATHS,			/* pivot_root */
		[43]	= RAWPMU_LAYOUT_PATH,			/* statfs */
		[45]	= RAWPMU_LAYOUT_PATH,			/* truncate */
		[48]	= RAWPMU_LAYOUT_PATH + 1,		/* faccessat */
		[49]	= RAWPMU_LAYOUT_PATH,			/* chdir */
		[51]	= RAWPMU_LAYOUT_PATH,			/* chroot */
		[53]	= RAWPMU_LAYOUT_PATH + 1,		/* fchmodat */
		[54]	= RAWPMU_LAYOUT_PATH + 1,		/* fchownat */
		[56]	= RAWPMU_LAYOUT_PATH + 1,		/* openat */
		[60]	= RAWPMU_LAYOUT_PATH + 1,		/* quotactl */
		[78]	= RAWPMU_LAYOUT_PATH + 1,		/* readlinkat */
		[79]	= RAWPMU_LAYOUT_PATH + 1,		/* newfstatat */
		[88]	= RAWPMU_LAYOUT_PATH + 1,		/* utimensat */
		[89]	= RAWPMU_LAYOUT_PATH,			/* acct */
		[200]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* bind */
		[202]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept */
		[203]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* connect */
		[204]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getsockname */
		[205]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getpeername */
		[206]	= RAWPMU_LAYOUT_ADDRESS + 4,		/* sendto */
		[207]	= RAWPMU_LAYOUT_ADDRESS_OUT + 4,	/* recvfrom */
		[211]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmsg */
		[212]	= RAWPMU_LAYOUT_MESSAGE_OUT + 1,	/* recvmsg */
		[221]	= RAWPMU_LAYOUT_EXEC,			/* execve */
		[224]	= RAWPMU_LAYOUT_PATH,			/* swapon */
		[225]	= RAWPMU_LAYOUT_PATH,			/* swapoff */
		[242]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept4 */
		[263]	= RAWPMU_LAYOUT_PATH + 4,		/* fanotify_mark */
		[264]	= RAWPMU_LAYOUT_PATH + 1,		/* name_to_handle_at */
		[269]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmmsg */
		[276]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat2 */
		[281]	= RAWPMU_LAYOUT_EXEC + 1,		/* execveat */
		[291]	= RAWPMU_LAYOUT_PATH + 1,		/* statx */
	},
	[RAWPMU_ABI_ARM] = {
		RAWPMU_ROWS_OF_ALL,
		RAWPMU_ROWS_OF_OLD_ABIS,
		[182]	= RAWPMU_LAYOUT_PATH,			/* chown */
		[193]	= RAWPMU_LAYOUT_PATH,			/* truncate64 */
		[195]	= RAWPMU_LAYOUT_PATH,			/* stat64 */
		[196]	= RAWPMU_LAYOUT_PATH,			/* lstat64 */
		[198]	= RAWPMU_LAYOUT_PATH,			/* lchown32 */
		[212]	= RAWPMU_LAYOUT_PATH,			/* chown32 */
		[218]	= RAWPMU_LAYOUT_PATHS,			/* pivot_root */
		[226]	= RAWPMU_LAYOUT_PATH,			/* setxattr */
		[227]	= RAWPMU_LAYOUT_PATH,			/* lsetxattr */
		[229]	= RAWPMU_LAYOUT_PATH,			/* getxattr */
		[230]	= RAWPMU_LAYOUT_PATH,			/* lgetxattr */
		[232]	= RAWPMU_LAYOUT_PATH,			/* listxattr */
		[233]	= RAWPMU_LAYOUT_PATH,			/* llistxattr */
		[235]	= RAWPMU_LAYOUT_PATH,			/* removexattr */
		[236]	= RAWPMU_LAYOUT_PATH,			/* lremovexattr */
		[266]	= RAWPMU_LAYOUT_PATH,			/* statfs64 */
		[269]	= RAWPMU_LAYOUT_PATH,			/* utimes */
		[282]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* bind */
		[283]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* connect */
		[285]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept */
		[286]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getsockname */
		[287]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getpeername */
		[290]	= RAWPMU_LAYOUT_ADDRESS + 4,		/* sendto */
		[292]	= RAWPMU_LAYOUT_ADDRESS_OUT + 4,	/* recvfrom */
		[296]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmsg */
		[297]	= RAWPMU_LAYOUT_MESSAGE_OUT + 1,	/* recvmsg */
		[317]	= RAWPMU_LAYOUT_PATH + 1,		/* inotify_add_watch */
		[322]	= RAWPMU_LAYOUT_PATH + 1,		/* openat */
		[323]	= RAWPMU_LAYOUT_PATH + 1,		/* mkdirat */
		[324]	= RAWPMU_LAYOUT_PATH + 1,		/* mknodat */
		[325]	= RAWPMU_LAYOUT_PATH + 1,		/* fchownat */
		[326]	= RAWPMU_LAYOUT_PATH + 1,		/* futimesat */
		[327]	= RAWPMU_LAYOUT_PATH + 1,		/* fstatat64 */
		[328]	= RAWPMU_LAYOUT_PATH + 1,		/* unlinkat */
		[329]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat */
		[330]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* linkat */
		[331]	= RAWPMU_LAYOUT_PATHS_AT,		/* symlinkat */
		[332]	= RAWPMU_LAYOUT_PATH + 1,		/* readlinkat */
		[333]	= RAWPMU_LAYOUT_PATH + 1,		/* fchmodat */
		[334]	= RAWPMU_LAYOUT_PATH + 1,		/* faccessat */
		[348]	= RAWPMU_LAYOUT_PATH + 1,		/* utimensat */
		[366]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept4 */
		[368]	= RAWPMU_LAYOUT_PATH + 5,		/* fanotify_mark */
		[370]	= RAWPMU_LAYOUT_PATH + 1,		/* name_to_handle_at */
		[374]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmmsg */
		[382]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat2 */
		[387]	= RAWPMU_LAYOUT_EXEC + 1,		/* execveat */
		[397]	= RAWPMU_LAYOUT_PATH + 1,		/* statx */
		[412]	= RAWPMU_LAYOUT_PATH + 1,		/* utimensat_time64 */
	},
};

#endif /* RAWPMU_SYSCALL_ARM64_H */
