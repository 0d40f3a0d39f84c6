/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tracer's state, and each thread's. Only the tracer process uses them. */
#ifndef STEP_THREAD_H
#define STEP_THREAD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/ptrace.h>
#include <sys/user.h>

#include "cpu-limit.h"
#include "rawpmu.h"
#include "syscall/layout.h"
#include "trace/cache/cache.h"

#define STEP_SIGNAL(signo)	(1ULL << ((signo) - 1))
#define STEP_FAULTS		(STEP_SIGNAL(SIGILL) | STEP_SIGNAL(SIGTRAP) | STEP_SIGNAL(SIGBUS) | \
				 STEP_SIGNAL(SIGFPE) | STEP_SIGNAL(SIGSEGV))
#define STEP_MAX_PATH		64
#define STEP_NR_SLOTS		272

#define STEP_ANY_CALL		(RAWPMU_BRANCH_CALL | RAWPMU_BRANCH_IND_CALL)

#define STEP_OPTIONS_UNTIL_EXEC	(PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC)
#define STEP_OPTIONS		(STEP_OPTIONS_UNTIL_EXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACECLONE | \
				 PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | \
				 (step_tracer.gate ? PTRACE_O_EXITKILL : 0))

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

enum step_class {
	STEP_PLAIN,
	STEP_CLOCK,		/* plain, but a loop may be waiting on its result */
	STEP_UNSTEPPABLE,	/* REP, pushf, popf: the trap flag slows or changes it */
	STEP_SHADOW,		/* loads SS, which holds off traps for one instruction */
	STEP_DIRECT,		/* jump or call */
	STEP_DECIDED,		/* a branch whose target follows from the registers before it */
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
	bool loads_sp;		/* as longjmp does; known only with call_stack */
};

/* What a thread will run next. No address comes twice, so a stop shows how far it got. */
struct step_path {
	struct step_instruction at[STEP_MAX_PATH];
	unsigned int length;
	bool stepping;		/* with the trap flag, rather than a breakpoint */
	bool circular;		/* it ends where it starts, so RF skips the breakpoint once */
	bool own_trap_flag;	/* the program had set it */
	bool free;		/* the thread runs at full speed, and its branches go unseen */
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
	uint64_t last_step;	/* the latest instruction, if it was outside any section; or 0 */
	struct step_range *known;	/* sections, each from the instruction before it */
	size_t nr_known;
};

struct step_mapping {
	struct step_range range;
	uint64_t inode;		/* 0 if it has no file */
	bool can_change;	/* by a store */
	bool is_vdso;
};

/* An rseq critical section that the code cache has left out. */
struct step_section {
	uint64_t entry;		/* the instruction that takes its descriptor's address */
	uint64_t descriptor, end;
};

/* What threads with the same memory share. */
struct step_space {
	unsigned int users;
	struct step_mapping *mappings;	/* the executable ones, in order */
	size_t nr_mappings;
	bool is_listed;		/* @mappings are up to date */
	bool is_distrusted;	/* any code can change */
	bool is_filtered;	/* by seccomp or syscall user dispatch */
	bool has_dispatch;
	struct step_section *sections;
	size_t nr_sections;

	struct cache *cache;	/* or NULL */
	void *memory;		/* the cache's, as the tracer has it */
	uint32_t base;		/* and as the program has it */
	bool has_no_cache;	/* and cannot get one */
	unsigned int nr_closers;	/* threads that keep the others out of it */
	unsigned int nr_inside;
	bool is_taken[STEP_NR_SLOTS];
};

/* A thread's frames in the code cache. All zero while it is outside. */
struct step_slot {
	unsigned int index, nr_frames;
	unsigned int reading;	/* the first frame that has not been read whole */
	bool has_entered;	/* its syscall's entry has been read */
	uint64_t own_gs_base;
	struct step_thread *next_busy;	/* within step_read_frames() */
};

enum step_reentry {
	STEP_ANYWHERE,
	STEP_AT_TARGET,		/* an indirect branch has missed the next instruction */
	STEP_ONE_FIRST,		/* the cache cannot run the next instruction */
};

/* Masks are of STEP_SIGNAL(). */
struct step_signals {
	uint64_t mask;		/* as the program set it */
	uint64_t in_force;	/* as the kernel has it */
	uint64_t deferred;	/* from timers or other processes, and so safe to delay */
	unsigned int defer_stops;	/* stops for which @deferred stay blocked */
	long long defer_until_ns;	/* at most, in the code cache; 0 until that is settled */
	uint64_t stopping;	/* the one that this stop is for, which is no longer pending */
	unsigned int starved;	/* syscalls in a row that @deferred cut short at once */
	bool overdue;		/* one of @deferred was pending at the syscall's entry */
	bool trap_ignored;	/* by the program, whatever the kernel has now */
	bool will_ignore_trap;	/* if the sigaction() under way succeeds */
	bool trap_held;		/* a SIGTRAP came while the program had it blocked */
	siginfo_t held_trap;
};

enum step_state {
	STEP_UNREPORTED,	/* stopped before its creator reported it */
	STEP_CREATED,		/* reported by its creator, and not yet stopped */
	STEP_SEIZED,		/* attached, and not yet stopped */
	STEP_BEFORE_EXEC,
	STEP_TRACED,
};

struct step_thread {
	struct step_thread *next;
	pid_t tid, pid;
	enum step_state state;
	bool has_status;	/* @status is yet to be handled */
	int status;
	struct user_regs_struct regs;

	struct step_path path;
	struct step_history history;
	struct step_stack stack;
	struct step_rseq rseq;
	uint64_t map_records;	/* how many existed when it last left a syscall */
	bool may_have_unseen_code;	/* in its history, which no MAP record has told of */
	struct step_signals signals;
	bool has_identity;
	struct rawpmu_identity identity;	/* as in its records so far */
	uint64_t identity_generation;

	struct step_space *space;	/* NULL until its creator has reported it */
	struct step_slot slot;
	uint64_t left_at;	/* if this stop came in the code cache, where */
	enum cache_place left_in;
	enum step_reentry reentry;
	bool has_closed_cache;	/* until its next stop */
	bool awaits_empty_cache;	/* before @status is handled again */
	bool was_held;		/* for that, so this is the second time */
	bool has_shadow_stack;
	long long logged_ns;	/* while a logged syscall's record is made */
	unsigned int calls_to_watch;	/* its next ones, which must stop it */

	struct rawpmu_syscall call;
	uint64_t call_ip;
	int native_nr;		/* the x86-64 syscall that does the job of @call */
	bool in_syscall;
	bool is_logged;		/* @call was made in the code cache */
	char logged_path[CACHE_PATH_SIZE];
	bool changes_code;	/* @call may */
	bool entry_recorded;	/* with its arguments */
	struct rawpmu_capture_state capture;
	bool exit_withheld;	/* only ptrace interrupted @call, which will go on */
	uint64_t clone_flags;
	bool child_reported;
	long long wait_start_ns;
	bool wait_shortened;	/* we have replaced @call's timeout argument */

	uint64_t breakpoint;
	bool breakpoint_armed;

	uint64_t vdso_return;
	unsigned int vdso_stops, clock_reads;
	long long free_until_ns;

	bool pinned;
	unsigned int cpu, pinned_cpu;
	unsigned int stops;	/* since the last tick */
	struct cpu_mask own_cpus;
};

struct step_tracer {
	const struct rawpmu_trace_config *config;
	const struct step_gate *gate;	/* or NULL */
	int fd;
	int error;		/* why it is giving up */
	bool detaching;
	bool rescan;		/* the attached process may have unseen threads */
	struct step_thread *threads;
	unsigned int nr_changing_code;	/* syscalls under way */
	uint64_t identity_generation;	/* moves on when any thread's may have changed */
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

static inline bool step_overlap(struct step_range a, struct step_range b)
{
	return a.start < a.end && b.start < b.end && a.start < b.end && b.start < a.end;
}

/* Without a stop, in the code cache. A gate must not rely on what the program can write to. */
static inline bool step_logs_calls(void)
{
	return !step_tracer.gate && !(step_tracer.config->filter & RAWPMU_BRANCH_CALL_STACK);
}

/* Of the code cache. */
static inline bool step_is_inside(const struct step_thread *thread)
{
	return thread->slot.nr_frames;
}

static inline size_t step_word_size(const struct step_thread *thread)
{
	return thread->regs.cs == USER64_CS ? sizeof(uint64_t) : sizeof(uint32_t);
}

struct step_thread *step_find_thread(pid_t tid);
struct step_thread *step_add_thread(pid_t tid, pid_t pid, enum step_state state);

size_t step_read_memory(pid_t tid, uint64_t address, void *buffer, size_t size);
bool step_write_memory(pid_t tid, uint64_t address, const void *buffer, size_t size);
uint64_t step_scratch_memory(const struct step_thread *thread);

void step_write_regs(const struct step_thread *thread);
unsigned long long *step_argument(struct user_regs_struct *regs, bool is_i386, unsigned int index);
bool step_will_restart(const struct user_regs_struct *regs);
/* The CLONE_* of the thread's syscall. 0 if it creates nothing. */
uint64_t step_clone_flags(const struct step_thread *thread);
void step_find_shadow_stack(struct step_thread *thread);

/* A thread has one hardware breakpoint of ours. */
bool step_arm(struct step_thread *thread, uint64_t address);
void step_disarm(struct step_thread *thread);

#endif /* STEP_THREAD_H */
