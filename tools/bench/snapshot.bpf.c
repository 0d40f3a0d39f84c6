// SPDX-License-Identifier: GPL-2.0
/* The kernel's half of the BPF peer. It writes in place, and never wakes its reader. */
#include <linux/bpf.h>
#include <asm/ptrace.h>
#include <bpf/bpf_helpers.h>

#include "cpus.h"
#include "snapshot.h"

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 23);
} snapshots SEC(".maps");

SEC("raw_tp/sys_enter")
int take_snapshot(struct bpf_raw_tracepoint_args *event)
{
	const struct pt_regs *regs = (void *)event->args[0];
	struct snapshot *out;

	/* Cheaper than any real way to tell a process and its descendants. */
	if (bpf_get_smp_processor_id() != WORK_CPU)
		return 0;
	out = bpf_ringbuf_reserve(&snapshots, sizeof(*out), 0);
	if (!out)
		return 0;

	out->bytes = bpf_get_branch_snapshot(out->branches, sizeof(out->branches), 0);
	out->pid_tgid = bpf_get_current_pid_tgid();
	out->time_ns = bpf_ktime_get_ns();
	out->nr = event->args[1];
	bpf_probe_read_kernel(out->registers, sizeof(out->registers), &regs->r10);
	bpf_ringbuf_submit(out, BPF_RB_NO_WAKEUP);
	return 0;
}

char program_license[] SEC("license") = "GPL";
