/* SPDX-License-Identifier: GPL-2.0 */
/* What a context traces. */
#ifndef RAWPMU_TRACE_TRACE_H
#define RAWPMU_TRACE_TRACE_H

#include "arch.h"
#include "claim/reg_lock.h"
#include "maps/maps.h"

/**
 * struct rawpmu_trace - a context's tracing
 * @mode: how it uses the recorder; never changes
 * @config: as in use; never changes
 * @queue: its records, unless it has no ring
 * @reg_lock: on the recorder, shared with other tracers
 * @user_ns: of the ids in its records; holds a reference until the context is closed
 * @args_room: how much of a record its arguments may take; 0 if it captures none
 * @attach_space: the code of the process that is being attached; the context's attach_lock
 */
struct rawpmu_trace {
	struct rawpmu_recorder_mode mode;
	struct rawpmu_trace_config config;
	struct rawpmu_queue queue;
	struct rawpmu_reg_lock reg_lock;
	struct user_namespace *user_ns;
	u32 args_room;
	struct rawpmu_space *attach_space;
};

/* A thread's users and name, as it last reported them. */
struct rawpmu_seen_identity {
	kuid_t uid;
	kuid_t euid;
	char comm[TASK_COMM_LEN] __aligned(8);
};

/**
 * struct rawpmu_traced - tracing's part of a struct rawpmu_thread, and owned like it
 * @trace: its context's
 * @writer: where its records go
 * @counts: counting's part of the same thread, or NULL
 * @just_attached: it has not run since, so it may be in a syscall whose entry we missed
 * @paused: the recorder stays off until the thread heads back to user mode, or for
 *	good if the context wants no branches
 * @seen_from_start: it has been traced since its creation or an exec
 * @in_syscall: we have seen the entry of the syscall that it is in
 * @chosen: that syscall is recorded
 * @kind: that syscall's enum rawpmu_syscall_kind
 * @syscall: that syscall's entry record, and then its exit record
 * @capture: what is left to capture at that syscall's exit
 * @capture_mm_id: the memory that its arguments point into, if some are pending
 * @identity: as in its records so far
 * @breakpoint: the address of one that it has hit, until task work has looked at it
 * @user: its user registers as it last left a CPU or was drained for a snapshot. Others read them.
 * @maps: its part in reporting its process's mappings
 * @reported: the history's total at its previous record
 * @next_seq: one more than the number of its latest record that went straight to the ring
 * @history: its branches
 * @slots: the memory of @writer's slots
 */
struct rawpmu_traced {
	struct rawpmu_trace *trace;
	struct rawpmu_writer writer;
	struct rawpmu_counted *counts;
	bool just_attached;
	bool paused;
	bool seen_from_start;
	bool in_syscall;
	bool chosen;
	u8 kind;
	struct rawpmu_record syscall;
	struct rawpmu_capture_state capture;
	u64 capture_mm_id;
	struct rawpmu_seen_identity identity;
	unsigned long breakpoint;
	struct {
		unsigned long ip;
		unsigned long sp;
		unsigned long fp;
	} user;
	struct rawpmu_maps_thread maps;
	u64 reported;
	u64 next_seq;
	struct rawpmu_history history;
	u8 slots[] __aligned(8);
};

/* NULL if the thread's context does not trace. */
static inline struct rawpmu_traced *rawpmu_traced_of(const struct rawpmu_thread *thread)
{
	return rawpmu_thread_state(thread, RAWPMU_FEATURE_TRACE);
}

/* Only one context can trace a task. Needs RCU. */
static inline struct rawpmu_thread *rawpmu_find_traced(const struct task_struct *task)
{
	struct rawpmu_thread *thread;

	rawpmu_for_each_thread(thread, task) {
		if (rawpmu_traced_of(thread))
			break;
	}
	return thread;
}

/* Whether this requester may see what @trace records. */
static inline int rawpmu_trace_permitted(struct rawpmu_request *req,
					 const struct rawpmu_trace *trace)
{
	return trace->mode.kernel ? rawpmu_require_kernel_data(req) : 0;
}

static inline bool rawpmu_trace_has_ring(const struct rawpmu_trace *trace)
{
	return trace && !(trace->config.flags & RAWPMU_TRACE_NO_RING);
}

static inline bool rawpmu_trace_has_branches(const struct rawpmu_trace *trace)
{
	return !(trace->config.flags & RAWPMU_TRACE_NO_BRANCHES);
}

static inline bool rawpmu_trace_has_maps(const struct rawpmu_trace *trace)
{
	return trace->config.flags & RAWPMU_TRACE_MAPS;
}

#endif
