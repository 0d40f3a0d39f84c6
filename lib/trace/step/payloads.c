// SPDX-License-Identifier: LGPL-2.1-or-later
/* Captures a record's payloads through ptrace, which can wait for a page. So none is late. */
#include <elf.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "payloads.h"
#include "syscall/capture.h"
#include "syscall/x86.h"
#include "trace/proc/task.h"
#include "trace/syscalls/abi.h"

/* Unlike step_read_memory(), this reads only what the syscall itself could. */
static bool capture_read(const struct rawpmu_capture *capture, void *to, __u64 from, __u32 size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec here = { to, size }, there = { (void *)from, size };

	return process_vm_readv(capture->source, &here, 1, &there, 1, 0) == size;
}

static long capture_read_string(const struct rawpmu_capture *capture, char *to, __u64 from,
				__u32 room)
{
	size_t page_size = getpagesize(), done = 0;

	/* The page after its end may be unmapped. */
	while (done < room) {
		size_t size = MIN(room - done, page_size - (from + done) % page_size);
		const char *end;

		if (!capture_read(capture, to + done, from + done, size))
			return -1;
		end = memchr(to + done, '\0', size);
		if (end)
			return end - to;
		done += size;
	}
	return room;
}

static char *put_identity(char *at, struct step_thread *thread, bool always)
{
	struct rawpmu_payload head = { RAWPMU_PAYLOAD_IDENTITY, sizeof(struct rawpmu_identity) };
	struct rawpmu_identity identity;
	struct task_status status;

	if (!task_read_status(thread->tid, &status))
		return at;
	identity = (struct rawpmu_identity){ .uid = status.uid, .euid = status.euid };
	task_read_comm(thread->tid, identity.comm, sizeof(identity.comm));
	if (!always && thread->has_identity && !memcmp(&identity, &thread->identity, sizeof(identity)))
		return at;
	thread->identity = identity;
	thread->has_identity = true;
	return mempcpy(mempcpy(at, &head, sizeof(head)), &identity, sizeof(identity));
}

/*
 * For an exec that had no ENTER record. The new stack has the number of arguments, and then
 * argv, the environment and the auxiliary vector, each of which ends in a zero.
 */
static void capture_new_program(struct rawpmu_capture *capture, const struct step_thread *thread)
{
	/* The kernel has changed the syscall's number to that of the new program's ABI. */
	__u64 size = thread->regs.orig_rax & X32_SYSCALL_BIT ? sizeof(uint32_t) : step_word_size(thread);
	__u64 argv = thread->regs.rsp + size, at = argv, word, path = 0;

	capture->pointer_size = size;
	for (int zeros = 0; zeros < 2 && capture_pointer(capture, &word, at); at += size)
		zeros += !word;
	for (; capture_pointer(capture, &word, at) && word != AT_NULL; at += 2 * size) {
		if (word == AT_EXECFN)
			capture_pointer(capture, &path, at + size);
	}

	capture->flags = RAWPMU_ARG_LATE;
	capture->state->pending = 1U << RAWPMU_PAYLOAD_PATH | 1U << RAWPMU_PAYLOAD_ARGV;
	capture_path(capture, RAWPMU_PAYLOAD_PATH, 0, path);
	capture_argv(capture, 1, argv);
}

static char *put_arguments(char *at, struct step_thread *thread, const struct rawpmu_record *record)
{
	const struct rawpmu_syscall *call = &thread->call;
	unsigned int index = syscall_index(call->abi, call->nr);
	struct rawpmu_capture capture = {
		.at = at,
		.end = at + RAWPMU_MAX_ARGS_SIZE,
		.state = &thread->capture,
		.pointer_size = call->abi == RAWPMU_ABI_X86_64 ? sizeof(uint64_t) : sizeof(uint32_t),
		.source = thread->tid,
	};

	if (record->type == RAWPMU_RECORD_ENTER) {
		thread->capture = (struct rawpmu_capture_state){};
		thread->entry_recorded = true;
		if (index < RAWPMU_MAX_SYSCALLS && rawpmu_syscall_layouts[call->abi][index])
			capture_passed(&capture, rawpmu_syscall_layouts[call->abi][index], call->args);
	} else if (record->type == RAWPMU_RECORD_EXIT) {
		if (thread->entry_recorded && thread->capture.returns && call->ret >= 0)
			capture_returned(&capture);
	} else if (record->type == RAWPMU_RECORD_EXEC && !thread->entry_recorded) {
		capture_new_program(&capture, thread);
	}
	return capture.at;
}

size_t step_write_payloads(struct step_thread *thread, const struct rawpmu_record *record,
			   char *start)
{
	char *at = start;

	/* A thread's id can be new after an exec, and another's after its end. */
	if (step_tracer.config->flags & RAWPMU_TRACE_IDENTITY && record->type != RAWPMU_RECORD_END &&
	    (record->type != RAWPMU_RECORD_EXIT || !thread->has_identity))
		at = put_identity(at, thread, record->type == RAWPMU_RECORD_EXEC);
	if (step_tracer.config->flags & RAWPMU_TRACE_ARGS)
		at = put_arguments(at, thread, record);
	return at - start;
}
