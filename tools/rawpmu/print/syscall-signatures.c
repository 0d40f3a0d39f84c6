// SPDX-License-Identifier: GPL-2.0
/* The arguments of each syscall, as Linux 6.12 declares them. */
#include <stdlib.h>
#include <string.h>

#include "array-size.h"
#include "print/syscall-signatures.h"
#include "rawpmu-syscalls.h"
#include "syscall-abi.h"

#define NR_CACHED	512

/* It has no pointers, so start-up relocates none. */
struct signature {
	char name[32];
	char letters[8];
};

/* Both tables are in strcmp() order. */
static const struct signature common[] = {
	{ "accept", "dpp" }, { "accept4", "dppx" }, { "access", "px" }, { "acct", "p" },
	{ "add_key", "pppud" }, { "adjtimex", "p" }, { "alarm", "d" }, { "arch_prctl", "xp" },
	{ "bind", "dpd" }, { "bpf", "xpd" }, { "brk", "p" }, { "cachestat", "dppx" },
	{ "capget", "pp" }, { "capset", "pp" }, { "chdir", "p" }, { "chmod", "po" },
	{ "chown", "pdd" }, { "chroot", "p" }, { "clock_adjtime", "dp" },
	{ "clock_getres", "dp" }, { "clock_gettime", "dp" }, { "clock_nanosleep", "dxpp" },
	{ "clock_settime", "dp" }, { "clone", "ppppp" }, { "clone3", "pu" }, { "close", "d" },
	{ "close_range", "ddx" }, { "connect", "dpd" }, { "copy_file_range", "dpdpux" },
	{ "creat", "po" }, { "delete_module", "px" }, { "dup", "d" }, { "dup2", "dd" },
	{ "dup3", "ddx" }, { "epoll_create", "d" }, { "epoll_create1", "x" },
	{ "epoll_ctl", "dddp" }, { "epoll_pwait", "dpddpu" }, { "epoll_pwait2", "dpdppu" },
	{ "epoll_wait", "dpdd" }, { "eventfd", "d" }, { "eventfd2", "dx" },
	{ "execve", "ppp" }, { "execveat", "dpppx" }, { "exit", "d" }, { "exit_group", "d" },
	{ "faccessat", "dpd" }, { "faccessat2", "dpdx" }, { "fadvise64", "dlud" },
	{ "fallocate", "ddll" }, { "fanotify_init", "xx" }, { "fanotify_mark", "dxpdp" },
	{ "fchdir", "d" }, { "fchmod", "do" }, { "fchmodat", "dpo" }, { "fchmodat2", "dpox" },
	{ "fchown", "ddd" }, { "fchownat", "dpddx" }, { "fcntl", "dxp" }, { "fdatasync", "d" },
	{ "fgetxattr", "dppu" }, { "finit_module", "dpx" }, { "flistxattr", "dpu" },
	{ "flock", "dx" }, { "fork", "" }, { "fremovexattr", "dp" }, { "fsconfig", "dxppd" },
	{ "fsetxattr", "dppux" }, { "fsmount", "dxx" }, { "fsopen", "px" },
	{ "fspick", "dpx" }, { "fstat", "dp" }, { "fstatfs", "dp" }, { "fsync", "d" },
	{ "ftruncate", "dl" }, { "futex", "pddppd" }, { "futex_requeue", "pxdd" },
	{ "futex_wait", "pppxpd" }, { "futex_waitv", "pdxpd" }, { "futex_wake", "ppdx" },
	{ "futimesat", "dpp" }, { "get_mempolicy", "ppupp" }, { "get_robust_list", "dpp" },
	{ "getcpu", "ppp" }, { "getcwd", "pu" }, { "getdents", "dpd" },
	{ "getdents64", "dpd" }, { "getegid", "" }, { "geteuid", "" }, { "getgid", "" },
	{ "getgroups", "dp" }, { "getitimer", "dp" }, { "getpeername", "dpp" },
	{ "getpgid", "d" }, { "getpgrp", "" }, { "getpid", "" }, { "getppid", "" },
	{ "getpriority", "dd" }, { "getrandom", "pux" }, { "getresgid", "ppp" },
	{ "getresuid", "ppp" }, { "getrlimit", "dp" }, { "getrusage", "dp" },
	{ "getsid", "d" }, { "getsockname", "dpp" }, { "getsockopt", "dddpp" },
	{ "gettid", "" }, { "gettimeofday", "pp" }, { "getuid", "" }, { "getxattr", "pppu" },
	{ "init_module", "pup" }, { "inotify_add_watch", "dpx" }, { "inotify_init", "" },
	{ "inotify_init1", "x" }, { "inotify_rm_watch", "dd" }, { "io_cancel", "ppp" },
	{ "io_destroy", "p" }, { "io_getevents", "pllpp" }, { "io_pgetevents", "pllppp" },
	{ "io_setup", "dp" }, { "io_submit", "plp" }, { "io_uring_enter", "dddxpu" },
	{ "io_uring_register", "ddpd" }, { "io_uring_setup", "dp" }, { "ioctl", "dxp" },
	{ "ioperm", "ppd" }, { "iopl", "d" }, { "ioprio_get", "dd" }, { "ioprio_set", "ddd" },
	{ "kcmp", "dddpp" }, { "kexec_file_load", "ddupp" }, { "kexec_load", "pupp" },
	{ "keyctl", "dpppp" }, { "kill", "dd" }, { "landlock_add_rule", "ddpx" },
	{ "landlock_create_ruleset", "pux" }, { "landlock_restrict_self", "dx" },
	{ "lchown", "pdd" }, { "lgetxattr", "pppu" }, { "link", "pp" }, { "linkat", "dpdpx" },
	{ "listen", "dd" }, { "listmount", "ppux" }, { "listxattr", "ppu" },
	{ "llistxattr", "ppu" }, { "lremovexattr", "pp" }, { "lseek", "dld" },
	{ "lsetxattr", "pppux" }, { "lsm_get_self_attr", "dppx" },
	{ "lsm_list_modules", "ppx" }, { "lsm_set_self_attr", "dpdx" }, { "lstat", "pp" },
	{ "madvise", "pud" }, { "map_shadow_stack", "pux" }, { "mbind", "puppux" },
	{ "membarrier", "xxd" }, { "memfd_create", "px" }, { "memfd_secret", "x" },
	{ "migrate_pages", "dupp" }, { "mincore", "pup" }, { "mkdir", "po" },
	{ "mkdirat", "dpo" }, { "mknod", "pod" }, { "mknodat", "dpod" }, { "mlock", "pu" },
	{ "mlock2", "pux" }, { "mlockall", "x" }, { "mmap", "puxxdp" },
	{ "modify_ldt", "dpu" }, { "mount", "ppppp" }, { "mount_setattr", "dpxpu" },
	{ "move_mount", "dpdpx" }, { "move_pages", "dupppx" }, { "mprotect", "pup" },
	{ "mq_getsetattr", "dpp" }, { "mq_notify", "dp" }, { "mq_open", "pxop" },
	{ "mq_timedreceive", "dpupp" }, { "mq_timedsend", "dpudp" }, { "mq_unlink", "p" },
	{ "mremap", "puupp" }, { "mseal", "pup" }, { "msgctl", "dxp" }, { "msgget", "dd" },
	{ "msgrcv", "dpuld" }, { "msgsnd", "dpud" }, { "msync", "pux" }, { "munlock", "pu" },
	{ "munlockall", "" }, { "munmap", "pu" }, { "name_to_handle_at", "dpppx" },
	{ "nanosleep", "pp" }, { "newfstatat", "dppx" }, { "open", "pxo" },
	{ "open_by_handle_at", "dpx" }, { "open_tree", "dpx" }, { "openat", "dpxo" },
	{ "openat2", "dppu" }, { "pause", "" }, { "perf_event_open", "pdddp" },
	{ "personality", "d" }, { "pidfd_getfd", "ddx" }, { "pidfd_open", "dx" },
	{ "pidfd_send_signal", "ddpx" }, { "pipe", "p" }, { "pipe2", "px" },
	{ "pivot_root", "pp" }, { "pkey_alloc", "pp" }, { "pkey_free", "d" },
	{ "pkey_mprotect", "pupd" }, { "poll", "pdd" }, { "ppoll", "pdppu" },
	{ "prctl", "dpppp" }, { "pread64", "dpul" }, { "preadv", "dpupp" },
	{ "preadv2", "dpuppx" }, { "prlimit64", "ddpp" }, { "process_madvise", "dpudx" },
	{ "process_mrelease", "dx" }, { "process_vm_readv", "dppppp" },
	{ "process_vm_writev", "dppppp" }, { "pselect6", "dppppp" }, { "ptrace", "llpp" },
	{ "pwrite64", "dpul" }, { "pwritev", "dpupp" }, { "pwritev2", "dpuppx" },
	{ "quotactl", "xpdp" }, { "quotactl_fd", "dxdp" }, { "read", "dpu" },
	{ "readahead", "dlu" }, { "readlink", "ppd" }, { "readlinkat", "dppd" },
	{ "readv", "dpd" }, { "reboot", "ddxp" }, { "recvfrom", "dpuxpp" },
	{ "recvmmsg", "dpdxp" }, { "recvmsg", "dpx" }, { "remap_file_pages", "puppp" },
	{ "removexattr", "pp" }, { "rename", "pp" }, { "renameat", "dpdp" },
	{ "renameat2", "dpdpx" }, { "request_key", "pppd" }, { "restart_syscall", "" },
	{ "rmdir", "p" }, { "rseq", "pdxd" }, { "rt_sigaction", "dppu" },
	{ "rt_sigpending", "pu" }, { "rt_sigprocmask", "dppu" }, { "rt_sigqueueinfo", "ddp" },
	{ "rt_sigreturn", "" }, { "rt_sigsuspend", "pu" }, { "rt_sigtimedwait", "pppu" },
	{ "rt_tgsigqueueinfo", "dddp" }, { "sched_get_priority_max", "d" },
	{ "sched_get_priority_min", "d" }, { "sched_getaffinity", "ddp" },
	{ "sched_getattr", "dpdx" }, { "sched_getparam", "dp" }, { "sched_getscheduler", "d" },
	{ "sched_rr_get_interval", "dp" }, { "sched_setaffinity", "ddp" },
	{ "sched_setattr", "dpx" }, { "sched_setparam", "dp" },
	{ "sched_setscheduler", "ddp" }, { "sched_yield", "" }, { "seccomp", "dxp" },
	{ "select", "dpppp" }, { "semctl", "ddxp" }, { "semget", "ddd" }, { "semop", "dpd" },
	{ "semtimedop", "dpdp" }, { "sendfile", "ddpu" }, { "sendmmsg", "dpdx" },
	{ "sendmsg", "dpx" }, { "sendto", "dpuxpd" }, { "set_mempolicy", "dpu" },
	{ "set_mempolicy_home_node", "pupp" }, { "set_robust_list", "pu" },
	{ "set_tid_address", "p" }, { "setdomainname", "pd" }, { "setfsgid", "d" },
	{ "setfsuid", "d" }, { "setgid", "d" }, { "setgroups", "dp" }, { "sethostname", "pd" },
	{ "setitimer", "dpp" }, { "setns", "dx" }, { "setpgid", "dd" },
	{ "setpriority", "ddd" }, { "setregid", "dd" }, { "setresgid", "ddd" },
	{ "setresuid", "ddd" }, { "setreuid", "dd" }, { "setrlimit", "dp" }, { "setsid", "" },
	{ "setsockopt", "dddpd" }, { "settimeofday", "pp" }, { "setuid", "d" },
	{ "setxattr", "pppux" }, { "shmat", "dpd" }, { "shmctl", "dxp" }, { "shmdt", "p" },
	{ "shmget", "dud" }, { "shutdown", "dd" }, { "sigaltstack", "pp" },
	{ "signalfd", "dpp" }, { "signalfd4", "dppx" }, { "socket", "ddx" },
	{ "socketpair", "ddxp" }, { "splice", "dpdpux" }, { "stat", "pp" }, { "statfs", "pp" },
	{ "statmount", "ppux" }, { "statx", "dpxxp" }, { "swapoff", "p" }, { "swapon", "px" },
	{ "symlink", "pp" }, { "symlinkat", "pdp" }, { "sync", "" },
	{ "sync_file_range", "dllx" }, { "syncfs", "d" }, { "sysfs", "dpp" },
	{ "sysinfo", "p" }, { "syslog", "dpd" }, { "tee", "ddux" }, { "tgkill", "ddd" },
	{ "time", "p" }, { "timer_create", "dpp" }, { "timer_delete", "d" },
	{ "timer_getoverrun", "d" }, { "timer_gettime", "dp" }, { "timer_settime", "dxpp" },
	{ "timerfd_create", "dx" }, { "timerfd_gettime", "dp" }, { "timerfd_settime", "dxpp" },
	{ "times", "p" }, { "tkill", "dd" }, { "truncate", "pl" }, { "umask", "o" },
	{ "umount2", "px" }, { "uname", "p" }, { "unlink", "p" }, { "unlinkat", "dpx" },
	{ "unshare", "p" }, { "uretprobe", "" }, { "userfaultfd", "x" }, { "ustat", "dp" },
	{ "utime", "pp" }, { "utimensat", "dppx" }, { "utimes", "pp" }, { "vfork", "" },
	{ "vhangup", "" }, { "vmsplice", "dpux" }, { "wait4", "dpxp" }, { "waitid", "ddpxp" },
	{ "write", "dpu" }, { "writev", "dpd" },
};

/* Calls that only i386 has, or that take other arguments there. */
static const struct signature i386_only[] = {
	{ "_llseek", "dpppd" }, { "_newselect", "dpppp" }, { "chown32", "pdd" },
	{ "clock_adjtime64", "dp" }, { "clock_getres_time64", "dp" },
	{ "clock_gettime64", "dp" }, { "clock_nanosleep_time64", "dxpp" },
	{ "clock_settime64", "dp" }, { "fadvise64", "dddud" }, { "fadvise64_64", "dddddd" },
	{ "fallocate", "dddddd" }, { "fanotify_mark", "dxxxdp" }, { "fchown32", "ddd" },
	{ "fcntl64", "dxp" }, { "fstat64", "dp" }, { "fstatat64", "dppx" },
	{ "fstatfs64", "dup" }, { "ftruncate64", "dpp" }, { "futex_time64", "pddppd" },
	{ "get_thread_area", "p" }, { "getegid32", "" }, { "geteuid32", "" },
	{ "getgid32", "" }, { "getgroups32", "dp" }, { "getresgid32", "ppp" },
	{ "getresuid32", "ppp" }, { "getuid32", "" }, { "io_pgetevents_time64", "pllppp" },
	{ "ipc", "ddpppl" }, { "lchown32", "pdd" }, { "lstat64", "pp" }, { "mmap", "p" },
	{ "mmap2", "puxxdp" }, { "mq_timedreceive_time64", "dpupp" },
	{ "mq_timedsend_time64", "dpudp" }, { "nice", "d" }, { "oldfstat", "dp" },
	{ "oldlstat", "pp" }, { "oldolduname", "p" }, { "oldstat", "pp" }, { "olduname", "p" },
	{ "ppoll_time64", "pdppu" }, { "pread64", "dpddd" }, { "pselect6_time64", "dppppp" },
	{ "pwrite64", "dpddd" }, { "readahead", "dddu" }, { "readdir", "dpd" },
	{ "recvmmsg_time64", "dpdxp" }, { "rt_sigtimedwait_time64", "pppu" },
	{ "sched_rr_get_interval_time64", "dp" }, { "select", "p" },
	{ "semtimedop_time64", "dpdp" }, { "sendfile64", "ddpu" }, { "set_thread_area", "p" },
	{ "setfsgid32", "d" }, { "setfsuid32", "d" }, { "setgid32", "d" },
	{ "setgroups32", "dp" }, { "setregid32", "dd" }, { "setresgid32", "ddd" },
	{ "setresuid32", "ddd" }, { "setreuid32", "dd" }, { "setuid32", "d" },
	{ "sgetmask", "" }, { "sigaction", "dpp" }, { "signal", "dp" }, { "sigpending", "p" },
	{ "sigprocmask", "dpp" }, { "sigreturn", "" },
	{ "sigsuspend", "ddp" }, { "socketcall", "dp" },
	{ "ssetmask", "x" }, { "stat64", "pp" }, { "statfs64", "pup" }, { "stime", "p" },
	{ "sync_file_range", "dddddx" }, { "timer_gettime64", "dp" },
	{ "timer_settime64", "dxpp" }, { "timerfd_gettime64", "dp" },
	{ "timerfd_settime64", "dxpp" }, { "truncate64", "ppp" }, { "ugetrlimit", "dp" },
	{ "umount", "p" }, { "uselib", "p" }, { "utimensat_time64", "dppx" }, { "vm86", "pp" },
	{ "vm86old", "p" }, { "waitpid", "dpx" },
};

/* Where 32-bit Arm differs from i386. A 64-bit argument starts at an even register. */
static const struct signature arm_only[] = {
	{ "arm_fadvise64_64", "dddddd" }, { "arm_sync_file_range", "dxdddd" },
	{ "ftruncate64", "dppp" }, { "pread64", "dpdddd" }, { "pwrite64", "dpdddd" },
	{ "readahead", "ddddu" }, { "recv", "dpux" }, { "send", "dpux" }, { "truncate64", "pppp" },
};

/* Power's own calls. Its other old calls are as on i386. */
static const struct signature power_only[] = {
	{ "recv", "dpux" }, { "rtas", "p" }, { "send", "dpux" }, { "subpage_prot", "pup" },
	{ "swapcontext", "ppl" }, { "switch_endian", "" }, { "sync_file_range2", "dxll" },
};

static int compare(const void *name, const void *entry)
{
	return strcmp(name, ((const struct signature *)entry)->name);
}

#define FIND(name, table) bsearch(name, table, ARRAY_SIZE(table), sizeof(*(table)), compare)

static const char *letters_of(enum rawpmu_abi abi, const char *name)
{
	const struct signature *found = NULL;

	if (abi == RAWPMU_ABI_ARM)
		found = FIND(name, arm_only);
	if (!found && abi_is_32bit(abi))
		found = FIND(name, i386_only);
	if (!found)
		found = FIND(name, common);
	if (!found && abi == RAWPMU_ABI_PPC64LE)
		found = FIND(name, power_only) ?: FIND(name, i386_only);
	return found ? found->letters : "pppppp";
}

static const struct decoded_call *find_decoded(enum rawpmu_abi abi, const char *name)
{
	static const struct decoded_call none, *const tables[] = {
		file_calls, memory_calls, network_calls, process_calls
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct decoded_call *call = tables[i]; call->name[0]; call++) {
			if (call->name[0] == name[0] && !strcmp(call->name, name) &&
			    (!call->is_i386_only || abi_is_32bit(abi)))
				return call;
		}
	}
	return &none;
}

static __attribute__((noinline)) void look_up(struct syscall_signature *signature,
					      const struct rawpmu_syscall *call)
{
	const char *name = rawpmu_syscall_name(call->abi, call->nr);

	*signature = (struct syscall_signature){
		.letters = letters_of(call->abi, name),
		.decoded = find_decoded(call->abi, name),
		.nr = call->nr,
		.abi = call->abi,
		.name_length = strnlen(name, sizeof(signature->name) - 1),
		.returns_address = !strncmp(name, "mmap", 4) || !strcmp(name, "mremap") ||
				   !strcmp(name, "brk") || !strcmp(name, "shmat"),
	};
	memcpy(signature->name, name, signature->name_length);
}

const struct syscall_signature *syscall_signature(const struct rawpmu_syscall *call)
{
	static struct syscall_signature cache[NR_CACHED];
	struct syscall_signature *signature = &cache[(uint32_t)call->nr % NR_CACHED];

	if (signature->nr != call->nr || signature->abi != call->abi || !signature->letters)
		look_up(signature, call);
	return signature;
}
