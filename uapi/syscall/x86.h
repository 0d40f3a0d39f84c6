/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* The layout of each syscall in the three ABIs of x86-64. Only one file of a program includes it. */
#ifndef RAWPMU_SYSCALL_X86_H
#define RAWPMU_SYSCALL_X86_H

#include "layout.h"

#define RAWPMU_ROWS_OF_64_AND_X32							\
	[2]	= RAWPMU_LAYOUT_PATH,			/* open */			\
	[4]	= RAWPMU_LAYOUT_PATH,			/* stat */			\
	[6]	= RAWPMU_LAYOUT_PATH,			/* lstat */			\
	[21]	= RAWPMU_LAYOUT_PATH,			/* access */			\
	[42]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* connect */			\
	[43]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept */			\
	[44]	= RAWPMU_LAYOUT_ADDRESS + 4,		/* sendto */			\
	[49]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* bind */			\
	[51]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getsockname */		\
	[52]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getpeername */		\
	[76]	= RAWPMU_LAYOUT_PATH,			/* truncate */			\
	[80]	= RAWPMU_LAYOUT_PATH,			/* chdir */			\
	[82]	= RAWPMU_LAYOUT_PATHS,			/* rename */			\
	[83]	= RAWPMU_LAYOUT_PATH,			/* mkdir */			\
	[84]	= RAWPMU_LAYOUT_PATH,			/* rmdir */			\
	[85]	= RAWPMU_LAYOUT_PATH,			/* creat */			\
	[86]	= RAWPMU_LAYOUT_PATHS,			/* link */			\
	[87]	= RAWPMU_LAYOUT_PATH,			/* unlink */			\
	[88]	= RAWPMU_LAYOUT_PATHS,			/* symlink */			\
	[89]	= RAWPMU_LAYOUT_PATH,			/* readlink */			\
	[90]	= RAWPMU_LAYOUT_PATH,			/* chmod */			\
	[92]	= RAWPMU_LAYOUT_PATH,			/* chown */			\
	[94]	= RAWPMU_LAYOUT_PATH,			/* lchown */			\
	[132]	= RAWPMU_LAYOUT_PATH,			/* utime */			\
	[133]	= RAWPMU_LAYOUT_PATH,			/* mknod */			\
	[137]	= RAWPMU_LAYOUT_PATH,			/* statfs */			\
	[155]	= RAWPMU_LAYOUT_PATHS,			/* pivot_root */		\
	[161]	= RAWPMU_LAYOUT_PATH,			/* chroot */			\
	[163]	= RAWPMU_LAYOUT_PATH,			/* acct */			\
	[165]	= RAWPMU_LAYOUT_PATHS,			/* mount */			\
	[166]	= RAWPMU_LAYOUT_PATH,			/* umount2 */			\
	[167]	= RAWPMU_LAYOUT_PATH,			/* swapon */			\
	[168]	= RAWPMU_LAYOUT_PATH,			/* swapoff */			\
	[179]	= RAWPMU_LAYOUT_PATH + 1,		/* quotactl */			\
	[188]	= RAWPMU_LAYOUT_PATH,			/* setxattr */			\
	[189]	= RAWPMU_LAYOUT_PATH,			/* lsetxattr */			\
	[191]	= RAWPMU_LAYOUT_PATH,			/* getxattr */			\
	[192]	= RAWPMU_LAYOUT_PATH,			/* lgetxattr */			\
	[194]	= RAWPMU_LAYOUT_PATH,			/* listxattr */			\
	[195]	= RAWPMU_LAYOUT_PATH,			/* llistxattr */		\
	[197]	= RAWPMU_LAYOUT_PATH,			/* removexattr */		\
	[198]	= RAWPMU_LAYOUT_PATH,			/* lremovexattr */		\
	[235]	= RAWPMU_LAYOUT_PATH,			/* utimes */			\
	[254]	= RAWPMU_LAYOUT_PATH + 1,		/* inotify_add_watch */		\
	[257]	= RAWPMU_LAYOUT_PATH + 1,		/* openat */			\
	[258]	= RAWPMU_LAYOUT_PATH + 1,		/* mkdirat */			\
	[259]	= RAWPMU_LAYOUT_PATH + 1,		/* mknodat */			\
	[260]	= RAWPMU_LAYOUT_PATH + 1,		/* fchownat */			\
	[261]	= RAWPMU_LAYOUT_PATH + 1,		/* futimesat */			\
	[262]	= RAWPMU_LAYOUT_PATH + 1,		/* newfstatat */		\
	[263]	= RAWPMU_LAYOUT_PATH + 1,		/* unlinkat */			\
	[264]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat */			\
	[265]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* linkat */			\
	[266]	= RAWPMU_LAYOUT_PATHS_AT,		/* symlinkat */			\
	[267]	= RAWPMU_LAYOUT_PATH + 1,		/* readlinkat */		\
	[268]	= RAWPMU_LAYOUT_PATH + 1,		/* fchmodat */			\
	[269]	= RAWPMU_LAYOUT_PATH + 1,		/* faccessat */			\
	[280]	= RAWPMU_LAYOUT_PATH + 1,		/* utimensat */			\
	[288]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept4 */			\
	[301]	= RAWPMU_LAYOUT_PATH + 4,		/* fanotify_mark */		\
	[303]	= RAWPMU_LAYOUT_PATH + 1,		/* name_to_handle_at */		\
	[316]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat2 */			\
	[332]	= RAWPMU_LAYOUT_PATH + 1		/* statx */

/* By ABI and number, without the x32 bit. */
const __u8 rawpmu_syscall_layouts[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_X86_64] = {
		RAWPMU_ROWS_OF_ALL,
		RAWPMU_ROWS_OF_64_AND_X32,
		[45]	= RAWPMU_LAYOUT_ADDRESS_OUT + 4,	/* recvfrom */
		[46]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmsg */
		[47]	= RAWPMU_LAYOUT_MESSAGE_OUT + 1,	/* recvmsg */
		[59]	= RAWPMU_LAYOUT_EXEC,			/* execve */
		[134]	= RAWPMU_LAYOUT_PATH,			/* uselib */
		[307]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmmsg */
		[322]	= RAWPMU_LAYOUT_EXEC + 1,		/* execveat */
	},
	[RAWPMU_ABI_X32] = {
		RAWPMU_ROWS_OF_ALL,
		RAWPMU_ROWS_OF_64_AND_X32,
		[517]	= RAWPMU_LAYOUT_ADDRESS_OUT + 4,	/* recvfrom */
		[518]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmsg */
		[519]	= RAWPMU_LAYOUT_MESSAGE_OUT + 1,	/* recvmsg */
		[520]	= RAWPMU_LAYOUT_EXEC,			/* execve */
		[538]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmmsg */
		[545]	= RAWPMU_LAYOUT_EXEC + 1,		/* execveat */
	},
	[RAWPMU_ABI_I386] = {
		RAWPMU_ROWS_OF_ALL,
		RAWPMU_ROWS_OF_OLD_ABIS,
		[18]	= RAWPMU_LAYOUT_PATH,			/* oldstat */
		[22]	= RAWPMU_LAYOUT_PATH,			/* umount */
		[30]	= RAWPMU_LAYOUT_PATH,			/* utime */
		[84]	= RAWPMU_LAYOUT_PATH,			/* oldlstat */
		[102]	= RAWPMU_LAYOUT_SOCKETCALL,		/* socketcall */
		[182]	= RAWPMU_LAYOUT_PATH,			/* chown */
		[193]	= RAWPMU_LAYOUT_PATH,			/* truncate64 */
		[195]	= RAWPMU_LAYOUT_PATH,			/* stat64 */
		[196]	= RAWPMU_LAYOUT_PATH,			/* lstat64 */
		[198]	= RAWPMU_LAYOUT_PATH,			/* lchown32 */
		[212]	= RAWPMU_LAYOUT_PATH,			/* chown32 */
		[217]	= RAWPMU_LAYOUT_PATHS,			/* pivot_root */
		[226]	= RAWPMU_LAYOUT_PATH,			/* setxattr */
		[227]	= RAWPMU_LAYOUT_PATH,			/* lsetxattr */
		[229]	= RAWPMU_LAYOUT_PATH,			/* getxattr */
		[230]	= RAWPMU_LAYOUT_PATH,			/* lgetxattr */
		[232]	= RAWPMU_LAYOUT_PATH,			/* listxattr */
		[233]	= RAWPMU_LAYOUT_PATH,			/* llistxattr */
		[235]	= RAWPMU_LAYOUT_PATH,			/* removexattr */
		[236]	= RAWPMU_LAYOUT_PATH,			/* lremovexattr */
		[268]	= RAWPMU_LAYOUT_PATH,			/* statfs64 */
		[271]	= RAWPMU_LAYOUT_PATH,			/* utimes */
		[292]	= RAWPMU_LAYOUT_PATH + 1,		/* inotify_add_watch */
		[295]	= RAWPMU_LAYOUT_PATH + 1,		/* openat */
		[296]	= RAWPMU_LAYOUT_PATH + 1,		/* mkdirat */
		[297]	= RAWPMU_LAYOUT_PATH + 1,		/* mknodat */
		[298]	= RAWPMU_LAYOUT_PATH + 1,		/* fchownat */
		[299]	= RAWPMU_LAYOUT_PATH + 1,		/* futimesat */
		[300]	= RAWPMU_LAYOUT_PATH + 1,		/* fstatat64 */
		[301]	= RAWPMU_LAYOUT_PATH + 1,		/* unlinkat */
		[302]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat */
		[303]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* linkat */
		[304]	= RAWPMU_LAYOUT_PATHS_AT,		/* symlinkat */
		[305]	= RAWPMU_LAYOUT_PATH + 1,		/* readlinkat */
		[306]	= RAWPMU_LAYOUT_PATH + 1,		/* fchmodat */
		[307]	= RAWPMU_LAYOUT_PATH + 1,		/* faccessat */
		[320]	= RAWPMU_LAYOUT_PATH + 1,		/* utimensat */
		[339]	= RAWPMU_LAYOUT_PATH + 5,		/* fanotify_mark */
		[341]	= RAWPMU_LAYOUT_PATH + 1,		/* name_to_handle_at */
		[345]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmmsg */
		[353]	= RAWPMU_LAYOUT_PATHS_AT + 1,		/* renameat2 */
		[358]	= RAWPMU_LAYOUT_EXEC + 1,		/* execveat */
		[361]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* bind */
		[362]	= RAWPMU_LAYOUT_ADDRESS + 1,		/* connect */
		[364]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* accept4 */
		[367]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getsockname */
		[368]	= RAWPMU_LAYOUT_ADDRESS_OUT + 1,	/* getpeername */
		[369]	= RAWPMU_LAYOUT_ADDRESS + 4,		/* sendto */
		[370]	= RAWPMU_LAYOUT_MESSAGE + 1,		/* sendmsg */
		[371]	= RAWPMU_LAYOUT_ADDRESS_OUT + 4,	/* recvfrom */
		[372]	= RAWPMU_LAYOUT_MESSAGE_OUT + 1,	/* recvmsg */
		[383]	= RAWPMU_LAYOUT_PATH + 1,		/* statx */
		[412]	= RAWPMU_LAYOUT_PATH + 1,		/* utimensat_time64 */
	},
};

#endif /* RAWPMU_SYSCALL_X86_H */
