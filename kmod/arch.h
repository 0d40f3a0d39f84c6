/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a processor family gives the rest of the module. This is the only way to
 * the hardware: no file outside the family's folder includes one of its headers.
 *
 * A family that lacks a recorder or counters says so at run time. One that lacks
 * raw MSRs sets RAWPMU_HAS_MSRS to 0 in its Kbuild.inc, and leaves that part out.
 */
#ifndef RAWPMU_ARCH_H
#define RAWPMU_ARCH_H

#include <linux/mm_types.h>
#include <linux/ptrace.h>
#include <linux/rawpmu_count.h>
#include <linux/rawpmu_netlink.h>

#include "core/history.h"
#include "core/request.h"
#include "syscall/layout.h"

/* A register that did not hold the value that we wrote. */
struct rawpmu_mismatch {
	u32 msr;
	u64 ours;
	u64 found;
};

struct rawpmu_schedule;

/*
 * The family's own header. It defines the functions that are declared inline
 * below, and:
 *
 *   struct rawpmu_arch_schedule   the register values of a struct rawpmu_schedule
 *   struct rawpmu_arch_running    a CPU's state while it runs such a schedule
 *   struct rawpmu_insn            an instruction: its RAWPMU_BRANCH_* .kind or 0, the
 *                                 address of the .next one, and a direct branch's .target
 *   RAWPMU_INSN_MAX_SIZE          the longest instruction
 *   RAWPMU_BREAKPOINT_ADVANCE     how far past a breakpoint a task stops
 *   RAWPMU_MM_ID_IS_POINTER       1 if rawpmu_arch_mm_id() has nothing better to return
 *   RAWPMU_PERF_WAITS             1 if the reservation works by making perf's events wait
 *   RAWPMU_COLLECT_MS             a time in which no counter can fill half its range
 *   RAWPMU_UNITS_COUNTERS         the units that are counters
 *   RAWPMU_UNITS_GLOBAL           the units that any use of a counter changes
 */
#include RAWPMU_FAMILY_HEADER

/*
 * Units and the reservation
 *
 * A unit is a set of registers that only work together, such as a counter and its
 * selector. Contexts lock registers by unit; see claim/reg_lock.h. Each unit is one
 * bit of a u64, and all but this one are the family's to number.
 */
#define RAWPMU_UNIT_RECORDER	BIT_ULL(63)

/* Names one unit for a message, such as "counter 2". */
void rawpmu_arch_unit_name(u64 unit, char *name, size_t size);

/* The counters that cannot be used without one of the control registers in @units. */
u64 rawpmu_arch_units_controlled_by(u64 units);

struct pmu;

/* Whether the events of one of perf's PMUs need the registers that we drive. */
bool rawpmu_arch_perf_pmu_is_ours(const struct pmu *pmu);

/*
 * Keeps perf from opening hardware events on any CPU. False if perf has one open. With
 * RAWPMU_PERF_WAITS it pushes aside all but the pinned events of a CPU instead. Both may sleep.
 */
bool rawpmu_arch_reserve_pmu(void);
void rawpmu_arch_release_pmu(void);

/*
 * The branch recorder
 */

/* What every core of this machine has. */
struct rawpmu_recorder_caps {
	enum rawpmu_recorder kind;
	u32 depth;
	u32 filters;		/* RAWPMU_BRANCH_* */
	const u32 *choices;	/* NULL, or the only sets of kinds that it takes, up to a 0 */
	u32 timing;		/* RAWPMU_TIMING_CAP_* */
	const char *absence;	/* why there is no recorder, or NULL */
};

/**
 * struct rawpmu_recorder_mode - how one context uses the recorder
 * @ctx: that context, to name in a notice
 * @shape: what its histories keep
 * @kernel: it records kernel branches
 * @filter: the filter, as the hardware takes it
 * @units: the registers that it needs
 * @reads_memory: a drain reads the thread's code or stack, so that must still be mapped
 * @needs_claim: it would not show if perf took the recorder, so perf must be kept away
 */
struct rawpmu_recorder_mode {
	const struct rawpmu_context *ctx;
	struct rawpmu_history_shape shape;
	bool kernel;
	u64 filter;
	u64 units;
	bool reads_memory;
	bool needs_claim;
};

/* Finds and tests the recorder, at load. */
int rawpmu_arch_recorder_init(void);
void rawpmu_arch_recorder_exit(void);
const struct rawpmu_recorder_caps *rawpmu_arch_recorder_caps(void);
/* Unlike the caps this can change, since a CPU may be tested only at its first use. */
enum rawpmu_readout rawpmu_arch_recorder_readout(void);

/* Fills in @mode from its filter on, for RAWPMU_BRANCH_* bits that the caps allow. */
void rawpmu_arch_recorder_prepare(struct rawpmu_recorder_mode *mode, u32 filter);

/*
 * These act on this CPU for the current task, with interrupts off. Draining adds the
 * new branches to @history, and stopping drains too and restores the registers. While
 * someone else has the recorder, they leave it alone and flag a gap.
 */
void rawpmu_arch_recorder_start(const struct rawpmu_recorder_mode *mode,
				struct rawpmu_history *history);
void rawpmu_arch_recorder_drain(const struct rawpmu_recorder_mode *mode,
				struct rawpmu_history *history);
void rawpmu_arch_recorder_stop(const struct rawpmu_recorder_mode *mode,
			       struct rawpmu_history *history);

/* Whether this CPU has a watchpoint armed that stops the recorder if the kernel hits it. */
static inline bool rawpmu_arch_watchpoint_armed(void);

/**
 * struct rawpmu_trap_handlers - called for the current task, with interrupts off
 * @breakpoint: it has trapped at @address, where the kernel may emulate its code
 * @stepped: it has made a single step
 */
struct rawpmu_trap_handlers {
	void (*breakpoint)(unsigned long address);
	void (*stepped)(void);
};

/* While traps are watched, the family also keeps the recorder running across them. */
int rawpmu_arch_watch_traps(const struct rawpmu_trap_handlers *handlers);
void rawpmu_arch_unwatch_traps(void);

/*
 * Syscalls and user code
 */

/* The syscalls that need more than a record. The comments list their arguments. */
enum rawpmu_syscall_kind {
	RAWPMU_SYSCALL_PLAIN,
	RAWPMU_SYSCALL_LEAVE,		/* exit or exec: the task's memory may go */
	RAWPMU_SYSCALL_IOCTL,		/* descriptor, request */
	RAWPMU_SYSCALL_SETUID,		/* it can change the real or the effective user */
	RAWPMU_SYSCALL_URETPROBE,	/* made by the trampoline of a return probe */
	RAWPMU_SYSCALL_WRITE,		/* it can change code in place, as through its file */

	/* The rest can change executable mappings. */
	RAWPMU_SYSCALL_MMAP,		/* start, length, protection, flags */
	RAWPMU_SYSCALL_MPROTECT,	/* start, length, protection */
	RAWPMU_SYSCALL_MUNMAP,		/* start, length */
	RAWPMU_SYSCALL_REMAP_PAGES,	/* start, length */
	RAWPMU_SYSCALL_MREMAP,		/* start, old length, new length, flags, new start */
	RAWPMU_SYSCALL_BRK,		/* the heap's new end */
	RAWPMU_SYSCALL_SHMAT,		/* segment, start or 0, flags */
	RAWPMU_SYSCALL_SHMDT,		/* start */
	RAWPMU_SYSCALL_IPC,		/* operation, segment, flags, result, start */
	RAWPMU_SYSCALL_OLD_MMAP,	/* its arguments are in memory; returns the start */
	RAWPMU_SYSCALL_MAP_VDSO,	/* if rawpmu_arch_syscall_maps_vdso() */
	RAWPMU_SYSCALL_MAP_ANYWHERE,	/* its arguments do not say where */
};

/* For a family's table of kinds: the rows that have the same names in every 64-bit ABI. */
#define RAWPMU_COMMON_SYSCALLS					\
	[__NR_exit]		= RAWPMU_SYSCALL_LEAVE,		\
	[__NR_exit_group]	= RAWPMU_SYSCALL_LEAVE,		\
	[__NR_execve]		= RAWPMU_SYSCALL_LEAVE,		\
	[__NR_execveat]		= RAWPMU_SYSCALL_LEAVE,		\
	[__NR_setuid]		= RAWPMU_SYSCALL_SETUID,	\
	[__NR_setreuid]		= RAWPMU_SYSCALL_SETUID,	\
	[__NR_setresuid]	= RAWPMU_SYSCALL_SETUID,	\
	[__NR_mmap]		= RAWPMU_SYSCALL_MMAP,		\
	[__NR_mprotect]		= RAWPMU_SYSCALL_MPROTECT,	\
	[__NR_pkey_mprotect]	= RAWPMU_SYSCALL_MPROTECT,	\
	[__NR_munmap]		= RAWPMU_SYSCALL_MUNMAP,	\
	[__NR_remap_file_pages]	= RAWPMU_SYSCALL_REMAP_PAGES,	\
	[__NR_mremap]		= RAWPMU_SYSCALL_MREMAP,	\
	[__NR_brk]		= RAWPMU_SYSCALL_BRK,		\
	[__NR_shmat]		= RAWPMU_SYSCALL_SHMAT,		\
	[__NR_shmdt]		= RAWPMU_SYSCALL_SHMDT

/* And the rows that have the same numbers on i386 and 32-bit Arm. */
#define RAWPMU_32BIT_SYSCALLS						\
	[1]	= RAWPMU_SYSCALL_LEAVE,		/* exit */		\
	[11]	= RAWPMU_SYSCALL_LEAVE,		/* execve */		\
	[23]	= RAWPMU_SYSCALL_SETUID,				\
	[70]	= RAWPMU_SYSCALL_SETUID,	/* setreuid */		\
	[164]	= RAWPMU_SYSCALL_SETUID,	/* setresuid */		\
	[213]	= RAWPMU_SYSCALL_SETUID,	/* setuid32 */		\
	[203]	= RAWPMU_SYSCALL_SETUID,	/* setreuid32 */	\
	[208]	= RAWPMU_SYSCALL_SETUID,	/* setresuid32 */	\
	[192]	= RAWPMU_SYSCALL_MMAP,		/* mmap2 */		\
	[125]	= RAWPMU_SYSCALL_MPROTECT,				\
	[91]	= RAWPMU_SYSCALL_MUNMAP,				\
	[163]	= RAWPMU_SYSCALL_MREMAP,				\
	[45]	= RAWPMU_SYSCALL_BRK,					\
	[86]	= RAWPMU_SYSCALL_MAP_ANYWHERE	/* uselib */

static inline bool rawpmu_syscall_kind_maps(enum rawpmu_syscall_kind kind)
{
	return kind >= RAWPMU_SYSCALL_MMAP;
}

/* Sets the number and ABI of the current task's syscall. Outside one, the number is negative. */
static inline void rawpmu_arch_syscall_identify(struct pt_regs *regs,
						struct rawpmu_syscall *syscall);
static inline void rawpmu_arch_syscall_read_args(struct pt_regs *regs,
						 struct rawpmu_syscall *syscall, bool at_entry);
static inline long rawpmu_arch_syscall_result(struct pt_regs *regs);

/* At the exit of a syscall that has failed: gives it another negative errno. */
static inline void rawpmu_arch_syscall_replace_error(struct pt_regs *regs, int error);

/* The register that unwind tables can use in place of the stack pointer. */
static inline unsigned long rawpmu_arch_frame_pointer(struct pt_regs *regs);

/* Where @syscall is in a struct rawpmu_trace_config: in syscalls_32 or not, and at which bit. */
static inline bool rawpmu_arch_syscall_is_32bit(const struct rawpmu_syscall *syscall);
static inline unsigned int rawpmu_arch_syscall_index(const struct rawpmu_syscall *syscall);

/* Its enum rawpmu_syscall_kind. Every syscall of a traced thread asks, so it must be quick. */
static inline u8 rawpmu_arch_syscall_kind(const struct rawpmu_syscall *syscall);

/* Its layout, as uapi/syscall/layout.h has it. For a number out of range it is any layout. */
static inline u8 rawpmu_arch_syscall_layout(const struct rawpmu_syscall *syscall);
static inline u8 rawpmu_arch_syscall_pointer_size(const struct rawpmu_syscall *syscall);

/* Around a read of user memory, with interrupts off. A hit would mislead a debugger. */
static inline unsigned long rawpmu_arch_suspend_watchpoints(void);
static inline void rawpmu_arch_resume_watchpoints(unsigned long suspended);

bool rawpmu_arch_syscall_maps_vdso(const struct rawpmu_syscall *syscall);

/* At a syscall's exit: whether the task goes on at the instruction after it. */
bool rawpmu_arch_syscall_resumes_in_place(const struct pt_regs *regs);

/*
 * Identifies an address space. No later one gets the same, but with
 * RAWPMU_MM_ID_IS_POINTER that holds only while the structure is kept.
 */
static inline u64 rawpmu_arch_mm_id(const struct mm_struct *mm);

/* Decodes user @code from @address. False if it is cut short, unknown or a far branch. */
static inline bool rawpmu_arch_decode(const u8 *code, unsigned int size, u64 address,
				      struct pt_regs *regs, struct rawpmu_insn *insn);

/*
 * Counters
 */

/* The limit on kinds of core. A hybrid machine has several, numbered from 0. */
#define RAWPMU_MAX_CORE_KINDS	4

/* The counters of one kind of core. Only the family looks inside. */
struct rawpmu_pmu;

/* From then on, each CPU is examined as it comes online. */
int rawpmu_arch_counters_init(void);
void rawpmu_arch_counters_exit(void);

/* Negative if @cpu has no counters, or has not been online since the module was loaded. */
int rawpmu_arch_core_kind(unsigned int cpu);

/* NULL past the last kind. If there is none at all, the second function says why. */
const struct rawpmu_pmu *rawpmu_arch_pmu(unsigned int kind);
const char *rawpmu_arch_counters_absence(void);

/* Fills in a zeroed @info, except for its size and index. */
void rawpmu_arch_core_info(const struct rawpmu_pmu *pmu, struct rawpmu_core_info *info);

/**
 * struct rawpmu_events - what a context asks to count
 * @counters: the events, whose flags and numbering have been checked
 * @nr_counters: how many
 * @nr_counts: how many totals they add to
 * @unchecked: skip the family's masks and tables
 * @uniform: each count needs the same counter on every kind of core, for RDPMC
 */
struct rawpmu_events {
	const struct rawpmu_counter *counters;
	unsigned int nr_counters;
	unsigned int nr_counts;
	bool unchecked;
	bool uniform;
};

/**
 * struct rawpmu_schedule - which event goes on which counter of one kind of core
 * @pmu: that kind; NULL if the context does not count there
 * @counts: bit N if count N grows there
 * @smt_event: an event that miscounts while the core's other thread is online, and
 *	adds to that thread's counters; or 0
 * @units: the units that it needs to itself
 * @controls: the units in which it changes only its own bits
 * @arch: the register values
 */
struct rawpmu_schedule {
	const struct rawpmu_pmu *pmu;
	u32 counts;
	u16 smt_event;
	u64 units;
	u64 controls;
	struct rawpmu_arch_schedule arch;
};

/*
 * Fills in those of the RAWPMU_MAX_CORE_KINDS @schedules that have a pmu, without
 * using the units in @avoid. It touches no hardware. ENOSPC means too few registers.
 */
int rawpmu_arch_schedule(struct rawpmu_request *req, const struct rawpmu_events *events,
			 u64 avoid, struct rawpmu_schedule *schedules);

/* Tells user space how to read the counts of uniform @schedules itself. */
void rawpmu_arch_schedule_rdpmc(const struct rawpmu_schedule *schedules,
				struct rawpmu_count_config *config);

/* The rest of this part acts on this CPU, which has counters, with interrupts off. */

/* Those of @units that an enabled counter is using. */
u64 rawpmu_arch_units_enabled(u64 units);

/* Those of @units that are counters, and do not advance when tried. All must be disabled. */
u64 rawpmu_arch_counters_stuck(u64 units);

/* Those of @counters that raise an interrupt when they overflow. */
u64 rawpmu_arch_counters_interrupting(u64 counters);

/* Disables @counters, which belong to nobody. A hypervisor may ignore that. */
void rawpmu_arch_counters_disable(u64 counters);

/* Leaves no count and no overflow in the disabled counters among @units. */
void rawpmu_arch_counters_wipe(u64 units);

/*
 * Writes the values of @schedule to its idle registers, and undoes that. Returns 0,
 * -EIO for a fault or -EINVAL for a value that did not stay, with *@refused set.
 */
int rawpmu_arch_counters_try(const struct rawpmu_schedule *schedule,
			     struct rawpmu_mismatch *refused);

/* With RDPMC, counts on from @totals. A register that someone else has enabled is left alone. */
void rawpmu_arch_counters_start(struct rawpmu_arch_running *running,
				const struct rawpmu_schedule *schedule, const u64 *totals);

/*
 * Both add what was counted since the last call to @totals and, unless it is NULL, to
 * @more_totals. They return a bit for each count whose registers someone else has
 * changed. Stopping restores each register that still holds our value.
 */
u32 rawpmu_arch_counters_collect(struct rawpmu_arch_running *running, u64 *totals,
				 u64 *more_totals);
u32 rawpmu_arch_counters_stop(struct rawpmu_arch_running *running, u64 *totals, u64 *more_totals);

/* The latest such change. */
struct rawpmu_mismatch rawpmu_arch_counters_mismatch(const struct rawpmu_arch_running *running);

/*
 * Lets the current task read counters in user mode, or ends that. Ending it from an
 * interrupt may leave some state behind, which a later call from a task removes.
 */
void rawpmu_arch_rdpmc_allow(void);
void rawpmu_arch_rdpmc_forbid(void);

/*
 * Free-running counters
 */

/**
 * struct rawpmu_free_register - where an enum rawpmu_free_running is
 * @address: in the family's own terms
 * @width: its bits
 * @shift: turns its unit into that of the count
 */
struct rawpmu_free_register {
	u32 address;
	u8 width;
	u8 shift;
};

/*
 * Both act on this CPU, which need not have counters, with interrupts off. The first fills
 * in @reg and returns NULL, or says why there is none. The second returns nonzero for a fault.
 */
const char *rawpmu_arch_free_find(enum rawpmu_free_running which, struct rawpmu_free_register *reg);
int rawpmu_arch_free_read(const struct rawpmu_free_register *reg, u64 *value);

/* The CPUs that share a register of energy with @cpu, which is online. */
const struct cpumask *rawpmu_arch_energy_cpus(enum rawpmu_free_running which, unsigned int cpu);

/*
 * Raw MSRs, if RAWPMU_HAS_MSRS
 */

/* A pair of addresses can stand for one register, in which each acts on the ones in a value. */
enum rawpmu_ones { RAWPMU_ONES_STORED, RAWPMU_ONES_SET, RAWPMU_ONES_CLEAR };

/**
 * struct rawpmu_register - what the family knows about one address
 * @canonical: the address, among its aliases, that accepts any value read from it
 * @claims: it belongs to the PMU, so a write needs the claim
 * @unit: its unit, or 0
 * @writable: the bits that the built-in allowlist permits
 * @unsafe: bits that raise an interrupt or make the CPU write to memory. perf leaves
 *	some set in registers that it has disabled, so a write may clear them but not
 *	keep them.
 * @clearable: perf leaves other bits set in it too, so a write may clear any bit
 * @narrow: a write to this address takes 32 bits, and extends their sign
 * @canonical_name: for a narrow one that has a wider alias, how a message refers to that
 * @ones: an enum rawpmu_ones. rawpmu_arch_msr_write() still gets the whole new value.
 * @is_command: a write makes it act and is not stored, so nothing is ever written back.
 *	Except in the PMU, where it sets or clears a status, its effect cannot be undone.
 * @write_only: it is a command, and a read faults
 * @locks: bits that only a reset can clear
 * @no_read_back: it does not hold all that was written. Only msr/ sets this.
 * @control: if it changes by itself, as a counter does, the register that starts it
 * @enables: the bits of @control that do so
 */
struct rawpmu_register {
	u32 canonical;
	bool claims;
	u64 unit;
	u64 writable;
	u64 unsafe;
	bool clearable;
	bool narrow;
	const char *canonical_name;
	u8 ones;
	bool is_command;
	bool write_only;
	u64 locks;
	bool no_read_back;
	u32 control;
	u64 enables;
};

struct rawpmu_register rawpmu_arch_msr_describe(unsigned int cpu, u32 address);

/* For a register with no unit: whether @other is online and may share it with @cpu. */
bool rawpmu_arch_msr_may_share(const struct rawpmu_register *reg, unsigned int cpu,
			       unsigned int other);

/* The next address above @address that has writable bits on @cpu, or 0. */
u32 rawpmu_arch_msr_next_writable(unsigned int cpu, u32 address);

/* These act on this CPU. The first two return nonzero if the access faults. */
#if RAWPMU_HAS_MSRS
static inline int rawpmu_arch_msr_read(u32 address, u64 *value);
#endif
int rawpmu_arch_msr_write(u32 address, u64 value);

/* Acknowledges any overflow that was caused through @reg, which perf would warn of. */
void rawpmu_arch_msr_clear_overflow(const struct rawpmu_register *reg);

#endif
