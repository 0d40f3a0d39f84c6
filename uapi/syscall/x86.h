/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/* The layout of each syscall in the three ABIs of x86-64. Only one file of a program includes it. */
#ifndef RAWPMU_SYSCALL_X86_H
#define RAWPMU_SYSCALL_X86_H

#include "layout.h"

#define RAWPMU_ROW(nr, kind, index)	[nr] = RAWPMU_LAYOUT_##kind + (index)

/* Newer calls have one number everywhere. */
#define RAWPMU_ROWS_OF_ALL						\
	RAWPMU_ROW(428, PATH, 1),		/* open_tree */		\
	RAWPMU_ROW(429, PATHS_AT, 1),		/* move_mount */	\
	RAWPMU_ROW(433, PATH, 1),		/* fspick */		\
	RAWPMU_ROW(437, PATH, 1),		/* openat2 */		\
	RAWPMU_ROW(439, PATH, 1),		/* faccessat2 */	\
	RAWPMU_ROW(442, PATH, 1),		/* mount_setattr */	\
	RAWPMU_ROW(452, PATH, 1),		/* fchmodat2 */		\
	RAWPMU_ROW(463, PATH, 1),		/* setxattrat */	\
	RAWPMU_ROW(464, PATH, 1),		/* getxattrat */	\
	RAWPMU_ROW(465, PATH, 1),		/* listxattrat */	\
	RAWPMU_ROW(466, PATH, 1),		/* removexattrat */	\
	RAWPMU_ROW(467, PATH, 1),		/* open_tree_attr */	\
	RAWPMU_ROW(468, PATH, 1),		/* file_getattr */	\
	RAWPMU_ROW(469, PATH, 1)		/* file_setattr */

#define RAWPMU_ROWS_OF_64_AND_X32					\
	RAWPMU_ROW(2, PATH, 0),			/* open */		\
	RAWPMU_ROW(4, PATH, 0),			/* stat */		\
	RAWPMU_ROW(6, PATH, 0),			/* lstat */		\
	RAWPMU_ROW(21, PATH, 0),		/* access */		\
	RAWPMU_ROW(42, ADDRESS, 1),		/* connect */		\
	RAWPMU_ROW(43, ADDRESS_OUT, 1),		/* accept */		\
	RAWPMU_ROW(44, ADDRESS, 4),		/* sendto */		\
	RAWPMU_ROW(49, ADDRESS, 1),		/* bind */		\
	RAWPMU_ROW(51, ADDRESS_OUT, 1),		/* getsockname */	\
	RAWPMU_ROW(52, ADDRESS_OUT, 1),		/* getpeername */	\
	RAWPMU_ROW(76, PATH, 0),		/* truncate */		\
	RAWPMU_ROW(80, PATH, 0),		/* chdir */		\
	RAWPMU_ROW(82, PATHS, 0),		/* rename */		\
	RAWPMU_ROW(83, PATH, 0),		/* mkdir */		\
	RAWPMU_ROW(84, PATH, 0),		/* rmdir */		\
	RAWPMU_ROW(85, PATH, 0),		/* creat */		\
	RAWPMU_ROW(86, PATHS, 0),		/* link */		\
	RAWPMU_ROW(87, PATH, 0),		/* unlink */		\
	RAWPMU_ROW(88, PATHS, 0),		/* symlink */		\
	RAWPMU_ROW(89, PATH, 0),		/* readlink */		\
	RAWPMU_ROW(90, PATH, 0),		/* chmod */		\
	RAWPMU_ROW(92, PATH, 0),		/* chown */		\
	RAWPMU_ROW(94, PATH, 0),		/* lchown */		\
	RAWPMU_ROW(132, PATH, 0),		/* utime */		\
	RAWPMU_ROW(133, PATH, 0),		/* mknod */		\
	RAWPMU_ROW(137, PATH, 0),		/* statfs */		\
	RAWPMU_ROW(155, PATHS, 0),		/* pivot_root */	\
	RAWPMU_ROW(161, PATH, 0),		/* chroot */		\
	RAWPMU_ROW(163, PATH, 0),		/* acct */		\
	RAWPMU_ROW(165, PATHS, 0),		/* mount */		\
	RAWPMU_ROW(166, PATH, 0),		/* umount2 */		\
	RAWPMU_ROW(167, PATH, 0),		/* swapon */		\
	RAWPMU_ROW(168, PATH, 0),		/* swapoff */		\
	RAWPMU_ROW(179, PATH, 1),		/* quotactl */		\
	RAWPMU_ROW(188, PATH, 0),		/* setxattr */		\
	RAWPMU_ROW(189, PATH, 0),		/* lsetxattr */		\
	RAWPMU_ROW(191, PATH, 0),		/* getxattr */		\
	RAWPMU_ROW(192, PATH, 0),		/* lgetxattr */		\
	RAWPMU_ROW(194, PATH, 0),		/* listxattr */		\
	RAWPMU_ROW(195, PATH, 0),		/* llistxattr */	\
	RAWPMU_ROW(197, PATH, 0),		/* removexattr */	\
	RAWPMU_ROW(198, PATH, 0),		/* lremovexattr */	\
	RAWPMU_ROW(235, PATH, 0),		/* utimes */		\
	RAWPMU_ROW(254, PATH, 1),		/* inotify_add_watch */	\
	RAWPMU_ROW(257, PATH, 1),		/* openat */		\
	RAWPMU_ROW(258, PATH, 1),		/* mkdirat */		\
	RAWPMU_ROW(259, PATH, 1),		/* mknodat */		\
	RAWPMU_ROW(260, PATH, 1),		/* fchownat */		\
	RAWPMU_ROW(261, PATH, 1),		/* futimesat */		\
	RAWPMU_ROW(262, PATH, 1),		/* newfstatat */	\
	RAWPMU_ROW(263, PATH, 1),		/* unlinkat */		\
	RAWPMU_ROW(264, PATHS_AT, 1),		/* renameat */		\
	RAWPMU_ROW(265, PATHS_AT, 1),		/* linkat */		\
	RAWPMU_ROW(266, PATHS_AT, 0),		/* symlinkat */		\
	RAWPMU_ROW(267, PATH, 1),		/* readlinkat */	\
	RAWPMU_ROW(268, PATH, 1),		/* fchmodat */		\
	RAWPMU_ROW(269, PATH, 1),		/* faccessat */		\
	RAWPMU_ROW(280, PATH, 1),		/* utimensat */		\
	RAWPMU_ROW(288, ADDRESS_OUT, 1),	/* accept4 */		\
	RAWPMU_ROW(301, PATH, 4),		/* fanotify_mark */	\
	RAWPMU_ROW(303, PATH, 1),		/* name_to_handle_at */	\
	RAWPMU_ROW(316, PATHS_AT, 1),		/* renameat2 */		\
	RAWPMU_ROW(332, PATH, 1)		/* statx */

/* By ABI and number, without the x32 bit. */
const __u8 rawpmu_syscall_layouts[][RAWPMU_MAX_SYSCALLS] = {
	[RAWPMU_ABI_X86_64] = {
		RAWPMU_ROWS_OF_ALL,
		RAWPMU_ROWS_OF_64_AND_X32,
		RAWPMU_ROW(45, ADDRESS_OUT, 4),		/* recvfrom */
		RAWPMU_ROW(46, MESSAGE, 1),		/* sendmsg */
		RAWPMU_ROW(47, MESSAGE_OUT, 1),		/* recvmsg */
		RAWPMU_ROW(59, EXEC, 0),		/* execve */
		RAWPMU_ROW(134, PATH, 0),		/* uselib */
		RAWPMU_ROW(307, MESSAGE, 1),		/* sendmmsg */
		RAWPMU_ROW(322, EXEC, 1),		/* execveat */
	},
	[RAWPMU_ABI_X32] = {
		RAWPMU_ROWS_OF_ALL,
		RAWPMU_ROWS_OF_64_AND_X32,
		RAWPMU_ROW(517, ADDRESS_OUT, 4),	/* recvfrom */
		RAWPMU_ROW(518, MESSAGE, 1),		/* sendmsg */
		RAWPMU_ROW(519, MESSAGE_OUT, 1),	/* recvmsg */
		RAWPMU_ROW(520, EXEC, 0),		/* execve */
		RAWPMU_ROW(538, MESSAGE, 1),		/* sendmmsg */
		RAWPMU_ROW(545, EXEC, 1),		/* execveat */
	},
	[RAWPMU_ABI_I386] = {
		RAWPMU_ROWS_OF_ALL,
		RAWPMU_ROW(5, PATH, 0),			/* open */
		RAWPMU_ROW(8, PATH, 0),			/* creat */
		RAWPMU_ROW(9, PATHS, 0),		/* link */
		RAWPMU_ROW(10, PATH, 0),		/* unlink */
		RAWPMU_ROW(11, EXEC, 0),		/* execve */
		RAWPMU_ROW(12, PATH, 0),		/* chdir */
		RAWPMU_ROW(14, PATH, 0),		/* mknod */
		RAWPMU_ROW(15, PATH, 0),		/* chmod */
		RAWPMU_ROW(16, PATH, 0),		/* lchown */
		RAWPMU_ROW(18, PATH, 0),		/* oldstat */
		RAWPMU_ROW(21, PATHS, 0),		/* mount */
		RAWPMU_ROW(22, PATH, 0),		/* umount */
		RAWPMU_ROW(30, PATH, 0),		/* utime */
		RAWPMU_ROW(33, PATH, 0),		/* access */
		RAWPMU_ROW(38, PATHS, 0),		/* rename */
		RAWPMU_ROW(39, PATH, 0),		/* mkdir */
		RAWPMU_ROW(40, PATH, 0),		/* rmdir */
		RAWPMU_ROW(51, PATH, 0),		/* acct */
		RAWPMU_ROW(52, PATH, 0),		/* umount2 */
		RAWPMU_ROW(61, PATH, 0),		/* chroot */
		RAWPMU_ROW(83, PATHS, 0),		/* symlink */
		RAWPMU_ROW(84, PATH, 0),		/* oldlstat */
		RAWPMU_ROW(85, PATH, 0),		/* readlink */
		RAWPMU_ROW(86, PATH, 0),		/* uselib */
		RAWPMU_ROW(87, PATH, 0),		/* swapon */
		RAWPMU_ROW(92, PATH, 0),		/* truncate */
		RAWPMU_ROW(99, PATH, 0),		/* statfs */
		RAWPMU_ROW(102, SOCKETCALL, 0),		/* socketcall */
		RAWPMU_ROW(106, PATH, 0),		/* stat */
		RAWPMU_ROW(107, PATH, 0),		/* lstat */
		RAWPMU_ROW(115, PATH, 0),		/* swapoff */
		RAWPMU_ROW(131, PATH, 1),		/* quotactl */
		RAWPMU_ROW(182, PATH, 0),		/* chown */
		RAWPMU_ROW(193, PATH, 0),		/* truncate64 */
		RAWPMU_ROW(195, PATH, 0),		/* stat64 */
		RAWPMU_ROW(196, PATH, 0),		/* lstat64 */
		RAWPMU_ROW(198, PATH, 0),		/* lchown32 */
		RAWPMU_ROW(212, PATH, 0),		/* chown32 */
		RAWPMU_ROW(217, PATHS, 0),		/* pivot_root */
		RAWPMU_ROW(226, PATH, 0),		/* setxattr */
		RAWPMU_ROW(227, PATH, 0),		/* lsetxattr */
		RAWPMU_ROW(229, PATH, 0),		/* getxattr */
		RAWPMU_ROW(230, PATH, 0),		/* lgetxattr */
		RAWPMU_ROW(232, PATH, 0),		/* listxattr */
		RAWPMU_ROW(233, PATH, 0),		/* llistxattr */
		RAWPMU_ROW(235, PATH, 0),		/* removexattr */
		RAWPMU_ROW(236, PATH, 0),		/* lremovexattr */
		RAWPMU_ROW(268, PATH, 0),		/* statfs64 */
		RAWPMU_ROW(271, PATH, 0),		/* utimes */
		RAWPMU_ROW(292, PATH, 1),		/* inotify_add_watch */
		RAWPMU_ROW(295, PATH, 1),		/* openat */
		RAWPMU_ROW(296, PATH, 1),		/* mkdirat */
		RAWPMU_ROW(297, PATH, 1),		/* mknodat */
		RAWPMU_ROW(298, PATH, 1),		/* fchownat */
		RAWPMU_ROW(299, PATH, 1),		/* futimesat */
		RAWPMU_ROW(300, PATH, 1),		/* fstatat64 */
		RAWPMU_ROW(301, PATH, 1),		/* unlinkat */
		RAWPMU_ROW(302, PATHS_AT, 1),		/* renameat */
		RAWPMU_ROW(303, PATHS_AT, 1),		/* linkat */
		RAWPMU_ROW(304, PATHS_AT, 0),		/* symlinkat */
		RAWPMU_ROW(305, PATH, 1),		/* readlinkat */
		RAWPMU_ROW(306, PATH, 1),		/* fchmodat */
		RAWPMU_ROW(307, PATH, 1),		/* faccessat */
		RAWPMU_ROW(320, PATH, 1),		/* utimensat */
		RAWPMU_ROW(339, PATH, 5),		/* fanotify_mark */
		RAWPMU_ROW(341, PATH, 1),		/* name_to_handle_at */
		RAWPMU_ROW(345, MESSAGE, 1),		/* sendmmsg */
		RAWPMU_ROW(353, PATHS_AT, 1),		/* renameat2 */
		RAWPMU_ROW(358, EXEC, 1),		/* execveat */
		RAWPMU_ROW(361, ADDRESS, 1),		/* bind */
		RAWPMU_ROW(362, ADDRESS, 1),		/* connect */
		RAWPMU_ROW(364, ADDRESS_OUT, 1),	/* accept4 */
		RAWPMU_ROW(367, ADDRESS_OUT, 1),	/* getsockname */
		RAWPMU_ROW(368, ADDRESS_OUT, 1),	/* getpeername */
		RAWPMU_ROW(369, ADDRESS, 4),		/* sendto */
		RAWPMU_ROW(370, MESSAGE, 1),		/* sendmsg */
		RAWPMU_ROW(371, ADDRESS_OUT, 4),	/* recvfrom */
		RAWPMU_ROW(372, MESSAGE_OUT, 1),	/* recvmsg */
		RAWPMU_ROW(383, PATH, 1),		/* statx */
		RAWPMU_ROW(412, PATH, 1),		/* utimensat_time64 */
	},
};

#endif /* RAWPMU_SYSCALL_X86_H */
