// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * A syscall can be logged if the tracer need not act on it, and if its record needs nothing
 * that the thread cannot copy. So none of these changes code, signals, threads or identity.
 */
#include <asm/hwcap2.h>
#include <cpuid.h>
#include <sys/auxv.h>

#include "array-size.h"
#include "logged.h"
#include "rawpmu-syscalls.h"
#include "space.h"
#include "trace/step/thread/affinity.h"

#define CPUID_EXTENDED	0x80000001
#define HAS_RDTSCP	(1U << 27)

static const uint16_t harmless[] = {
	SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev,
	SYS_sendfile, SYS_splice, SYS_copy_file_range, SYS_lseek, SYS_close, SYS_dup, SYS_dup2, SYS_dup3,
	SYS_pipe, SYS_pipe2, SYS_fcntl, SYS_ioctl, SYS_flock, SYS_fsync, SYS_fdatasync, SYS_ftruncate,
	SYS_fadvise64, SYS_fallocate, SYS_getdents64, SYS_getcwd, SYS_fchdir, SYS_chdir, SYS_umask,

	SYS_stat, SYS_lstat, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_access,
	SYS_faccessat, SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getxattr, SYS_lgetxattr,
	SYS_fgetxattr, SYS_unlink, SYS_unlinkat, SYS_mkdir, SYS_mkdirat, SYS_rmdir, SYS_fchmod,
	SYS_fchown,

	SYS_socket, SYS_accept, SYS_accept4, SYS_connect, SYS_shutdown, SYS_sendto, SYS_recvfrom,
	SYS_sendmsg, SYS_recvmsg, SYS_setsockopt, SYS_getsockopt, SYS_getsockname, SYS_getpeername,

	SYS_futex, SYS_poll, SYS_select, SYS_epoll_wait, SYS_epoll_ctl, SYS_nanosleep,
	SYS_clock_nanosleep, SYS_sched_yield, SYS_timerfd_settime, SYS_wait4,

	SYS_brk, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid,
	SYS_getrandom, SYS_getrusage, SYS_times, SYS_sysinfo, SYS_uname, SYS_clock_gettime,
	SYS_gettimeofday, SYS_time,
};

/* A signal mask must not be among their arguments. An open could be of a file in /proc. */
static const struct {
	uint16_t nr;
	enum cache_rule rule;
} conditional[] = {
	{ SYS_ppoll, CACHE_IF_NULL + 3 },
	{ SYS_epoll_pwait, CACHE_IF_NULL + 4 },
	{ SYS_pselect6, CACHE_IF_NULL + 5 },
	{ SYS_mmap, CACHE_IF_NEW_DATA },
	{ SYS_openat, CACHE_IF_READ_ONLY },
};

static bool cpu_can_log(void)
{
	static int can = -1;
	unsigned int eax, ebx, ecx, edx;

	if (can < 0)
		can = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE && __get_cpuid(CPUID_EXTENDED, &eax, &ebx, &ecx, &edx) &&
		      edx & HAS_RDTSCP;
	return can;
}

static enum cache_rule rule_for_arguments(int nr)
{
	const struct rawpmu_syscall call = { .nr = nr, .abi = RAWPMU_ABI_X86_64 };
	unsigned int layout = rawpmu_syscall_layouts[RAWPMU_ABI_X86_64][nr];
	unsigned int index = RAWPMU_LAYOUT_INDEX(layout);

	if (!layout || !(step_tracer.config->flags & RAWPMU_TRACE_ARGS) ||
	    !rawpmu_syscall_is_chosen(step_tracer.config, &call))
		return CACHE_ALWAYS;
	switch (RAWPMU_LAYOUT_KIND(layout)) {
	case RAWPMU_LAYOUT_PATH:
		return index <= 1 ? CACHE_WITH_PATH + index : CACHE_NEVER;
	case RAWPMU_LAYOUT_ADDRESS:
	case RAWPMU_LAYOUT_ADDRESS_OUT:
		return CACHE_IF_NULL + index;
	case RAWPMU_LAYOUT_MESSAGE:
	case RAWPMU_LAYOUT_MESSAGE_OUT:
		return CACHE_IF_NO_ADDRESS;
	default:
		return CACHE_NEVER;
	}
}

/* A filter could tell where a syscall comes from. */
static bool can_log(const struct step_space *space)
{
	return !space->is_filtered && cpu_can_log();
}

static void set_rule(struct step_space *space, int nr, enum cache_rule rule)
{
	cache_set_rule(space->cache, nr, can_log(space) ? rule : CACHE_NEVER);
}

void step_choose_logged(struct step_space *space)
{
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		set_rule(space, harmless[i], rule_for_arguments(harmless[i]));
	for (size_t i = 0; i < ARRAY_SIZE(conditional); i++)
		set_rule(space, conditional[i].nr, conditional[i].rule);
}

static bool changes_only_data(struct step_thread *thread)
{
	const struct user_regs_struct *regs = &thread->regs;
	const struct rawpmu_syscall call = {
		.nr = (int)regs->rax,
		.abi = RAWPMU_ABI_X86_64,
		.args = { regs->rdi, regs->rsi, regs->rdx, regs->r10, regs->r8, regs->r9 },
	};

	return (call.nr == SYS_munmap || call.nr == SYS_madvise || call.nr == SYS_mprotect ||
		call.nr == SYS_mmap || call.nr == SYS_mremap) &&
	       !step_tracer.nr_changing_code && !step_may_change_code(thread, call.nr, &call) &&
	       !step_touches_cache(thread->space, call.nr, &call);
}

bool step_allow_logging(struct step_thread *thread)
{
	uint64_t onward = cache_pass_rule(thread->space->cache, thread->regs.rip);
	siginfo_t info;

	/* This stop may have used up an interrupt that was to bring the thread out. */
	if (!onward || step_tracer.detaching || thread->space->nr_closers || !can_log(thread->space) ||
	    !changes_only_data(thread) || step_ptrace(PTRACE_GETSIGINFO, thread->tid, 0, (uintptr_t)&info) ||
	    info.si_code != SI_KERNEL)
		return false;
	thread->regs.rip = onward;
	step_write_regs(thread);
	step_pin(thread);
	step_ptrace(PTRACE_CONT, thread->tid, 0, 0);
	return true;
}
