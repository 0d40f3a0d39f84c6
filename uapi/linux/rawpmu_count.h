/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-3-Clause) */
/*
 * The counter requests of /dev/rawpmu. They follow the rules in rawpmu.h, and
 * add two errors:
 *
 *   ENOSPC      the events do not fit on the hardware at once
 *   ENXIO       a CPU is offline or absent
 */
#ifndef _UAPI_LINUX_RAWPMU_COUNT_H
#define _UAPI_LINUX_RAWPMU_COUNT_H

#include <linux/rawpmu.h>

#define RAWPMU_MAX_COUNTS	32
#define RAWPMU_MAX_COUNTERS	64
#define RAWPMU_MAX_SETS		64
#define RAWPMU_MAX_ARCH_EVENTS	16

/*
 * A hybrid's types of core. The first two are those of CPUID 0x1A. Where CPUID
 * calls two designs Atom, as on Arrow Lake-H, the lesser one has the third.
 */
#define RAWPMU_CORE_BIG		0x40
#define RAWPMU_CORE_ATOM	0x20
#define RAWPMU_CORE_LOW_POWER	0x21

/* At least one of the two modes. */
#define RAWPMU_COUNTER_USER	(1U << 0)
#define RAWPMU_COUNTER_KERNEL	(1U << 1)
/* The register that takes config1. Without either, the event's code decides. */
#define RAWPMU_COUNTER_OFFCORE	(1U << 2)
#define RAWPMU_COUNTER_FRONTEND	(1U << 3)
/*
 * config is an enum rawpmu_free_running. It needs both modes and a count of its
 * own, and all other fields and flags are zero.
 */
#define RAWPMU_COUNTER_FREE_RUNNING (1U << 4)

/*
 * Registers that count all the time. They take no counter, and a context that has
 * only these takes no claim. RAWPMU_COUNT_RDPMC cannot have them.
 *
 * Energy is in units of 2^-32 J, and needs RAWPMU_COUNT_PER_CPU without a cgroup.
 * Several CPUs share each of its registers. Of those that the context counts on, the
 * lowest that is online reads it, and has all of the energy in its count.
 */
enum rawpmu_free_running {
	RAWPMU_FREE_TSC,
	RAWPMU_FREE_APERF,
	RAWPMU_FREE_MPERF,
	RAWPMU_FREE_SMI,
	RAWPMU_FREE_ENERGY_PKG,
	RAWPMU_FREE_ENERGY_CORES,	/* all cores of a package */
	RAWPMU_FREE_ENERGY_GPU,
	RAWPMU_FREE_ENERGY_RAM,
	RAWPMU_FREE_ENERGY_PSYS,	/* the whole machine */
	RAWPMU_FREE_ENERGY_CORE,	/* one core, on AMD */
};

/**
 * struct rawpmu_counter - one event to count
 * @config: its selector without the mode, enable and interrupt bits
 * @config1: the value of its offcore or front-end register
 * @general: the general counters that may count it. All ones names none in
 *	particular: on an unlisted core, those that are sure to are then used.
 * @fixed: the fixed ones. With both masks zero, the module chooses. Outside x86 it
 *	always does.
 * @flags: RAWPMU_COUNTER_*
 * @count: which count it adds to. Counts are numbered from 0 without a hole,
 *	and each has at most one counter on each type of core.
 * @core_type: count only on hybrid cores of this RAWPMU_CORE_*; 0 for all.
 *	In a count with events for big and Atom cores alone, an architectural one
 *	for Atom cores counts on low-power cores too.
 * @second_code: the unit mask and event code that read MSR 0x1A7. Only
 *	RAWPMU_COUNT_UNCHECKED uses it, for an event that the module does not know.
 */
struct rawpmu_counter {
	__aligned_u64 config;
	__aligned_u64 config1;
	__u32 general;
	__u32 fixed;
	__u32 flags;
	__u8 count;
	__u8 core_type;
	__u16 second_code;
};

/* Count all that runs on some CPUs, from now on, rather than attached threads. */
#define RAWPMU_COUNT_PER_CPU	(1U << 0)
/*
 * Let threads that their own process attaches use RDPMC. Their new threads may
 * too, but no child process and nothing after an exec. Only x86 has that instruction.
 * Elsewhere the flag is accepted, and a thread reads with RAWPMU_SCOPE_SELF.
 */
#define RAWPMU_COUNT_RDPMC	(1U << 1)
/* Skip the module's masks and placement tables. Needs CAP_SYS_RAWIO. */
#define RAWPMU_COUNT_UNCHECKED	(1U << 2)
/* Only find out whether it would work now. */
#define RAWPMU_COUNT_TRY	(1U << 3)
/* In a record, a count that never ran is RAWPMU_NOT_COUNTED rather than 0. */
#define RAWPMU_COUNT_MARK	(1U << 4)
/* With RAWPMU_COUNT_PER_CPU: count only while a task in or below a cgroup runs. */
#define RAWPMU_COUNT_CGROUP	(1U << 5)
/*
 * Count threads only on the kind of core that the caller is running on, with all of
 * that kind's counters. On any other, counts are disturbed and RDPMC may fault.
 */
#define RAWPMU_COUNT_PINNED	(1U << 6)

/* In place of a count, if the thread ran only on cores that lack its event. */
#define RAWPMU_NOT_COUNTED	(1ULL << 63)

/**
 * struct rawpmu_count_config - RAWPMU_IOC_COUNT, before attaching
 * @size: sizeof(struct rawpmu_count_config)
 * @flags: RAWPMU_COUNT_*
 * @counters: points to @nr_counters struct rawpmu_counter
 * @cpus: with RAWPMU_COUNT_PER_CPU, points to a bitmap as in sched_setaffinity()
 * @nr_counters: at most RAWPMU_MAX_COUNTERS
 * @cpus_size: the bitmap's bytes; 0 for every CPU, online now or later
 * @rdpmc_mask: written back; the low bits of a count that RDPMC gives
 * @rdpmc: written back; the ECX that reads each count, on every CPU
 * @cgroup_fd: with RAWPMU_COUNT_CGROUP, an open directory of cgroup2; otherwise zero
 * @reserved: zero
 *
 * The events become the context's set 0.
 */
struct rawpmu_count_config {
	__u32 size;
	__u32 flags;
	__aligned_u64 counters;
	__aligned_u64 cpus;
	__u32 nr_counters;
	__u32 cpus_size;
	__aligned_u64 rdpmc_mask;
	__u32 rdpmc[RAWPMU_MAX_COUNTS];
	__s32 cgroup_fd;
	__u32 reserved;
};

/**
 * struct rawpmu_count_add_set - RAWPMU_IOC_COUNT_ADD_SET, before attaching
 * @size: sizeof(struct rawpmu_count_add_set)
 * @nr_counters: at most RAWPMU_MAX_COUNTERS
 * @counters: points to @nr_counters struct rawpmu_counter
 *
 * Adds a set of events to a context that counts, and returns its number. Only one
 * set counts at a time, so they may use the same registers. A context that traces
 * or has RAWPMU_COUNT_RDPMC has only one.
 */
struct rawpmu_count_add_set {
	__u32 size;
	__u32 nr_counters;
	__aligned_u64 counters;
};

/**
 * struct rawpmu_count_select - RAWPMU_IOC_COUNT_SELECT: choose the set that counts
 * @size: sizeof(struct rawpmu_count_select)
 * @set: its number
 *
 * Every CPU has changed over when it returns.
 */
struct rawpmu_count_select {
	__u32 size;
	__u32 set;
};

/* Scopes besides a CPU's number. */
#define RAWPMU_SCOPE_ALL	(-1)	/* every CPU and thread, ended ones too */
#define RAWPMU_SCOPE_SELF	(-2)	/* the calling thread */

/* A thread got away: by a secure exec, to another tracer, or for lack of memory. */
#define RAWPMU_COUNTS_PARTIAL	(1U << 0)
/* With RAWPMU_SCOPE_SELF: this thread may use RDPMC. */
#define RAWPMU_COUNTS_RDPMC	(1U << 1)
/* With RAWPMU_SCOPE_SELF: some count does not run on every kind of core. */
#define RAWPMU_COUNTS_SOME_CORES (1U << 2)

/**
 * struct rawpmu_counts - RAWPMU_IOC_COUNT_READ
 * @size: sizeof(struct rawpmu_counts)
 * @scope: a CPU or RAWPMU_SCOPE_*. The module fills in the rest, except @set.
 * @nr_counts: how many of @values and @running_ns are in use
 * @flags: RAWPMU_COUNTS_*
 * @disturbed: bit N if someone else used count N's registers. Its value then
 *	lacks what happened meanwhile.
 * @set: which set to read. RAWPMU_SCOPE_SELF has only set 0.
 * @reserved: its former name
 * @time_ns: how long the threads ran, or the CPUs were counted, summed. It grows
 *	only while the set is selected.
 * @values: totals since the start
 * @running_ns: the part of @time_ns on cores that have the count's event
 *
 * For energy, one CPU's @running_ns is the time for which it read the register, so
 * it is 0 on most. In RAWPMU_SCOPE_ALL, a CPU's time is included whichever CPU read
 * the register for it. So, as with any count, the total is whole if @running_ns equals
 * @time_ns.
 */
struct rawpmu_counts {
	__u32 size;
	__s32 scope;
	__u32 nr_counts;
	__u32 flags;
	__u32 disturbed;
	union {
		__u32 set;
		__u32 reserved;
	};
	__aligned_u64 time_ns;
	__aligned_u64 values[RAWPMU_MAX_COUNTS];
	__aligned_u64 running_ns[RAWPMU_MAX_COUNTS];
};

/**
 * struct rawpmu_count_end - RAWPMU_IOC_COUNT_END: undo RAWPMU_IOC_COUNT
 * @size: sizeof(struct rawpmu_count_end)
 * @reserved: zero
 *
 * Not once the context has attached a thread: close it instead.
 */
struct rawpmu_count_end {
	__u32 size;
	__u32 reserved;
};

/**
 * struct rawpmu_count_reset - RAWPMU_IOC_COUNT_RESET: clear stray counters
 * @size: sizeof(struct rawpmu_count_reset)
 * @flags: RAWPMU_COUNT_TRY to only find them, or 0
 * @counters: written back; those found on any CPU. Bit N is general counter N,
 *	and bit 32 + N fixed counter N.
 * @nr_cpus: written back; how many CPUs had some
 * @first_cpu: written back; the lowest of those
 *
 * A stray counter is enabled, but belongs neither to perf nor to a context.
 * Finding them needs CAP_PERFMON and takes the claim for a moment. Clearing them
 * also needs CAP_SYS_RAWIO, and fails with EIO if one stays enabled.
 */
struct rawpmu_count_reset {
	__u32 size;
	__u32 flags;
	__aligned_u64 counters;
	__u32 nr_cpus;
	__u32 first_cpu;
};

struct rawpmu_arch_event {
	char name[24];
	__u32 config;
	__u16 fixed;		/* the fixed counters that count it too */
	__u8 bit;		/* its place in CPUID's list */
	__u8 present;
};

enum rawpmu_vendor {
	RAWPMU_VENDOR_INTEL,
	RAWPMU_VENDOR_AMD,
	RAWPMU_VENDOR_ARM,	/* any PMUv3, whoever made the CPU */
	RAWPMU_VENDOR_IBM,
};

/**
 * struct rawpmu_core_info - RAWPMU_IOC_CORE_INFO: one kind of core's counters
 * @size: sizeof(struct rawpmu_core_info)
 * @index: from 0; ENOENT past the last kind. The module fills in the rest.
 * @vendor: enum rawpmu_vendor
 * @version: Intel's perfmon version. For AMD 0 is legacy, 1 PerfCtrCore and 2
 *	PerfMonV2. For Arm it is ID_AA64DFR0_EL1.PMUVer, and for IBM 31 is ISA 3.1.
 * @core_type: RAWPMU_CORE_* on a hybrid, otherwise 0
 * @general: bit N for general counter N
 * @general_width: in bits
 * @fixed: bit N for fixed counter N
 * @fixed_width: in bits
 * @nr_events: how many of @events are in use
 * @offcore_bits: valid in MSRs 0x1A6 and 0x1A7; 0 if absent or unknown
 * @frontend_bits: the same for MSR 0x3F7
 * @events: those that CPUID 0xA and 0x23 enumerate, or on other CPUs a fixed set
 * @common_events: on Arm, those that the ID registers list. Bit N of the first is
 *	event N, and bit N of the second event 0x4000 + N.
 */
struct rawpmu_core_info {
	__u32 size;
	__u32 index;
	__u32 vendor;
	__u32 version;
	__u32 core_type;
	__u32 general;
	__u32 general_width;
	__u32 fixed;
	__u32 fixed_width;
	__u32 nr_events;
	__aligned_u64 offcore_bits[2];
	__aligned_u64 frontend_bits;
	struct rawpmu_arch_event events[RAWPMU_MAX_ARCH_EVENTS];
	__aligned_u64 common_events[2];
};

#define RAWPMU_IOC_COUNT	_IO(RAWPMU_IOC_TYPE, 0x50)
#define RAWPMU_IOC_COUNT_READ	_IO(RAWPMU_IOC_TYPE, 0x51)
#define RAWPMU_IOC_COUNT_END	_IO(RAWPMU_IOC_TYPE, 0x52)
#define RAWPMU_IOC_CORE_INFO	_IO(RAWPMU_IOC_TYPE, 0x53)
#define RAWPMU_IOC_COUNT_RESET	_IO(RAWPMU_IOC_TYPE, 0x54)
#define RAWPMU_IOC_COUNT_ADD_SET _IO(RAWPMU_IOC_TYPE, 0x55)
#define RAWPMU_IOC_COUNT_SELECT	_IO(RAWPMU_IOC_TYPE, 0x56)

#endif /* _UAPI_LINUX_RAWPMU_COUNT_H */
