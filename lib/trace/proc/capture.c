// SPDX-License-Identifier: LGPL-2.1-or-later
/* Captures payloads from another process's memory. */
#include <elf.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "capture.h"
#include "proc-task.h"
#include "syscall/capture.h"
#include "syscall/x86.h"
#include "trace/syscalls/abi.h"

/* Unlike ptrace, this reads only what the syscall itself could. */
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

	if (!capture->source) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): the caller has put it in an argument */
		const char *copied = memccpy(to, (const char *)from, '\0', room);

		return copied ? copied - 1 - to : room;
	}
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

bool task_read_identity(pid_t tid, struct rawpmu_identity *identity)
{
	struct task_status status;

	if (!task_read_status(tid, &status))
		return false;
	*identity = (struct rawpmu_identity){ .uid = status.uid, .euid = status.euid };
	task_read_comm(tid, identity->comm, sizeof(identity->comm));
	return true;
}

char *task_put_identity(char *at, const struct rawpmu_identity *identity)
{
	struct rawpmu_payload head = { RAWPMU_PAYLOAD_IDENTITY, sizeof(*identity) };

	return mempcpy(mempcpy(at, &head, sizeof(head)), identity, sizeof(*identity));
}

static struct rawpmu_capture new_capture(char *at, pid_t tid, enum rawpmu_abi abi,
					 struct rawpmu_capture_state *state)
{
	return (struct rawpmu_capture){
		.at = at,
		.end = at + RAWPMU_MAX_ARGS_SIZE,
		.state = state,
		.pointer_size = abi == RAWPMU_ABI_X86_64 ? sizeof(uint64_t) : sizeof(uint32_t),
		.source = tid,
	};
}

char *task_capture_passed(char *at, pid_t tid, const struct rawpmu_syscall *call,
			  struct rawpmu_capture_state *state)
{
	struct rawpmu_capture capture = new_capture(at, tid, call->abi, state);
	unsigned int index = syscall_index(call->abi, call->nr);

	*state = (struct rawpmu_capture_state){};
	if (index < RAWPMU_MAX_SYSCALLS && rawpmu_syscall_layouts[call->abi][index])
		capture_passed(&capture, rawpmu_syscall_layouts[call->abi][index], call->args);
	return capture.at;
}

char *task_capture_returned(char *at, pid_t tid, const struct rawpmu_syscall *call,
			    struct rawpmu_capture_state *state)
{
	struct rawpmu_capture capture = new_capture(at, tid, call->abi, state);

	if (state->returns && call->ret >= 0)
		capture_returned(&capture);
	return capture.at;
}

/*
 * The stack has the number of arguments, and then argv, the environment and the auxiliary
 * vector, each of which ends in a zero.
 */
char *task_capture_new_program(char *at, pid_t tid, uint64_t sp, unsigned int pointer_size)
{
	struct rawpmu_capture_state state = {
		.pending = 1U << RAWPMU_PAYLOAD_PATH | 1U << RAWPMU_PAYLOAD_ARGV,
	};
	struct rawpmu_capture capture = new_capture(at, tid, RAWPMU_ABI_X86_64, &state);
	__u64 size = pointer_size, argv = sp + size, next = argv, word, path = 0;

	capture.pointer_size = size;
	for (int zeros = 0; zeros < 2 && capture_pointer(&capture, &word, next); next += size)
		zeros += !word;
	for (; capture_pointer(&capture, &word, next) && word != AT_NULL; next += 2 * size) {
		if (word == AT_EXECFN)
			capture_pointer(&capture, &path, next + size);
	}

	capture.flags = RAWPMU_ARG_LATE;
	capture_path(&capture, RAWPMU_PAYLOAD_PATH, 0, path);
	capture_argv(&capture, 1, argv);
	return capture.at;
}
