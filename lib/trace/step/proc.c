// SPDX-License-Identifier: LGPL-2.1-or-later
/* A thread's state, registers and memory. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "step.h"

#define STAT_CPU_FIELD	39
#define RED_ZONE	128
#define SCRATCH_SIZE	32

FILE *step_open_proc(pid_t tid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", tid, tid, name);
	return fopen(path, "re");
}

/* Returns false, with an empty text, if the thread is gone. */
static bool read_proc(pid_t tid, const char *name, char *text, size_t size)
{
	FILE *file = step_open_proc(tid, name);
	size_t length = 0;

	if (file) {
		length = fread(text, 1, size - 1, file);
		fclose(file);
	}
	text[length] = '\0';
	return length;
}

bool step_read_status(pid_t tid, struct step_status *status)
{
	FILE *file = step_open_proc(tid, "status");
	char *line = NULL;
	size_t room = 0;

	*status = (struct step_status){};
	if (!file)
		return false;
	while (getline(&line, &room, file) > 0) {
		char *value = line;
		const char *key = strsep(&value, "\t");

		if (!value)
			continue;
		if (!strcmp(key, "State:"))
			status->dead = *value == 'Z' || *value == 'X';
		else if (!strcmp(key, "Tgid:"))
			status->pid = (pid_t)strtol(value, NULL, 10);
		else if (!strcmp(key, "TracerPid:"))
			status->tracer = (pid_t)strtol(value, NULL, 10);
		else if (!strcmp(key, "Threads:"))
			status->threads = strtol(value, NULL, 10);
		else if (!strcmp(key, "Seccomp:"))
			status->seccomp_mode = strtol(value, NULL, 10);
		else if (!strcmp(key, "Seccomp_filters:"))
			status->seccomp_filters = strtol(value, NULL, 10);
		else if (!strcmp(key, "SigPnd:"))
			status->pending = strtoull(value, NULL, 16);
		else if (!strcmp(key, "ShdPnd:"))
			status->shared_pending = strtoull(value, NULL, 16);
		else if (!strcmp(key, "SigBlk:"))
			status->blocked = strtoull(value, NULL, 16);
		else if (!strcmp(key, "SigIgn:"))
			status->ignored = strtoull(value, NULL, 16);
		else if (!strcmp(key, "SigCgt:"))
			status->caught = strtoull(value, NULL, 16);
	}
	free(line);
	fclose(file);
	return status->pid;
}

void step_read_comm(pid_t tid, char *comm, size_t size)
{
	char text[64];

	/* The name may hold newlines of its own, so drop only the last. */
	if (read_proc(tid, "comm", text, sizeof(text)))
		snprintf(comm, size, "%.*s", (int)strlen(text) - 1, text);
}

/* Leaves @cpu alone if the thread is gone. */
void step_read_cpu(pid_t tid, unsigned int *cpu)
{
	const char *field;
	char text[1024];

	read_proc(tid, "stat", text, sizeof(text));
	field = strrchr(text, ')');
	for (int number = 2; field && number < STAT_CPU_FIELD; number++)
		field = strchr(field + 1, ' ');
	if (field)
		*cpu = strtoul(field, NULL, 10);
}

/* Returns how many bytes could be read. */
size_t step_read_memory(pid_t tid, uint64_t address, void *buffer, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec here = { buffer, size }, there = { (void *)address, size };
	ssize_t quick = process_vm_readv(tid, &here, 1, &there, 1, 0);
	size_t done = MAX(quick, 0);

	/* Only ptrace can read code that is execute-only. */
	while (done < size) {
		size_t skip = (address + done) % sizeof(long);
		size_t count = MIN(sizeof(long) - skip, size - done);
		long word;

		errno = 0;
		word = step_ptrace(PTRACE_PEEKTEXT, tid, address + done - skip, 0);
		if (errno)
			break;
		memcpy((char *)buffer + done, (char *)&word + skip, count);
		done += count;
	}
	return done;
}

bool step_write_memory(pid_t tid, uint64_t address, const void *buffer, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in another process */
	struct iovec here = { (void *)buffer, size }, there = { (void *)address, size };

	return process_vm_writev(tid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* A little of a stopped thread's stack that holds nothing: a signal frame would go there. */
uint64_t step_scratch_memory(const struct step_thread *thread)
{
	return thread->regs.rsp - RED_ZONE - SCRATCH_SIZE;
}

void step_write_regs(const struct step_thread *thread)
{
	step_ptrace(PTRACE_SETREGS, thread->tid, 0, (uintptr_t)&thread->regs);
}

/* The register that holds one of a syscall's first five arguments. */
unsigned long long *step_argument(struct user_regs_struct *regs, bool is_i386, unsigned int index)
{
	unsigned long long *of_64[] = { &regs->rdi, &regs->rsi, &regs->rdx, &regs->r10, &regs->r8 };
	unsigned long long *of_32[] = { &regs->rbx, &regs->rcx, &regs->rdx, &regs->rsi, &regs->rdi };

	return is_i386 ? of_32[index] : of_64[index];
}
