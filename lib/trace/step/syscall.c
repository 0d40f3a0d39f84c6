// SPDX-License-Identifier: LGPL-2.1-or-later
/* Syscall entries and exits, and the few syscalls that matter to stepping itself. */
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

#include "array-size.h"
#include "memory/logged.h"
#include "memory/opened.h"
#include "memory/space.h"
#include "rawpmu-syscalls.h"
#include "records/maps.h"
#include "records/record.h"
#include "signal.h"
#include "sigtrap.h"
#include "syscall.h"
#include "thread/affinity.h"
#include "thread/rseq.h"
#include "thread/stack.h"
#include "trace/syscalls/native.h"
#include "verdict.h"
#include "wait.h"

enum effect { NO_EFFECT, CREATES, OPENS, IDENTITY, SETTING, AFFINITY, SIGACTION, RSEQ };

static enum effect effect_of(const struct step_thread *thread)
{
	switch (thread->native_nr) {
	case SYS_clone:
	case SYS_clone3:
	case SYS_fork:
	case SYS_vfork:
		return CREATES;
	case SYS_creat:
	case SYS_open:
	case SYS_openat:
	case SYS_openat2:
		return OPENS;
	case SYS_setuid:
	case SYS_setreuid:
	case SYS_setresuid:
		return IDENTITY;
	case SYS_arch_prctl:
	case SYS_prctl:
	case SYS_seccomp:
		return SETTING;
	case SYS_sched_getaffinity:
	case SYS_sched_setaffinity:
		return AFFINITY;
	case SYS_rt_sigaction:
		return SIGACTION;
	case SYS_rseq:
		return RSEQ;
	default:
		return NO_EFFECT;
	}
}

bool step_is_creating(const struct step_thread *thread)
{
	return thread->in_syscall && !thread->child_reported && effect_of(thread) == CREATES;
}

void step_identify_syscall(struct step_thread *thread, const struct rawpmu_syscall *call)
{
	thread->call = *call;
	if (syscall_to_native(call, &thread->native_nr)) {
		thread->native_nr = NO_NATIVE_SYSCALL;
		step_tracer.error = ENOMEM;
	}
	thread->in_syscall = true;
	thread->is_logged = false;
	thread->entry_recorded = false;
	thread->child_reported = false;
}

struct rawpmu_syscall step_call_at_entry(const struct __ptrace_syscall_info *info)
{
	int nr = (int)info->entry.nr;
	struct rawpmu_syscall call = { .nr = nr, .abi = syscall_abi(info->arch, nr) };

	for (size_t i = 0; i < ARRAY_SIZE(call.args); i++)
		call.args[i] = call.abi == RAWPMU_ABI_I386 ? (uint32_t)info->entry.args[i] :
							     info->entry.args[i];
	return call;
}

static void prepare_effect(struct step_thread *thread)
{
	thread->changes_code = step_may_change_code(thread, thread->native_nr, &thread->call);
	step_tracer.nr_changing_code += thread->changes_code;
	if (thread->changes_code)
		step_code_will_change(thread);
	switch (effect_of(thread)) {
	case CREATES:
		step_unpin(thread);
		thread->clone_flags = step_clone_flags(thread);
		if (thread->clone_flags & CLONE_VM && thread->clone_flags & CLONE_UNTRACED)
			step_distrust_code(thread->space);
		break;
	case AFFINITY:
		step_suspend_pinning();
		break;
	case SIGACTION:
		step_sigaction_entered(thread);
		break;
	default:
		break;
	}
}

/* A syscall can also return one of the kernel's restart errors as its true result. */
static bool is_restart(const struct step_thread *thread, const struct rawpmu_syscall *call, uint64_t ip)
{
	return ip == thread->call_ip && call->abi == thread->call.abi &&
	       (rawpmu_syscall_native(call) == SYS_restart_syscall ||
		(call->nr == thread->call.nr && !memcmp(call->args, thread->call.args, sizeof(call->args))));
}

void step_syscall_entered(struct step_thread *thread, const struct rawpmu_syscall *call, uint64_t ip)
{
	if (thread->exit_withheld && !is_restart(thread, call, ip))
		step_report_interruption(thread);
	thread->call_ip = ip;
	if (!thread->exit_withheld) {
		step_identify_syscall(thread, call);
		thread->in_syscall = false;
		if (!step_pass_gate(thread, ip)) {
			step_signals_enter_syscall(thread);
			return;
		}
		step_emit_syscall(thread, RAWPMU_RECORD_ENTER, ip);
	}
	step_wait_entered(thread, thread->exit_withheld);
	thread->exit_withheld = false;
	thread->in_syscall = true;
	thread->is_logged = false;
	thread->clock_reads = 0;
	thread->vdso_stops = 0;
	step_signals_enter_syscall(thread);
	prepare_effect(thread);
}

void step_logged_call_entered(struct step_thread *thread, const struct cache_call *logged)
{
	int nr = (int)logged->nr;
	struct rawpmu_syscall call = { .nr = nr, .abi = syscall_abi(AUDIT_ARCH_X86_64, nr) };

	memcpy(call.args, logged->args, sizeof(call.args));
	step_identify_syscall(thread, &call);
	thread->is_logged = true;
	thread->call_ip = logged->ip;
	memccpy(thread->logged_path, logged->path, '\0', sizeof(thread->logged_path) - 1);
	thread->wait_start_ns = thread->logged_ns;
	thread->clock_reads = 0;
	step_emit_syscall(thread, RAWPMU_RECORD_ENTER, logged->ip);
}

void step_logged_call_left(struct step_thread *thread, const struct cache_call *logged)
{
	thread->call.ret = (int64_t)logged->ret;
	step_emit_exit(thread, logged->ip);
	step_maps_syscall_left(thread, false);
	thread->in_syscall = false;
}

/* Also for a thread that will never report the call's exit. */
void step_syscall_abandoned(struct step_thread *thread)
{
	if (thread->in_syscall && !thread->is_logged && effect_of(thread) == AFFINITY)
		step_resume_pinning();
	step_tracer.nr_changing_code -= thread->changes_code;
	thread->changes_code = false;
	thread->in_syscall = false;
}

static void apply_setting(struct step_thread *thread)
{
	struct step_space *space = thread->space;
	int option = (int)thread->call.args[0];

	if (thread->native_nr == SYS_arch_prctl) {
		step_find_shadow_stack(thread);
	} else if (thread->native_nr == SYS_seccomp || option == PR_SET_SECCOMP ||
		   option == PR_SET_SYSCALL_USER_DISPATCH) {
		space->is_filtered |= thread->call.ret >= 0;
		space->has_dispatch |= !thread->call.ret && option == PR_SET_SYSCALL_USER_DISPATCH;
		if (space->cache)
			step_choose_logged(space);
	} else if (option == PR_SET_NAME) {
		step_tracer.identity_generation++;
	}
}

static void apply_effect(struct step_thread *thread)
{
	const struct rawpmu_syscall *call = &thread->call;

	switch (effect_of(thread)) {
	case CREATES:
		if (call->ret > 0 && !thread->child_reported)
			step_emit(thread, &(struct rawpmu_record){
				.type = RAWPMU_RECORD_FORK,
				.ip = thread->regs.rip,
				.fork.child = call->ret,
				.fork.flags = RAWPMU_FORK_UNTRACED | RAWPMU_FORK_CLONE_UNTRACED,
			});
		break;
	case OPENS:
		step_file_opened(thread);
		break;
	case IDENTITY:
		step_tracer.identity_generation++;
		break;
	case SETTING:
		apply_setting(thread);
		break;
	case SIGACTION:
		step_sigaction_left(thread);
		break;
	case RSEQ:
		step_find_rseq(thread);
		break;
	default:
		break;
	}
}

void step_syscall_left(struct step_thread *thread, int64_t result)
{
	bool restarts;

	step_wait_left(thread, thread->call.abi);
	restarts = step_will_restart(&thread->regs);
	/* sigreturn moves the stack pointer. */
	step_stack_loaded(thread);
	/* The mask was never the program's own during a logged call, and cannot have changed. */
	if (!thread->is_logged)
		step_signals_leave_syscall(thread, restarts || (result == -EINTR &&
								(int)thread->regs.orig_rax != -1));
	if (!thread->in_syscall)
		return;

	thread->call.ret = result;
	if (thread->calls_to_watch) {
		thread->calls_to_watch--;
		step_tracer.identity_generation++;
	}
	if (thread->changes_code)
		thread->space->is_listed = false;
	if (thread->changes_code && thread->native_nr == SYS_mmap)
		step_file_mapped(thread);
	if (thread->changes_code && (thread->native_nr == SYS_mprotect || thread->native_nr == SYS_pkey_mprotect))
		step_file_protected(thread);
	apply_effect(thread);
	thread->exit_withheld = restarts && !step_has_signal_that_matters(thread);
	if (!thread->exit_withheld)
		step_emit_exit(thread, thread->regs.rip);
	step_maps_syscall_left(thread, thread->changes_code);
	step_syscall_abandoned(thread);
}
