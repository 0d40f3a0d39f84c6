/* SPDX-License-Identifier: GPL-2.0 */
/* What the BPF peer puts in its ring. */
#ifndef BENCH_SNAPSHOT_H
#define BENCH_SNAPSHOT_H

#include <linux/perf_event.h>

#define SNAPSHOT_DEPTH	32

struct snapshot {
	__u64 pid_tgid;
	__u64 time_ns;
	__s64 nr;
	__s64 bytes;		/* of branches, or a negative errno */
	__u64 registers[10];	/* those of pt_regs from r10 to ip, with the arguments */
	struct perf_branch_entry branches[SNAPSHOT_DEPTH];
};

#endif
