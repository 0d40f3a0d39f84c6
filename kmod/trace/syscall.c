// SPDX-License-Identifier: GPL-2.0
/* Recording a traced thread's syscalls. */
#include <linux/nospec.h>
#include <linux/sched/signal.h>
#include <linux/seccomp.h>

#include "arguments.h"
#include "emulation.h"
#include "identity.h"
#include "record.h"
#include "recording.h"
#include "syscall.h"

static __always_inline bool is_chosen(const struct rawpmu_trace *trace,
				      const struct rawpmu_syscall *syscall)
{
	const struct rawpmu_trace_config *config = &trace->config;
	const u64 *chosen = rawpmu_arch_syscall_is_32bit(syscall) ? config->syscalls_32 :
								    config->syscalls_64;
	unsigned int index = rawpmu_arch_syscall_index(syscall);

	if (!(config->flags & (RAWPMU_TRACE_NO_RING | RAWPMU_TRACE_CHOSEN)))
		return true;
	if (config->flags & RAWPMU_TRACE_NO_RING || index >= RAWPMU_MAX_SYSCALLS)
		return false;
	index = array_index_nospec(index, RAWPMU_MAX_SYSCALLS);
	return chosen[index / 64] & BIT_ULL(index % 64);
}

/* Kept for the exit record, since exec and sigreturn change the registers. True if chosen. */
static __always_inline bool note_syscall(struct rawpmu_traced *traced, struct pt_regs *regs,
					 bool at_entry)
{
	struct rawpmu_syscall *syscall = &traced->syscall.syscall;
	bool chosen;

	rawpmu_arch_syscall_identify(regs, syscall);
	traced->kind = rawpmu_arch_syscall_kind(syscall);
	chosen = is_chosen(traced->trace, syscall);
	traced->chosen = chosen;
	if (chosen)
		rawpmu_arch_syscall_read_args(regs, syscall, at_entry);
	return chosen;
}

static struct rawpmu_record *syscall_record(struct rawpmu_traced *traced,
					    enum rawpmu_record_type type, struct pt_regs *regs,
					    long ret)
{
	struct rawpmu_record *record = &traced->syscall;

	record->type = type;
	record->ip = instruction_pointer(regs);
	record->syscall.ret = ret;
	return record;
}

static __always_inline void drain_and_emit_entry(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	struct rawpmu_record *record = syscall_record(traced, RAWPMU_RECORD_ENTER, regs, 0);

	if (rawpmu_arch_syscall_layout(&record->syscall) || rawpmu_identity_changed(traced)) {
		rawpmu_recording_drain(traced);
		rawpmu_arguments_emit_entry(traced, record);
	} else {
		rawpmu_recording_drain(traced);
		rawpmu_record_emit_plain(traced, record);
	}
}

static __always_inline struct rawpmu_record *exit_record(struct rawpmu_traced *traced,
							 struct pt_regs *regs)
{
	return syscall_record(traced, RAWPMU_RECORD_EXIT, regs, rawpmu_arch_syscall_result(regs));
}

/* This may be the thread's first record, so it has the identity if need be. */
static noinline void drain_and_emit_exit(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	rawpmu_recording_drain(traced);
	rawpmu_arguments_emit_exit(traced, exit_record(traced, regs));
}

static __always_inline void emit_exit(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	struct rawpmu_record *record = exit_record(traced, regs);

	if (likely(!rawpmu_arguments_due(traced) && !rawpmu_identity_forgotten(traced)))
		rawpmu_record_emit_plain(traced, record);
	else
		rawpmu_arguments_emit_exit(traced, record);
}

/*
 * If the kernel hits a watchpoint, the recorder stops and nothing tells us. So pause
 * it during the syscall or, if @kernel branches are wanted, check it afterwards.
 */
static bool watchpoint_threatens(const struct rawpmu_traced *traced, bool kernel)
{
	return unlikely(rawpmu_arch_watchpoint_armed()) && traced->trace->mode.kernel == kernel;
}

static noinline void special_entered(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	const struct rawpmu_recorder_mode *mode = &traced->trace->mode;

	if (rawpmu_syscall_kind_maps(traced->kind)) {
		rawpmu_maps_note_syscall(&traced->maps, regs, false);
		/* While the code that it may take away can still be read. */
		if (mode->reads_memory && !mode->shape.call_stack && !traced->chosen)
			rawpmu_recording_drain(traced);
	} else if (traced->kind == RAWPMU_SYSCALL_LEAVE && mode->reads_memory) {
		rawpmu_recording_drain_last(traced);
	} else if (traced->kind == RAWPMU_SYSCALL_WRITE && mode->reads_memory && !traced->chosen) {
		rawpmu_recording_drain(traced);
	} else if (traced->kind == RAWPMU_SYSCALL_IOCTL && rawpmu_in_guest_run()) {
		rawpmu_recording_pause(traced);
	}
}

static void syscall_entered(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	traced->in_syscall = true;
	if (note_syscall(traced, regs, true))
		drain_and_emit_entry(traced, regs);
	if (unlikely(traced->kind != RAWPMU_SYSCALL_PLAIN))
		special_entered(traced, regs);
	if (watchpoint_threatens(traced, false))
		rawpmu_recording_pause(traced);
}

static noinline void special_leaving(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	if (rawpmu_syscall_kind_maps(traced->kind))
		rawpmu_maps_note_syscall(&traced->maps, regs, true);
	else if (traced->kind == RAWPMU_SYSCALL_SETUID)
		rawpmu_identity_forget(traced);
	else if (traced->kind == RAWPMU_SYSCALL_URETPROBE)
		rawpmu_emulation_uretprobe(traced, regs);
}

/*
 * For a syscall that seccomp has skipped. If a signal ended its wait for a listener, it has
 * done nothing yet. So it can start again after the handler, as if the signal had come first.
 */
static void restart_if_interrupted(struct pt_regs *regs)
{
	if (syscall_get_error(current, regs) == -ERESTARTSYS &&
	    seccomp_mode(&current->seccomp) == SECCOMP_MODE_FILTER &&
	    signal_pending(current) && !fatal_signal_pending(current))
		rawpmu_arch_syscall_replace_error(regs, -ERESTARTNOINTR);
}

/* For a new child, a fresh attach, or a syscall that seccomp has skipped. */
static noinline void missed_entry(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	note_syscall(traced, regs, false);
	if (traced->trace->config.flags & RAWPMU_TRACE_RESTART && traced->seen_from_start)
		restart_if_interrupted(regs);
}

static void syscall_leaving(struct rawpmu_traced *traced, struct pt_regs *regs)
{
	const struct rawpmu_trace *trace = traced->trace;

	if (unlikely(!traced->in_syscall))
		missed_entry(traced, regs);

	if (traced->chosen &&
	    (!(trace->config.flags & RAWPMU_TRACE_NO_EXIT) || rawpmu_arguments_due(traced))) {
		/* No user branch can have happened since the entry. */
		if (unlikely(trace->mode.kernel || !traced->in_syscall))
			drain_and_emit_exit(traced, regs);
		else
			emit_exit(traced, regs);
	} else if (watchpoint_threatens(traced, true)) {
		rawpmu_recording_drain(traced);
	}
	if (unlikely(traced->kind != RAWPMU_SYSCALL_PLAIN))
		special_leaving(traced, regs);
	if (rawpmu_trace_has_maps(trace) && !rawpmu_maps_unchanged(&traced->maps))
		rawpmu_maps_syscall_left(&traced->maps, traced->in_syscall && traced->chosen);
	traced->in_syscall = false;

	rawpmu_recording_resume(traced);
	if (unlikely(rawpmu_writer_is_behind(&traced->writer)))
		rawpmu_task_work_queue(traced->writer.thread, current);
}

/* False if the task is not traced. */
static __always_inline bool with_traced(void (*handle)(struct rawpmu_traced *, struct pt_regs *),
					struct pt_regs *regs)
{
	struct rawpmu_traced *traced;
	unsigned long flags;

	/* Every task on the machine comes through here. */
	if (!this_cpu_read(rawpmu_current_traced))
		return false;

	local_irq_save(flags);
	traced = __this_cpu_read(rawpmu_current_traced);
	if (unlikely(!traced)) {
		local_irq_restore(flags);
		return false;
	}
	handle(traced, regs);
	local_irq_restore(flags);
	return true;
}

void rawpmu_probe_sys_enter(void *data, struct pt_regs *regs, long nr)
{
	if (!with_traced(syscall_entered, regs))
		rawpmu_maps_note_untraced(regs, false);
}

void rawpmu_probe_sys_exit(void *data, struct pt_regs *regs, long ret)
{
	if (!with_traced(syscall_leaving, regs))
		rawpmu_maps_note_untraced(regs, true);
}
