// SPDX-License-Identifier: GPL-2.0
/* The constants of the calls on processes, signals and clocks. */
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/ptrace.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>

#include <linux/futex.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <linux/wait.h>

#include "constants/decoders.h"

/* The kernel's numbering. The C library keeps the first two for itself. */
#define FIRST_REALTIME_SIGNAL	32
#define LAST_SIGNAL		64

static const struct constant signals[] = {
	CONSTANT(SIGHUP), CONSTANT(SIGINT), CONSTANT(SIGQUIT), CONSTANT(SIGILL),
	CONSTANT(SIGTRAP), CONSTANT(SIGABRT), CONSTANT(SIGBUS), CONSTANT(SIGFPE),
	CONSTANT(SIGKILL), CONSTANT(SIGUSR1), CONSTANT(SIGSEGV), CONSTANT(SIGUSR2),
	CONSTANT(SIGPIPE), CONSTANT(SIGALRM), CONSTANT(SIGTERM), CONSTANT(SIGSTKFLT),
	CONSTANT(SIGCHLD), CONSTANT(SIGCONT), CONSTANT(SIGSTOP), CONSTANT(SIGTSTP),
	CONSTANT(SIGTTIN), CONSTANT(SIGTTOU), CONSTANT(SIGURG), CONSTANT(SIGXCPU),
	CONSTANT(SIGXFSZ), CONSTANT(SIGVTALRM), CONSTANT(SIGPROF), CONSTANT(SIGWINCH),
	CONSTANT(SIGIO), CONSTANT(SIGPWR), CONSTANT(SIGSYS),
	NAMED("SIGRTMIN", FIRST_REALTIME_SIGNAL), {}
};

static const struct constant clone_bits[] = {
	CONSTANT(CLONE_NEWTIME), CONSTANT(CLONE_VM), CONSTANT(CLONE_FS), CONSTANT(CLONE_FILES),
	CONSTANT(CLONE_SIGHAND), CONSTANT(CLONE_PIDFD), CONSTANT(CLONE_PTRACE),
	CONSTANT(CLONE_VFORK), CONSTANT(CLONE_PARENT), CONSTANT(CLONE_THREAD),
	CONSTANT(CLONE_NEWNS), CONSTANT(CLONE_SYSVSEM), CONSTANT(CLONE_SETTLS),
	CONSTANT(CLONE_PARENT_SETTID), CONSTANT(CLONE_CHILD_CLEARTID), CONSTANT(CLONE_UNTRACED),
	CONSTANT(CLONE_CHILD_SETTID), CONSTANT(CLONE_NEWCGROUP), CONSTANT(CLONE_NEWUTS),
	CONSTANT(CLONE_NEWIPC), CONSTANT(CLONE_NEWUSER), CONSTANT(CLONE_NEWPID),
	CONSTANT(CLONE_NEWNET), CONSTANT(CLONE_IO), {}
};

static const struct constant futex_commands[] = {
	CONSTANT(FUTEX_WAIT), CONSTANT(FUTEX_WAKE), CONSTANT(FUTEX_WAIT_BITSET),
	CONSTANT(FUTEX_WAKE_BITSET), CONSTANT(FUTEX_REQUEUE), CONSTANT(FUTEX_CMP_REQUEUE),
	CONSTANT(FUTEX_WAKE_OP), CONSTANT(FUTEX_LOCK_PI), CONSTANT(FUTEX_LOCK_PI2),
	CONSTANT(FUTEX_UNLOCK_PI), CONSTANT(FUTEX_TRYLOCK_PI), CONSTANT(FUTEX_WAIT_REQUEUE_PI),
	CONSTANT(FUTEX_CMP_REQUEUE_PI), {}
};

FLAGS(namespace_flags, CONSTANT(CLONE_NEWTIME), CONSTANT(CLONE_NEWNS), CONSTANT(CLONE_NEWCGROUP),
	CONSTANT(CLONE_NEWUTS), CONSTANT(CLONE_NEWIPC), CONSTANT(CLONE_NEWUSER),
	CONSTANT(CLONE_NEWPID), CONSTANT(CLONE_NEWNET))
LONG_FLAGS(unshare_flags, CONSTANT(CLONE_NEWTIME), CONSTANT(CLONE_VM), CONSTANT(CLONE_FS),
	   CONSTANT(CLONE_FILES), CONSTANT(CLONE_SIGHAND), CONSTANT(CLONE_THREAD),
	   CONSTANT(CLONE_NEWNS), CONSTANT(CLONE_SYSVSEM), CONSTANT(CLONE_NEWCGROUP),
	   CONSTANT(CLONE_NEWUTS), CONSTANT(CLONE_NEWIPC), CONSTANT(CLONE_NEWUSER),
	   CONSTANT(CLONE_NEWPID), CONSTANT(CLONE_NEWNET))
FLAGS(wait_options, CONSTANT(WNOHANG), CONSTANT(WEXITED), CONSTANT(WSTOPPED),
	CONSTANT(WCONTINUED), CONSTANT(WNOWAIT), CONSTANT(__WCLONE), CONSTANT(__WALL),
	CONSTANT(__WNOTHREAD))
CHOICE(id_type, CONSTANT(P_ALL), CONSTANT(P_PID), CONSTANT(P_PGID), CONSTANT(P_PIDFD))
CHOICE(mask_change, CONSTANT(SIG_BLOCK), CONSTANT(SIG_UNBLOCK), CONSTANT(SIG_SETMASK))
CHOICE(resource, CONSTANT(RLIMIT_CPU), CONSTANT(RLIMIT_FSIZE), CONSTANT(RLIMIT_DATA),
	CONSTANT(RLIMIT_STACK), CONSTANT(RLIMIT_CORE), CONSTANT(RLIMIT_RSS),
	CONSTANT(RLIMIT_NPROC), CONSTANT(RLIMIT_NOFILE), CONSTANT(RLIMIT_MEMLOCK),
	CONSTANT(RLIMIT_AS), CONSTANT(RLIMIT_LOCKS), CONSTANT(RLIMIT_SIGPENDING),
	CONSTANT(RLIMIT_MSGQUEUE), CONSTANT(RLIMIT_NICE), CONSTANT(RLIMIT_RTPRIO),
	CONSTANT(RLIMIT_RTTIME))
CHOICE(usage_of, CONSTANT(RUSAGE_SELF), CONSTANT(RUSAGE_CHILDREN), CONSTANT(RUSAGE_THREAD))
CHOICE(priority_of, CONSTANT(PRIO_PROCESS), CONSTANT(PRIO_PGRP), CONSTANT(PRIO_USER))
CHOICE(clock_id, CONSTANT(CLOCK_REALTIME), CONSTANT(CLOCK_MONOTONIC),
	CONSTANT(CLOCK_PROCESS_CPUTIME_ID), CONSTANT(CLOCK_THREAD_CPUTIME_ID),
	CONSTANT(CLOCK_MONOTONIC_RAW), CONSTANT(CLOCK_REALTIME_COARSE),
	CONSTANT(CLOCK_MONOTONIC_COARSE), CONSTANT(CLOCK_BOOTTIME), CONSTANT(CLOCK_REALTIME_ALARM),
	CONSTANT(CLOCK_BOOTTIME_ALARM), CONSTANT(CLOCK_TAI))
FLAGS(sleep_flags, CONSTANT(TIMER_ABSTIME))
FLAGS(eventfd_flags, CONSTANT(EFD_SEMAPHORE), CONSTANT(EFD_CLOEXEC), CONSTANT(EFD_NONBLOCK))
FLAGS(signalfd_flags, CONSTANT(SFD_CLOEXEC), CONSTANT(SFD_NONBLOCK))
FLAGS(timerfd_flags, CONSTANT(TFD_CLOEXEC), CONSTANT(TFD_NONBLOCK))
FLAGS(random_flags, CONSTANT(GRND_NONBLOCK), CONSTANT(GRND_RANDOM), CONSTANT(GRND_INSECURE))
CHOICE(seccomp_operation, CONSTANT(SECCOMP_SET_MODE_STRICT), CONSTANT(SECCOMP_SET_MODE_FILTER),
	CONSTANT(SECCOMP_GET_ACTION_AVAIL), CONSTANT(SECCOMP_GET_NOTIF_SIZES))
HEX_CHOICE(arch_option, ONLY(ON_X86, ARCH_SET_GS, 0x1001), ONLY(ON_X86, ARCH_SET_FS, 0x1002),
	   ONLY(ON_X86, ARCH_GET_FS, 0x1003), ONLY(ON_X86, ARCH_GET_GS, 0x1004),
	   ONLY(ON_X86, ARCH_GET_CPUID, 0x1011), ONLY(ON_X86, ARCH_SET_CPUID, 0x1012),
	   ONLY(ON_X86, ARCH_GET_XCOMP_SUPP, 0x1021), ONLY(ON_X86, ARCH_GET_XCOMP_PERM, 0x1022),
	   ONLY(ON_X86, ARCH_REQ_XCOMP_PERM, 0x1023))
CHOICE(prctl_option, CONSTANT(PR_SET_PDEATHSIG), CONSTANT(PR_GET_PDEATHSIG),
	CONSTANT(PR_GET_DUMPABLE), CONSTANT(PR_SET_DUMPABLE), CONSTANT(PR_GET_KEEPCAPS),
	CONSTANT(PR_SET_KEEPCAPS), CONSTANT(PR_SET_NAME), CONSTANT(PR_GET_NAME),
	CONSTANT(PR_GET_SECCOMP), CONSTANT(PR_SET_SECCOMP), CONSTANT(PR_CAPBSET_READ),
	CONSTANT(PR_CAPBSET_DROP), CONSTANT(PR_GET_TSC), CONSTANT(PR_SET_TSC),
	CONSTANT(PR_GET_SECUREBITS), CONSTANT(PR_SET_SECUREBITS), CONSTANT(PR_SET_TIMERSLACK),
	CONSTANT(PR_GET_TIMERSLACK), CONSTANT(PR_SET_MM), CONSTANT(PR_SET_PTRACER),
	CONSTANT(PR_SET_CHILD_SUBREAPER), CONSTANT(PR_GET_CHILD_SUBREAPER),
	CONSTANT(PR_SET_NO_NEW_PRIVS), CONSTANT(PR_GET_NO_NEW_PRIVS), CONSTANT(PR_GET_TID_ADDRESS),
	CONSTANT(PR_SET_THP_DISABLE), CONSTANT(PR_GET_THP_DISABLE), CONSTANT(PR_CAP_AMBIENT),
	CONSTANT(PR_GET_SPECULATION_CTRL), CONSTANT(PR_SET_SPECULATION_CTRL),
	CONSTANT(PR_SET_SYSCALL_USER_DISPATCH), CONSTANT(PR_SCHED_CORE), CONSTANT(PR_SET_VMA))
CHOICE(ptrace_request, CONSTANT(PTRACE_TRACEME), CONSTANT(PTRACE_PEEKTEXT),
	CONSTANT(PTRACE_PEEKDATA), CONSTANT(PTRACE_PEEKUSER), CONSTANT(PTRACE_POKETEXT),
	CONSTANT(PTRACE_POKEDATA), CONSTANT(PTRACE_POKEUSER), CONSTANT(PTRACE_CONT),
	CONSTANT(PTRACE_KILL), CONSTANT(PTRACE_SINGLESTEP), NAMED("PTRACE_GETREGS", 12),
	NAMED("PTRACE_SETREGS", 13), NAMED("PTRACE_GETFPREGS", 14), NAMED("PTRACE_SETFPREGS", 15),
	CONSTANT(PTRACE_ATTACH), CONSTANT(PTRACE_DETACH), CONSTANT(PTRACE_SYSCALL),
	CONSTANT(PTRACE_SETOPTIONS), CONSTANT(PTRACE_GETEVENTMSG), CONSTANT(PTRACE_GETSIGINFO),
	CONSTANT(PTRACE_SETSIGINFO), CONSTANT(PTRACE_GETREGSET), CONSTANT(PTRACE_SETREGSET),
	CONSTANT(PTRACE_SEIZE), CONSTANT(PTRACE_INTERRUPT), CONSTANT(PTRACE_LISTEN),
	CONSTANT(PTRACE_GET_SYSCALL_INFO))

static char *put_signal(char *text, int signo)
{
	if (signo > FIRST_REALTIME_SIGNAL && signo <= LAST_SIGNAL)
		return put_unsigned(stpcpy(text, "SIGRT_"), signo - FIRST_REALTIME_SIGNAL);
	return put_choice(text, signals, signo);
}

static char *signo(char *text, const __u64 *args, int index)
{
	return put_signal(text, (int)args[index]);
}

/* The lowest byte is the signal that the parent gets at the child's end. */
static char *clone_flags(char *text, const __u64 *args, int index)
{
	uint64_t flags = args[index] & ~(uint64_t)CSIGNAL;

	if (flags == args[index])
		return put_flag_set(text, clone_bits, flags);
	if (flags)
		text = stpcpy(put_flag_set(text, clone_bits, flags), "|");
	return put_signal(text, args[index] & CSIGNAL);
}

static char *futex_operation(char *text, const __u64 *args, int index)
{
	uint32_t operation = args[index];
	const struct constant *command = find_constant(futex_commands, operation & FUTEX_CMD_MASK);

	if (!command)
		return put_hex(text, operation);
	text = put_constant(text, command);
	if (operation & FUTEX_PRIVATE_FLAG)
		text = stpcpy(text, "_PRIVATE");
	return operation & FUTEX_CLOCK_REALTIME ? stpcpy(text, "|FUTEX_CLOCK_REALTIME") : text;
}

/* The last three arguments: a timeout, a second futex and a further value. */
static char *futex_value(char *text, const __u64 *args, int index)
{
	uint32_t command = args[1] & FUTEX_CMD_MASK;
	bool has_bitset = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;

	if (command == FUTEX_WAKE || (command == FUTEX_WAIT && index > 3) ||
	    (command == FUTEX_WAKE_BITSET && index == 3) || (has_bitset && index == 4))
		return NULL;
	if (index < 5)
		return pointer(text, args, index);
	if (has_bitset && (uint32_t)args[index] == FUTEX_BITSET_MATCH_ANY)
		return stpcpy(text, "FUTEX_BITSET_MATCH_ANY");
	return put_hex_or_zero(text, (uint32_t)args[index]);
}

const struct decoded_call process_calls[] = {
	DECODE(arch_prctl, [0] = arch_option),
	DECODE(clock_getres, [0] = clock_id),
	DECODE(clock_getres_time64, [0] = clock_id),
	DECODE(clock_gettime, [0] = clock_id),
	DECODE(clock_gettime64, [0] = clock_id),
	DECODE(clock_nanosleep, [0] = clock_id, [1] = sleep_flags, [3] = pointer),
	DECODE(clock_nanosleep_time64, [0] = clock_id, [1] = sleep_flags, [3] = pointer),
	DECODE(clock_settime, [0] = clock_id),
	DECODE(clock_settime64, [0] = clock_id),
	DECODE(clone, clone_flags, pointer, pointer, pointer, pointer),
	DECODE(eventfd2, [1] = eventfd_flags),
	DECODE(futex, [1] = futex_operation, [3] = futex_value, futex_value, futex_value),
	DECODE(futex_time64, [1] = futex_operation, [3] = futex_value, futex_value, futex_value),
	DECODE(getpriority, [0] = priority_of),
	DECODE(getrandom, [2] = random_flags),
	DECODE(getrlimit, [0] = resource),
	DECODE(getrusage, [0] = usage_of),
	DECODE(kill, [1] = signo),
	DECODE(pidfd_send_signal, [1] = signo, [2] = pointer),
	DECODE(prctl, [0] = prctl_option),
	DECODE(prlimit64, [1] = resource, [2] = pointer, [3] = pointer),
	DECODE(ptrace, [0] = ptrace_request),
	DECODE(rt_sigaction, [0] = signo, [1] = pointer, [2] = pointer),
	DECODE(rt_sigprocmask, [0] = mask_change, [1] = pointer, [2] = pointer),
	DECODE(rt_sigqueueinfo, [1] = signo),
	DECODE(rt_tgsigqueueinfo, [2] = signo),
	DECODE(seccomp, [0] = seccomp_operation),
	DECODE(setns, [1] = namespace_flags),
	DECODE(setpriority, [0] = priority_of),
	DECODE(setrlimit, [0] = resource),
	DECODE(sigaction, [0] = signo, [1] = pointer, [2] = pointer),
	DECODE(signal, [0] = signo),
	DECODE(signalfd4, [3] = signalfd_flags),
	DECODE(sigprocmask, [0] = mask_change, [1] = pointer, [2] = pointer),
	DECODE(tgkill, [2] = signo),
	DECODE(timer_create, [0] = clock_id),
	DECODE(timerfd_create, [0] = clock_id, [1] = timerfd_flags),
	DECODE(tkill, [1] = signo),
	DECODE(ugetrlimit, [0] = resource),
	DECODE(unshare, [0] = unshare_flags),
	DECODE(wait4, [1] = pointer, [2] = wait_options, [3] = pointer),
	DECODE(waitid, [0] = id_type, [2] = pointer, [3] = wait_options, [4] = pointer),
	DECODE(waitpid, [1] = pointer, [2] = wait_options),
	{}
};
