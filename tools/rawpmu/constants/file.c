// SPDX-License-Identifier: GPL-2.0
/* The constants of the calls on files and descriptors. */
/* This has the types of file only if it comes before the C library's headers. */
#include <linux/stat.h>

#include <unistd.h>

#include <linux/fcntl.h>

#include <linux/close_range.h>
#include <linux/eventpoll.h>
#include <linux/fadvise.h>
#include <linux/falloc.h>
#include <linux/fs.h>
#include <linux/inotify.h>
#include <linux/mount.h>
#include <linux/xattr.h>

#include "constants/decoders.h"

/* The headers define these only for 32-bit programs. */
enum { I386_GETLK64 = 12, I386_SETLK64, I386_SETLKW64 };

static const struct constant access_modes[] = {
	CONSTANT(O_RDONLY), CONSTANT(O_WRONLY), CONSTANT(O_RDWR), CONSTANT(O_ACCMODE), {}
};

static const struct constant open_bits[] = {
	CONSTANT(O_CREAT), CONSTANT(O_EXCL), CONSTANT(O_NOCTTY), CONSTANT(O_TRUNC),
	CONSTANT(O_APPEND), CONSTANT(O_NONBLOCK), CONSTANT(O_SYNC), CONSTANT(O_DSYNC),
	ONLY(ON_X86, O_DIRECT, 0x4000), ONLY(ON_ARM, O_DIRECT, 0x10000),
	ONLY(ON_POWER, O_DIRECT, 0x20000), ONLY(ON_X86, O_LARGEFILE, 0x8000),
	ONLY(ON_ARM, O_LARGEFILE, 0x20000), ONLY(ON_POWER, O_LARGEFILE, 0x10000),
	ONLY(ON_X86, O_NOFOLLOW, 0x20000), ONLY(ON_ARM | ON_POWER, O_NOFOLLOW, 0x8000),
	CONSTANT(O_NOATIME), CONSTANT(O_CLOEXEC), CONSTANT(O_PATH),
	ONLY(ON_X86, O_TMPFILE, 0x410000), ONLY(ON_ARM | ON_POWER, O_TMPFILE, 0x404000),
	ONLY(ON_X86, O_DIRECTORY, 0x10000), ONLY(ON_ARM | ON_POWER, O_DIRECTORY, 0x4000),
	CONSTANT(FASYNC), {}
};

static const struct constant file_types[] = {
	CONSTANT(S_IFREG), CONSTANT(S_IFDIR), CONSTANT(S_IFCHR), CONSTANT(S_IFBLK),
	CONSTANT(S_IFIFO), CONSTANT(S_IFSOCK), CONSTANT(S_IFLNK), {}
};

static const struct constant at_bits[] = {
	CONSTANT(AT_SYMLINK_NOFOLLOW), CONSTANT(AT_REMOVEDIR), CONSTANT(AT_SYMLINK_FOLLOW),
	CONSTANT(AT_NO_AUTOMOUNT), CONSTANT(AT_EMPTY_PATH), CONSTANT(AT_RECURSIVE), {}
};

static const struct constant statx_sync_types[] = {
	CONSTANT(AT_STATX_SYNC_AS_STAT), CONSTANT(AT_STATX_FORCE_SYNC),
	CONSTANT(AT_STATX_DONT_SYNC), {}
};

CHOICE(directory, CONSTANT(AT_FDCWD))
FLAGS(access_mode, CONSTANT(F_OK), CONSTANT(R_OK), CONSTANT(W_OK), CONSTANT(X_OK))
FLAGS(access_flags, CONSTANT(AT_SYMLINK_NOFOLLOW), CONSTANT(AT_EACCESS), CONSTANT(AT_EMPTY_PATH))
FLAGS(handle_flags, CONSTANT(AT_SYMLINK_FOLLOW), CONSTANT(AT_EMPTY_PATH))
FLAGS(setattr_flags, CONSTANT(AT_SYMLINK_NOFOLLOW), CONSTANT(AT_NO_AUTOMOUNT),
	CONSTANT(AT_EMPTY_PATH), CONSTANT(AT_RECURSIVE))
FLAGS(rename_flags, CONSTANT(RENAME_NOREPLACE), CONSTANT(RENAME_EXCHANGE),
	CONSTANT(RENAME_WHITEOUT))
FLAGS(statx_mask, CONSTANT(STATX_ALL), CONSTANT(STATX_BASIC_STATS), CONSTANT(STATX_TYPE),
	CONSTANT(STATX_MODE), CONSTANT(STATX_NLINK), CONSTANT(STATX_UID), CONSTANT(STATX_GID),
	CONSTANT(STATX_ATIME), CONSTANT(STATX_MTIME), CONSTANT(STATX_CTIME), CONSTANT(STATX_INO),
	CONSTANT(STATX_SIZE), CONSTANT(STATX_BLOCKS), CONSTANT(STATX_BTIME), CONSTANT(STATX_MNT_ID),
	CONSTANT(STATX_DIOALIGN))
CHOICE(whence, CONSTANT(SEEK_SET), CONSTANT(SEEK_CUR), CONSTANT(SEEK_END), CONSTANT(SEEK_DATA),
	CONSTANT(SEEK_HOLE))
FLAGS(lock_operation, CONSTANT(LOCK_SH), CONSTANT(LOCK_EX), CONSTANT(LOCK_NB), CONSTANT(LOCK_UN))
CHOICE(file_advice, CONSTANT(POSIX_FADV_NORMAL), CONSTANT(POSIX_FADV_RANDOM),
	CONSTANT(POSIX_FADV_SEQUENTIAL), CONSTANT(POSIX_FADV_WILLNEED),
	CONSTANT(POSIX_FADV_DONTNEED), CONSTANT(POSIX_FADV_NOREUSE))
FLAGS(allocation_mode, CONSTANT(FALLOC_FL_KEEP_SIZE), CONSTANT(FALLOC_FL_PUNCH_HOLE),
	CONSTANT(FALLOC_FL_COLLAPSE_RANGE), CONSTANT(FALLOC_FL_ZERO_RANGE),
	CONSTANT(FALLOC_FL_INSERT_RANGE), CONSTANT(FALLOC_FL_UNSHARE_RANGE))
FLAGS(close_range_flags, CONSTANT(CLOSE_RANGE_UNSHARE), CONSTANT(CLOSE_RANGE_CLOEXEC))
FLAGS(xattr_flags, CONSTANT(XATTR_CREATE), CONSTANT(XATTR_REPLACE))
LONG_FLAGS(mount_flags, CONSTANT(MS_MGC_VAL), CONSTANT(MS_RDONLY), CONSTANT(MS_NOSUID),
	   CONSTANT(MS_NODEV), CONSTANT(MS_NOEXEC), CONSTANT(MS_SYNCHRONOUS),
	   CONSTANT(MS_REMOUNT), CONSTANT(MS_MANDLOCK), CONSTANT(MS_DIRSYNC),
	   CONSTANT(MS_NOSYMFOLLOW), CONSTANT(MS_NOATIME), CONSTANT(MS_NODIRATIME),
	   CONSTANT(MS_BIND), CONSTANT(MS_MOVE), CONSTANT(MS_REC), CONSTANT(MS_SILENT),
	   CONSTANT(MS_POSIXACL), CONSTANT(MS_UNBINDABLE), CONSTANT(MS_PRIVATE),
	   CONSTANT(MS_SLAVE), CONSTANT(MS_SHARED), CONSTANT(MS_RELATIME), CONSTANT(MS_I_VERSION),
	   CONSTANT(MS_STRICTATIME), CONSTANT(MS_LAZYTIME))
FLAGS(epoll_flags, CONSTANT(EPOLL_CLOEXEC))
CHOICE(epoll_operation, CONSTANT(EPOLL_CTL_ADD), CONSTANT(EPOLL_CTL_DEL), CONSTANT(EPOLL_CTL_MOD))
FLAGS(inotify_flags, CONSTANT(IN_NONBLOCK), CONSTANT(IN_CLOEXEC))
FLAGS(inotify_mask, CONSTANT(IN_ACCESS), CONSTANT(IN_MODIFY), CONSTANT(IN_ATTRIB),
	CONSTANT(IN_CLOSE_WRITE), CONSTANT(IN_CLOSE_NOWRITE), CONSTANT(IN_OPEN),
	CONSTANT(IN_MOVED_FROM), CONSTANT(IN_MOVED_TO), CONSTANT(IN_CREATE), CONSTANT(IN_DELETE),
	CONSTANT(IN_DELETE_SELF), CONSTANT(IN_MOVE_SELF), CONSTANT(IN_ONLYDIR),
	CONSTANT(IN_DONT_FOLLOW), CONSTANT(IN_EXCL_UNLINK), CONSTANT(IN_MASK_CREATE),
	CONSTANT(IN_MASK_ADD), CONSTANT(IN_ONESHOT))
HEX_CHOICE(ioctl_request,
	   POWER_DIFFERS(TCGETS, 0x5401, 0x402c7413), POWER_DIFFERS(TCSETS, 0x5402, 0x802c7414),
	   POWER_DIFFERS(TCSETSW, 0x5403, 0x802c7415), POWER_DIFFERS(TCSETSF, 0x5404, 0x802c7416),
	   POWER_DIFFERS(TCFLSH, 0x540b, 0x2000741f), POWER_DIFFERS(TIOCGWINSZ, 0x5413, 0x40087468),
	   POWER_DIFFERS(TIOCSWINSZ, 0x5414, 0x80087467),
	   POWER_DIFFERS(TIOCGPGRP, 0x540f, 0x40047477),
	   POWER_DIFFERS(TIOCSPGRP, 0x5410, 0x80047476), NAMED("TIOCSCTTY", 0x540e),
	   NAMED("TIOCNOTTY", 0x5422), NAMED("TIOCSTI", 0x5412),
	   POWER_DIFFERS(TIOCGPTN, 0x80045430, 0x40045430),
	   POWER_DIFFERS(TIOCSPTLCK, 0x40045431, 0x80045431),
	   POWER_DIFFERS(TIOCGPTPEER, 0x5441, 0x20005441),
	   POWER_DIFFERS(TIOCOUTQ, 0x5411, 0x40047473), POWER_DIFFERS(FIONREAD, 0x541b, 0x4004667f),
	   POWER_DIFFERS(FIONBIO, 0x5421, 0x8004667e), POWER_DIFFERS(FIOASYNC, 0x5452, 0x8004667d),
	   POWER_DIFFERS(FIOCLEX, 0x5451, 0x20006601), POWER_DIFFERS(FIONCLEX, 0x5450, 0x20006602),
	   POWER_DIFFERS(FICLONE, 0x40049409, 0x80049409),
	   POWER_DIFFERS(FS_IOC_GETFLAGS, 0x80086601, 0x40086601),
	   POWER_DIFFERS(FS_IOC_SETFLAGS, 0x40086602, 0x80086602),
	   POWER_DIFFERS(FS_IOC32_GETFLAGS, 0x80046601, 0x40046601),
	   POWER_DIFFERS(FS_IOC32_SETFLAGS, 0x40046602, 0x80046602))
HEX_CHOICE(fcntl_command, CONSTANT(F_DUPFD), CONSTANT(F_GETFD), CONSTANT(F_SETFD),
	   CONSTANT(F_GETFL), CONSTANT(F_SETFL), CONSTANT(F_GETLK), CONSTANT(F_SETLK),
	   CONSTANT(F_SETLKW), CONSTANT(F_SETOWN), CONSTANT(F_GETOWN), CONSTANT(F_SETSIG),
	   CONSTANT(F_GETSIG), NAMED("F_GETLK64", I386_GETLK64), NAMED("F_SETLK64", I386_SETLK64),
	   NAMED("F_SETLKW64", I386_SETLKW64), CONSTANT(F_SETOWN_EX), CONSTANT(F_GETOWN_EX),
	   CONSTANT(F_OFD_GETLK), CONSTANT(F_OFD_SETLK), CONSTANT(F_OFD_SETLKW),
	   CONSTANT(F_SETLEASE), CONSTANT(F_GETLEASE), CONSTANT(F_NOTIFY),
	   CONSTANT(F_DUPFD_CLOEXEC), CONSTANT(F_SETPIPE_SZ), CONSTANT(F_GETPIPE_SZ),
	   CONSTANT(F_ADD_SEALS), CONSTANT(F_GET_SEALS))
FLAGS(descriptor_flags, CONSTANT(FD_CLOEXEC))
FLAGS(seals, CONSTANT(F_SEAL_SEAL), CONSTANT(F_SEAL_SHRINK), CONSTANT(F_SEAL_GROW),
	CONSTANT(F_SEAL_WRITE), CONSTANT(F_SEAL_FUTURE_WRITE))

static char *open_flags(char *text, const __u64 *args, int index)
{
	uint32_t flags = args[index];

	return put_more_flags(put_choice(text, access_modes, flags & O_ACCMODE), open_bits,
			      flags & ~O_ACCMODE);
}

static char *pipe_flags(char *text, const __u64 *args, int index)
{
	return put_flag_set(text, open_bits, (uint32_t)args[index]);
}

static char *put_mode(char *text, uint16_t mode)
{
	return put_octal(mode < 010 ? stpcpy(text, mode ? "0" : "00") : text, mode);
}

static char *mode(char *text, const __u64 *args, int index)
{
	return put_mode(text, args[index]);
}

static char *open_mode(char *text, const __u64 *args, int index)
{
	return args[index - 1] & (O_CREAT | __O_TMPFILE) ? put_mode(text, args[index]) : NULL;
}

static char *node_mode(char *text, const __u64 *args, int index)
{
	const struct constant *type = find_constant(file_types, args[index] & S_IFMT);

	if (!type)
		return put_mode(text, args[index]);
	return put_mode(stpcpy(put_constant(text, type), "|"), args[index] & ~S_IFMT);
}

static char *at_flags(char *text, const __u64 *args, int index)
{
	return put_flag_set(text, at_bits, (uint32_t)args[index]);
}

static char *statx_flags(char *text, const __u64 *args, int index)
{
	uint32_t flags = args[index];

	text = put_hex_choice(text, statx_sync_types, flags & AT_STATX_SYNC_TYPE);
	return put_more_flags(text, at_bits, flags & ~AT_STATX_SYNC_TYPE);
}

static char *fcntl_value(char *text, const __u64 *args, int index)
{
	switch ((uint32_t)args[index - 1]) {
	case F_GETFD:
	case F_GETFL:
	case F_GETOWN:
	case F_GETSIG:
	case F_GETLEASE:
	case F_GETPIPE_SZ:
	case F_GET_SEALS:
		return NULL;
	case F_DUPFD:
	case F_DUPFD_CLOEXEC:
	case F_SETOWN:
	case F_SETSIG:
	case F_SETPIPE_SZ:
		return put_signed(text, (int)args[index]);
	case F_SETFD:
		return descriptor_flags(text, args, index);
	case F_SETFL:
		return open_flags(text, args, index);
	case F_ADD_SEALS:
		return seals(text, args, index);
	default:
		return put_hex_or_zero(text, args[index]);
	}
}

const struct decoded_call file_calls[] = {
	DECODE(_llseek, [4] = whence),
	DECODE(access, [1] = access_mode),
	DECODE(chmod, [1] = mode),
	DECODE(close_range, [2] = close_range_flags),
	DECODE(creat, [1] = mode),
	DECODE(dup3, [2] = pipe_flags),
	DECODE(epoll_create1, [0] = epoll_flags),
	DECODE(epoll_ctl, [1] = epoll_operation, [3] = pointer),
	DECODE(execveat, [0] = directory, [4] = at_flags),
	DECODE(faccessat, [0] = directory, [2] = access_mode),
	DECODE(faccessat2, [0] = directory, [2] = access_mode, [3] = access_flags),
	DECODE_I386(fadvise64, [4] = file_advice),
	DECODE(fadvise64, [3] = file_advice),
	DECODE(fadvise64_64, [5] = file_advice),
	DECODE(fallocate, [1] = allocation_mode),
	DECODE_I386(fanotify_mark, [4] = directory),
	DECODE(fanotify_mark, [3] = directory),
	DECODE(fchmod, [1] = mode),
	DECODE(fchmodat, [0] = directory, [2] = mode),
	DECODE(fchmodat2, [0] = directory, [2] = mode, [3] = at_flags),
	DECODE(fchownat, [0] = directory, [4] = at_flags),
	DECODE(fcntl, [1] = fcntl_command, [2] = fcntl_value),
	DECODE(fcntl64, [1] = fcntl_command, [2] = fcntl_value),
	DECODE(flock, [1] = lock_operation),
	DECODE(fsetxattr, [4] = xattr_flags),
	DECODE(fspick, [0] = directory),
	DECODE(fstatat64, [0] = directory, [3] = at_flags),
	DECODE(futimesat, [0] = directory, [2] = pointer),
	DECODE(inotify_add_watch, [2] = inotify_mask),
	DECODE(inotify_init1, [0] = inotify_flags),
	DECODE(ioctl, [1] = ioctl_request),
	DECODE(linkat, [0] = directory, [2] = directory, [4] = at_flags),
	DECODE(lseek, [2] = whence),
	DECODE(lsetxattr, [4] = xattr_flags),
	DECODE(mkdir, [1] = mode),
	DECODE(mkdirat, [0] = directory, [2] = mode),
	DECODE(mknod, [1] = node_mode),
	DECODE(mknodat, [0] = directory, [2] = node_mode),
	DECODE(mount, [2] = pointer, [3] = mount_flags, [4] = pointer),
	DECODE(mount_setattr, [0] = directory, [2] = setattr_flags),
	DECODE(move_mount, [0] = directory, [2] = directory),
	DECODE(mq_open, [1] = open_flags),
	DECODE(name_to_handle_at, [0] = directory, [4] = handle_flags),
	DECODE(newfstatat, [0] = directory, [3] = at_flags),
	DECODE(open, [1] = open_flags, [2] = open_mode),
	DECODE(open_by_handle_at, [0] = directory, [2] = open_flags),
	DECODE(open_tree, [0] = directory),
	DECODE(openat, [0] = directory, [2] = open_flags, [3] = open_mode),
	DECODE(openat2, [0] = directory),
	DECODE(pipe2, [1] = pipe_flags),
	DECODE(readlinkat, [0] = directory),
	DECODE(renameat, [0] = directory, [2] = directory),
	DECODE(renameat2, [0] = directory, [2] = directory, [4] = rename_flags),
	DECODE(setxattr, [4] = xattr_flags),
	DECODE(statx, [0] = directory, [2] = statx_flags, [3] = statx_mask),
	DECODE(symlinkat, [1] = directory),
	DECODE(umask, [0] = mode),
	DECODE(unlinkat, [0] = directory, [2] = at_flags),
	DECODE(utimensat, [0] = directory, [2] = pointer, [3] = at_flags),
	DECODE(utimensat_time64, [0] = directory, [2] = pointer, [3] = at_flags),
	{}
};
