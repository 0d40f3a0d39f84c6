// SPDX-License-Identifier: GPL-2.0
/*
 * Capturing a syscall's arguments from the current task's memory.
 *
 * A probe cannot wait for a page. But the kernel brings in what the call needs, so an
 * argument that is not resident at the entry is read again afterwards.
 */
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/word-at-a-time.h>

#include "arguments.h"
#include "compat/dumpable.h"
#include "record.h"
#include "syscall/capture.h"

/* The values of a capture's source. */
enum { MEMORY_HIDDEN, MEMORY_VISIBLE };

/*
 * A record's size must be known before it gets room in the ring, so arguments come here
 * first. It is from kmalloc, because the check of a copy to vmalloc memory can take a lock.
 */
static DEFINE_PER_CPU(char *, cpu_buffer);

void rawpmu_arguments_free(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		kfree(per_cpu(cpu_buffer, cpu));
		per_cpu(cpu_buffer, cpu) = NULL;
	}
}

int rawpmu_arguments_alloc(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		per_cpu(cpu_buffer, cpu) = kmalloc_node(RAWPMU_MAX_ARGS_SIZE + RAWPMU_CAPTURE_SLACK,
							GFP_KERNEL, cpu_to_node(cpu));
		if (!per_cpu(cpu_buffer, cpu)) {
			rawpmu_arguments_free();
			return -ENOMEM;
		}
	}
	return 0;
}

static bool capture_read(const struct rawpmu_capture *capture, void *to, u64 from, u32 size)
{
	const void __user *user = u64_to_user_ptr(from);

	return capture->source == MEMORY_VISIBLE && !copy_from_user(to, user, size);
}

/* Returns the index of the NUL, or @size. It may write the rest of the NUL's word too. */
static long copy_to_nul(char *to, const char __user *from, size_t size)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	size_t at, words_end = round_down(size, sizeof(long));
	unsigned long word, zeros;

	if (!user_read_access_begin(from, size))
		return -EFAULT;
	for (at = 0; at < words_end; at += sizeof(word)) {
		unsafe_get_user(word, (const unsigned long __user *)(from + at), fault);
		*(unsigned long *)(to + at) = word;
		if (has_zero(word, &zeros, &constants)) {
			user_read_access_end();
			return at + find_zero(create_zero_mask(prep_zero_mask(word, zeros, &constants)));
		}
	}
	for (; at < size; at++) {
		unsafe_get_user(to[at], from + at, fault);
		if (!to[at])
			break;
	}
	user_read_access_end();
	return at;

fault:
	user_read_access_end();
	return -EFAULT;
}

/* strncpy_from_user() would check our buffer anew for each string, at twice the cost of a path. */
static long capture_read_string(const struct rawpmu_capture *capture, char *to, u64 from, u32 room)
{
	long done = 0;

	if (capture->source != MEMORY_VISIBLE)
		return -EPERM;
	/* A page at a time, since the next one may be absent. */
	while (done < room) {
		size_t size = min_t(size_t, room - done, PAGE_SIZE - offset_in_page(from + done));
		long length = copy_to_nul(to + done, u64_to_user_ptr(from + done), size);

		if (length < (long)size)
			return length < 0 ? length : done + length;
		done += length;
	}
	return room;
}

/* As with ptrace, a process that is not dumpable shows its memory only to CAP_SYS_PTRACE. */
static bool may_see_memory(const struct rawpmu_traced *traced)
{
	return traced->writer.thread->attachment.privileged || rawpmu_owner_may_dump_current();
}

/* Returns what finish() needs to restore the watchpoints. */
static __always_inline unsigned long begin(struct rawpmu_capture *capture,
					   struct rawpmu_traced *traced, u8 flags, bool visible)
{
	char *buffer = __this_cpu_read(cpu_buffer);

	*capture = (struct rawpmu_capture){
		.at = buffer,
		.end = buffer + traced->trace->args_room,
		.state = &traced->capture,
		.pointer_size = rawpmu_arch_syscall_pointer_size(&traced->syscall.syscall),
		.flags = visible ? flags : flags & ~RAWPMU_ARG_PENDING,
		.source = visible ? MEMORY_VISIBLE : MEMORY_HIDDEN,
	};
	pagefault_disable();
	return rawpmu_arch_suspend_watchpoints();
}

static __always_inline void finish(const struct rawpmu_capture *capture,
				   struct rawpmu_traced *traced, struct rawpmu_record *record,
				   unsigned long watchpoints)
{
	const char *buffer = capture->end - traced->trace->args_room;

	rawpmu_arch_resume_watchpoints(watchpoints);
	pagefault_enable();
	rawpmu_record_emit_with(traced, record, buffer, capture->at - buffer);
}

/* The layout of a syscall whose arguments are wanted, or else 0. */
static unsigned int wanted_layout(const struct rawpmu_traced *traced,
				  const struct rawpmu_syscall *syscall)
{
	if (!traced->trace->args_room || rawpmu_arch_syscall_index(syscall) >= RAWPMU_MAX_SYSCALLS)
		return 0;
	return rawpmu_arch_syscall_layout(syscall);
}

void rawpmu_arguments_emit_entry(struct rawpmu_traced *traced, struct rawpmu_record *record)
{
	const struct rawpmu_syscall *syscall = &record->syscall;
	unsigned int layout = wanted_layout(traced, syscall);
	struct rawpmu_capture capture;
	unsigned long watchpoints;

	if (!layout) {
		rawpmu_record_emit(traced, record);
		return;
	}

	watchpoints = begin(&capture, traced, RAWPMU_ARG_PENDING, may_see_memory(traced));
	capture_passed(&capture, layout, syscall->args);
	traced->capture_mm_id = rawpmu_arch_mm_id(current->mm);
	if (traced->trace->config.flags & RAWPMU_TRACE_NO_EXIT)
		traced->capture.returns = false;
	finish(&capture, traced, record, watchpoints);
}

static void clear_due(struct rawpmu_traced *traced)
{
	traced->capture.pending = 0;
	traced->capture.returns = false;
}

/*
 * Whether the old program has gone. If its exec failed after that, the task is about to die.
 * Where we could not have missed the entry, seccomp skipped the exec.
 */
static bool has_left_program(const struct rawpmu_traced *traced, const struct rawpmu_syscall *exec)
{
	if (!exec->ret)
		return true;
	return !traced->seen_from_start &&
	       (fatal_signal_pending(current) || sigismember(&current->pending.signal, SIGSEGV));
}

/* Seccomp denied the call, or it began before the attach. Its registers still have the arguments. */
static void make_up_for_entry(struct rawpmu_traced *traced, const struct rawpmu_syscall *syscall)
{
	unsigned int layout = wanted_layout(traced, syscall);

	if (!layout ||
	    (RAWPMU_LAYOUT_KIND(layout) == RAWPMU_LAYOUT_EXEC && has_left_program(traced, syscall)))
		return;
	traced->capture.pending = U8_MAX;
	traced->capture_mm_id = rawpmu_arch_mm_id(current->mm);
}

void rawpmu_arguments_emit_exit(struct rawpmu_traced *traced, struct rawpmu_record *record)
{
	const struct rawpmu_syscall *syscall = &record->syscall;
	struct rawpmu_capture capture;
	unsigned long watchpoints;
	bool late;

	if (!traced->in_syscall)
		make_up_for_entry(traced, syscall);
	late = traced->capture.pending;
	if (!rawpmu_arguments_due(traced)) {
		rawpmu_record_emit(traced, record);
		return;
	}

	/* An exec that fails late leaves the task in the new program's memory. */
	watchpoints = begin(&capture, traced, late ? RAWPMU_ARG_LATE : 0,
			    may_see_memory(traced) &&
			    traced->capture_mm_id == rawpmu_arch_mm_id(current->mm));
	if (late)
		capture_passed(&capture, rawpmu_arch_syscall_layout(syscall), syscall->args);
	else if (syscall->ret >= 0)
		capture_returned(&capture);
	clear_due(traced);
	finish(&capture, traced, record, watchpoints);
}

/* For execveat(), the kernel has put "/dev/fd/N" before the path that was passed. */
static const char *passed_path(const struct linux_binprm *bprm)
{
	const char *rest;

	if (!bprm->fdpath)
		return bprm->filename;
	rest = strchrnul(bprm->filename + strlen("/dev/fd/"), '/');
	return *rest ? rest + 1 : rest;
}

static void capture_exec_path(struct rawpmu_capture *capture, const struct linux_binprm *bprm)
{
	size_t room = capture_path_room(capture, RAWPMU_PAYLOAD_PATH);
	ssize_t length;

	if (!capture_wants(capture, RAWPMU_PAYLOAD_PATH))
		return;
	length = strscpy(capture_data(capture), passed_path(bprm), room);
	capture_add(capture, RAWPMU_PAYLOAD_PATH, 0, length < 0 ? RAWPMU_ARG_CUT : 0,
		    length < 0 ? room : length + 1);
}

static bool exec_has_arguments(const struct rawpmu_traced *traced)
{
	return traced->capture.pending ||
	       (traced->trace->args_room && !(traced->in_syscall && traced->chosen));
}

void rawpmu_arguments_prepare_exec(struct rawpmu_thread *thread)
{
	struct rawpmu_traced *traced = rawpmu_traced_of(thread);

	if (exec_has_arguments(traced))
		rawpmu_queue_alloc_long_slot(traced->writer.queue, &traced->writer.slots, 0);
}

/* The old memory has gone, but the kernel has copied both for the new program. */
void rawpmu_arguments_emit_exec(struct rawpmu_traced *traced, struct rawpmu_record *record,
				const struct linux_binprm *bprm)
{
	const struct mm_struct *mm = current->mm;
	struct rawpmu_capture capture;
	unsigned long watchpoints;

	if (!exec_has_arguments(traced)) {
		rawpmu_record_emit(traced, record);
		return;
	}
	if (!traced->capture.pending)
		traced->capture.pending = BIT(RAWPMU_PAYLOAD_PATH) | BIT(RAWPMU_PAYLOAD_ARGV);

	/* A tracer that may not see the new program has lost the thread by now. */
	watchpoints = begin(&capture, traced, RAWPMU_ARG_LATE, true);
	capture_exec_path(&capture, bprm);
	capture_new_argv(&capture, mm->arg_start, mm->arg_end,
			 bprm->interp == bprm->filename ? 0 : RAWPMU_ARG_SCRIPT);
	clear_due(traced);
	finish(&capture, traced, record, watchpoints);
	if (!RAWPMU_KEEPS_LONG_SLOTS)
		rawpmu_slots_free_long(&traced->writer.slots);
}
