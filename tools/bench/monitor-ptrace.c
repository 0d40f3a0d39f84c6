// SPDX-License-Identifier: GPL-2.0
/*
 * A peer: ptrace stops the process, and the msr device reads the recorder.
 *
 * seccomp makes that one stop for a syscall instead of two. The tracer shares the
 * CPU, since from another each read would be an IPI, and idle would wipe the stack.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "monitor.h"

#define ADDRESS_BITS	48

/* Each filter is for near branches in user mode. No top means that entry 0 is the newest. */
static const struct registers {
	uint32_t enable, filter, top, from, to, stride;
	uint64_t enable_bits, filter_value;
	uint64_t valid_mask, valid_value;	/* in TO */
} kinds[] = {
	[RAWPMU_RECORDER_INTEL_LEGACY] = { 0x1d9, 0x1c8, 0x1c9, 0x680, 0x6c0, 1, 1, 0x101, 0, 0 },
	[RAWPMU_RECORDER_INTEL_ARCH] = { 0x14ce, 0, 0, 0x1500, 0x1600, 1, 0x3f0005, 0, 0, 0 },
	[RAWPMU_RECORDER_AMD_V2] = { 0xc000010f, 0xc000010e, 0, 0xc0010300, 0xc0010301, 2, 0x40,
				     0x101, 5ULL << 61, 4ULL << 61 },
}, *kind;

static uint64_t found_enable, found_filter;
static unsigned int depth;
static int device;

static uint64_t read_msr(uint32_t address)
{
	uint64_t value;

	MUST(pread(device, &value, sizeof(value), address));
	return value;
}

static void write_msr(uint32_t address, uint64_t value)
{
	MUST(pwrite(device, &value, sizeof(value), address));
}

static void attach(struct job *job)
{
	struct rawpmu_caps *caps = rawpmu_get_caps();

	depth = recorder_depth();
	if (!caps)
		errx(1, "%s", rawpmu_error());
	kind = &kinds[caps->recorder];
	free(caps);
	device = open_msr_device();
	MUST(ptrace(PTRACE_SEIZE, job->pid, 0, PTRACE_O_TRACESECCOMP | PTRACE_O_EXITKILL));
}

static void stop_at_every_entry(void)
{
	struct sock_filter trace = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE);
	struct sock_fprog program = { 1, &trace };

	MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

static inline __attribute__((always_inline)) long
branchless_syscall(long nr, long a, long b, long c, long d)
{
	register long r10 __asm__("r10") = d;

	__asm__ __volatile__("syscall" : "+a"(nr) : "D"(a), "S"(b), "d"(c), "r"(r10)
			     : "rcx", "r11", "memory");
	return nr;
}

/* The tracer takes no branch while the recorder is on. Returns the wait status. */
static int record_until_next_stop(pid_t pid)
{
	uint64_t on = found_enable | kind->enable_bits, off = found_enable;
	long failed;
	int status = 0;

	failed = branchless_syscall(SYS_pwrite64, device, (long)&on, sizeof(on), kind->enable);
	failed |= branchless_syscall(SYS_ptrace, PTRACE_CONT, pid, 0, 0);
	failed |= branchless_syscall(SYS_wait4, pid, (long)&status, 0, 0);
	failed |= branchless_syscall(SYS_pwrite64, device, (long)&off, sizeof(off), kind->enable);
	if (failed < 0)
		errx(1, "cannot run the process with the recorder on");
	return status;
}

static unsigned int read_recorder(struct rawpmu_branch *branches)
{
	const uint64_t address = (1ULL << ADDRESS_BITS) - 1;
	unsigned int top = kind->top ? read_msr(kind->top) : 0, count = 0;

	for (unsigned int age = 0; age < depth; age++) {
		uint32_t offset = (kind->top ? (top - age) % depth : age) * kind->stride;
		uint64_t from = read_msr(kind->from + offset), to = read_msr(kind->to + offset);

		if (from && (to & kind->valid_mask) == kind->valid_value)
			branches[count++] = (struct rawpmu_branch){ from & address, to & address };
	}
	return count;
}

static int follow(struct job *job)
{
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	struct user_regs_struct regs;
	int status;

	pin_to_cpu(WORK_CPU);
	found_enable = read_msr(kind->enable);
	if (kind->filter) {
		found_filter = read_msr(kind->filter);
		write_msr(kind->filter, kind->filter_value);
	}

	for (status = wait_for(job->pid); WIFSTOPPED(status);
	     status = record_until_next_stop(job->pid)) {
		if (status >> 16 != PTRACE_EVENT_SECCOMP) {
			kill(job->pid, SIGKILL);
			break;
		}
		MUST(ptrace(PTRACE_GETREGS, job->pid, 0, &regs));
		deliver(job, regs.orig_rax, branches, read_recorder(branches));
	}

	if (kind->filter)
		write_msr(kind->filter, found_filter);
	close(device);
	pin_to_cpu(READER_CPU);
	return status;
}

const struct monitor ptrace_monitor = {
	.attach = attach,
	.prepare = stop_at_every_entry,
	.follow = follow,
};
