/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Inside the tracer process, which has one thread and one context.
 *
 * At each stop it decodes a path: the instructions that are certain to come
 * next. It lets the thread run to the path's end, then adds the path's branches
 * to the history. A thread that stops anywhere off its path gets a gap.
 *
 * A thread can be killed at any moment, so any ptrace request can fail. Its
 * death is then the next thing that waitpid() reports.
 */
#ifndef RAWPMU_STEP_PRIVATE_H
#define RAWPMU_STEP_PRIVATE_H

#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "core/failure.h"
#include "rawpmu.h"

#define STEP_SIGNAL(signo)	(1ULL << ((signo) - 1))
#define STEP_MAX_PATH		64
#define STEP_MAX_CPUS		8192

#define STEP_ANY_CALL		(RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL)

#define USER32_CS		0x23
#define USER64_CS		0x33
#define SYSCALL_LENGTH		2
#define SYSCALL_STOP		(SIGTRAP | 0x80)

/* The kernel's own errors for a call that it may start again. */
#define ERESTARTSYS		512
#define ERESTARTNOINTR		513
#define ERESTARTNOHAND		514
#define ERESTART_RESTARTBLOCK	516

#define EFLAGS_TF		(1UL << 8)
#define EFLAGS_RF		(1UL << 16)

/* The first message in each direction. Only records follow. */
struct step_request {
	pid_t pid;
	bool from_exec;
};

struct step_reply {
	int error;
	char text[RAWPMU_ERROR_SIZE];
};

/* Room for any record. */
union step_record {
	struct rawpmu_snapshot with_branches;
	struct {
		struct rawpmu_record record;
		char name[RAWPMU_MAP_NAME_SIZE];
	};
};

enum step_class {
	STEP_PLAIN,
	STEP_CLOCK,		/* plain, but a loop may be waiting on its result */
	STEP_UNSTEPPABLE,	/* REP, pushf, popf: the trap flag slows or changes it */
	STEP_SHADOW,		/* loads SS, which holds off traps for one instruction */
	STEP_DIRECT,		/* jump or call */
	STEP_DECIDED,		/* the registers at its start say where it goes */
	STEP_IRET,		/* both decided and unsteppable */
	STEP_OPEN,		/* only executing it says where it goes */
	STEP_SYSCALL,
	STEP_FAST_SYSCALL,	/* 32-bit, and returns to a place in the vDSO */
	STEP_TRAP,
};

struct step_instruction {
	uint64_t ip, end;
	uint64_t next;		/* where it goes, unless it is STEP_OPEN */
	uint32_t branch;	/* RAWPMU_BRANCH_*; 0 unless it is taken and near */
	enum step_class class;
	bool loads_sp;		/* from elsewhere; known only with call_stack */
};

/* No address comes twice, so a stop's address says how far the thread got. */
struct step_path {
	struct step_instruction at[STEP_MAX_PATH];
	unsigned int length;
	bool stepping;		/* with the trap flag, rather than a breakpoint */
	bool circular;		/* it ends where it starts, and sets out with RF */
	bool own_trap_flag;	/* the program had set it */
	bool free;		/* nobody is watching where it goes */
};

struct step_history {
	struct rawpmu_branch branches[RAWPMU_MAX_DEPTH];
	unsigned int top;	/* wraps; the newest is at top - 1 */
	unsigned int length;
	unsigned int fresh;
	bool gap;
};

/* With call_stack, this takes the history's place. */
struct step_stack {
	struct step_frame *frames;	/* oldest first */
	unsigned int length;
	uint64_t sp;		/* at the last stop; 0 if there was none */
};

struct step_range {
	uint64_t start, end;
};

struct step_rseq {
	uint64_t area;		/* the thread's struct rseq, or 0 */
	bool in_use;		/* it has announced a section, so each path is one instruction */
	uint64_t last_step;	/* that instruction, if it was outside any section; or 0 */
	struct step_range *known;	/* from the instruction that leads in, to the end */
	size_t nr_known;
};

/* The code that no store can change. Stale once @generation has moved on. */
struct step_maps {
	struct step_range *fixed;
	size_t nr_fixed;
	struct step_range vdso;
	uint64_t generation;
};

struct step_cpus {
	cpu_set_t sets[STEP_MAX_CPUS / CPU_SETSIZE];
};

/* Masks are of STEP_SIGNAL(). */
struct step_signals {
	uint64_t mask;		/* as the program set it */
	uint64_t in_force;	/* as the kernel has it */
	uint64_t paced;		/* have come from timers or from outside */
	unsigned int grace;	/* stops for which @paced stay blocked */
	unsigned int starved;	/* syscalls in a row that @paced cut short at once */
	bool overdue;		/* one of @paced was pending at the syscall's entry */
	bool trap_ignored;	/* by the program, whatever the kernel has now */
	bool will_ignore_trap;	/* if the sigaction() under way succeeds */
	bool trap_held;
	siginfo_t held_trap;
};

enum step_life {
	STEP_UNCLAIMED,		/* stopped before its creator reported it */
	STEP_NEWBORN,		/* reported by its creator, and not yet stopped */
	STEP_SEIZED,		/* attached, and not yet stopped */
	STEP_BEFORE_EXEC,
	STEP_TRACED,
};

struct step_thread {
	struct step_thread *next;
	pid_t tid, pid;
	enum step_life life;
	bool has_status;	/* @status is yet to be handled */
	int status;
	struct user_regs_struct regs;

	struct step_path path;
	struct step_history history;
	struct step_stack stack;
	struct step_rseq rseq;
	struct step_maps maps;
	uint64_t map_records;	/* how many had been made as it last left a syscall */
	struct step_signals signals;

	struct rawpmu_syscall call;
	int native_nr;		/* the x86-64 syscall that does the job of @call */
	bool in_syscall;
	bool exit_withheld;	/* only ptrace interrupted @call, which will go on */
	bool child_reported;
	uint64_t wait_start_ns;
	bool wait_shortened;	/* @call's timeout argument is ours */

	uint64_t breakpoint;
	bool breakpoint_armed;

	uint64_t vdso_return;
	unsigned int vdso_stops, clock_reads;
	uint64_t free_until_ns;

	bool pinned;
	unsigned int cpu;
	struct step_cpus own_cpus;
};

struct step_tracer {
	const struct rawpmu_trace_config *config;
	int fd;
	int error;		/* why it is giving up */
	bool detaching;
	bool rescan;		/* the attached process may have unseen threads */
	struct step_thread *threads;
	uint64_t seq, lost;
	uint64_t maps_generation;
};

extern struct step_tracer step_tracer;

static inline long step_ptrace(enum __ptrace_request request, pid_t tid,
			       uintptr_t address, uintptr_t data)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): ptrace takes numbers as pointers */
	return ptrace(request, tid, (void *)address, (void *)data);
}

static inline bool step_within(const struct step_range *range, uint64_t address)
{
	return address >= range->start && address < range->end;
}

static inline size_t step_word_size(const struct step_thread *thread)
{
	return thread->regs.cs == USER64_CS ? sizeof(uint64_t) : sizeof(uint32_t);
}

/* step-tracer.c. The result is an exit status: 0 or an errno. */
int step_tracer_main(int fd, const struct rawpmu_trace_config *config);
struct step_thread *step_find_thread(pid_t tid);
struct step_thread *step_add_thread(pid_t tid, pid_t pid, enum step_life life);
void step_forget_thread(struct step_thread *thread);
void step_follow_children(pid_t tid);

/* step-stop.c. It may forget the thread, and others. */
void step_handle_status(struct step_thread *thread, int status);

/* step-path.c */
void step_advance(struct step_thread *thread, bool trapped);
void step_advance_to_syscall(struct step_thread *thread, uint64_t ip);
void step_proceed(struct step_thread *thread);
void step_disarm(struct step_thread *thread);

/* step-decode.c. @regs may be NULL unless the instruction is the next to run. */
struct step_code {
	pid_t tid;
	bool is_64bit;
	uint64_t start;
	size_t size;
	uint8_t bytes[128];
};

bool step_decode(struct step_code *code, uint64_t ip, const struct user_regs_struct *regs,
		 struct step_instruction *instruction);

/* step-syscall.c */
void step_syscall_entered(struct step_thread *thread, const struct __ptrace_syscall_info *info);
void step_syscall_left(struct step_thread *thread, int64_t result);
void step_identify_syscall(struct step_thread *thread, const struct rawpmu_syscall *call);
void step_report_interruption(struct step_thread *thread);
void step_syscall_abandoned(struct step_thread *thread);
bool step_will_restart(const struct user_regs_struct *regs);
bool step_is_creating(const struct step_thread *thread);

/* step-wait.c */
void step_wait_entered(struct step_thread *thread, bool is_restart);
void step_wait_left(struct step_thread *thread, enum rawpmu_abi abi);

/* step-rseq.c */
void step_find_rseq(struct step_thread *thread);
void step_inherit_rseq(struct step_rseq *child, const struct step_rseq *parent);
void step_forget_rseq(struct step_rseq *rseq);
uint64_t step_rseq_section_end(struct step_thread *thread);
uint64_t step_rseq_resume_address(const struct step_thread *thread);

/* step-stack.c. Without call_stack a thread has no frames, and these do nothing. */
bool step_keeps_stacks(void);
void step_stack_start(struct step_thread *thread);
void step_stack_inherit(struct step_stack *child, const struct step_stack *parent);
void step_stack_first_stop(struct step_thread *thread);
void step_stack_lose(struct step_thread *thread);
void step_stack_loaded(struct step_thread *thread);
bool step_stack_needs_stop(const struct step_instruction *instruction);
void step_stack_execute(struct step_thread *thread, const struct step_instruction *done);
void step_stack_stood_still(struct step_thread *thread);
void step_stack_settle(struct step_thread *thread);
void step_stack_copy(const struct step_thread *thread, struct rawpmu_snapshot *out);

/* step-signal.c */
void step_read_mask(struct step_thread *thread);
bool step_mask_for_stepping(struct step_thread *thread);
void step_restore_mask(struct step_thread *thread);
void step_signals_enter_syscall(struct step_thread *thread);
void step_signals_leave_syscall(struct step_thread *thread, bool interrupted);
bool step_has_signal_that_matters(const struct step_thread *thread);
bool step_accept_signal(struct step_thread *thread, siginfo_t *info);

/* step-sigtrap.c */
void step_set_trap_ignored(pid_t pid, bool ignored);
void step_read_trap_action(const struct step_thread *thread);
void step_sigaction_entered(struct step_thread *thread);
void step_sigaction_left(struct step_thread *thread);
void step_restore_trap_action(struct step_thread *thread, bool at_entry);

/* step-inject.c */
struct step_injection {
	struct step_thread *thread;
	bool at_entry;		/* of a syscall; otherwise between two instructions */
	bool missed_stop;	/* job control asked for one meanwhile */
	uint64_t instruction;	/* the address of a syscall instruction */
	uint64_t mask;
};

/* False, with nothing changed, if it is not safe: a seccomp filter could kill the thread. */
bool step_inject_begin(struct step_injection *injection, struct step_thread *thread, bool at_entry);
/* Returns whether the call ran and gave 0. It must not be one that sleeps. */
bool step_inject(struct step_injection *injection, int nr_64, int nr_32, const uint64_t args[4]);
void step_inject_end(struct step_injection *injection);

/* step-affinity.c */
void step_pin(struct step_thread *thread);
void step_unpin(struct step_thread *thread);
void step_suspend_pinning(void);
void step_resume_pinning(void);

/* step-record.c */
uint64_t step_now_ns(void);
void step_add_branch(struct step_history *history, uint32_t kind, uint64_t from, uint64_t to);
void step_lose_history(struct step_thread *thread);
void step_emit(struct step_thread *thread, const struct rawpmu_record *head);
void step_emit_map(struct step_thread *thread, const struct rawpmu_map *map, const char *name,
		   uint16_t flags);
void step_emit_lost(int send_flags);

/* step-maps.c */
void step_refresh_maps(struct step_thread *thread);
void step_tell_maps(struct step_thread *thread);
void step_maps_syscall_left(struct step_thread *thread, bool may_have_mapped);
/* Makes the MAP records that its fresh branches need. Returns flags for their record. */
uint16_t step_maps_before_record(struct step_thread *thread);
void step_inherit_maps(pid_t child, pid_t parent);
void step_forget_maps(pid_t pid);

/* step-proc.c */
struct step_status {
	pid_t pid, tracer;
	long threads, seccomp_mode, seccomp_filters;
	bool dead;
	uint64_t pending, shared_pending, blocked, ignored, caught;
};

FILE *step_open_proc(pid_t tid, const char *name);
bool step_read_status(pid_t tid, struct step_status *status);
void step_read_comm(pid_t tid, char *comm, size_t size);
void step_read_cpu(pid_t tid, unsigned int *cpu);
size_t step_read_memory(pid_t tid, uint64_t address, void *buffer, size_t size);
bool step_write_memory(pid_t tid, uint64_t address, const void *buffer, size_t size);
uint64_t step_scratch_memory(const struct step_thread *thread);
void step_write_regs(const struct step_thread *thread);
unsigned long long *step_argument(struct user_regs_struct *regs, bool is_i386, unsigned int index);

#endif
