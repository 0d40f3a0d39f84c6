/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Locks, outermost first:
 *
 *   a context's attach_lock
 *   rawpmu_control_lock   mutex; every change that a request makes; see control.h
 *   the CPU hotplug lock  so a hotplug callback never takes the one above
 *   rawpmu_thread_lock    raw; which threads belong to which contexts
 *   rawpmu_queue.lock     raw; a ring and the records waiting for it
 *
 * The context switch takes none. Every probe runs with interrupts off, so an
 * IPI to all CPUs also waits for the probes under way.
 */
#ifndef RAWPMU_CONTEXT_H
#define RAWPMU_CONTEXT_H

#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/wait.h>

#include "control.h"

/* Why a thread is not followed, although it was meant to be. */
enum rawpmu_untraced_cause {
	RAWPMU_UNTRACED_AT_LIMIT,
	RAWPMU_UNTRACED_NO_MEMORY,
	RAWPMU_UNTRACED_SECURE_EXEC,
	RAWPMU_UNTRACED_DISPLACED,
	RAWPMU_NR_UNTRACED_CAUSES
};

/**
 * struct rawpmu_context - the owner of all that one user of the module set up
 * @ref: one for the front door, and one for each struct rawpmu_thread
 * @node: in rawpmu_contexts
 * @id: rises along that list
 * @account: of the user that it is charged to
 * @opener: pins the opening process's signal_struct
 * @uid: its effective user
 * @comm: its name
 * @pid_ns: the namespace of the ids in records
 * @trace: NULL, or its tracing half. It does not change while @hooked or once
 *	@ring_mapped.
 * @ring_lock: keeps @trace from being ended while its ring is being mapped. The
 *	control worker only tries it.
 * @ring_mapped: that has happened
 * @count: NULL, or its counters. It does not change while @hooked.
 * @count_lock: for taking a reference to @count outside the control worker
 * @hooked: the context holds the probes. With @had_threads, that lasts until close.
 * @attach_lock: held throughout an attach, so that a failed one undoes only its own
 * @last_attach_id: numbers those; @attach_lock
 * @threads: those attached; rawpmu_thread_lock
 * @nr_threads: those that have not yet made their last record
 * @had_threads: so that none means the end
 * @untraced: how many threads got away, by cause
 * @readers: waiting in poll()
 * @wakeup: wakes them for a probe, which cannot take their lock
 * @claims: how many times it has taken the claim
 * @asked_for_claim: one of those was RAWPMU_IOC_CLAIM
 * @is_modules: the module owns it, for writes that outlast their writer
 * @held_msrs: the registers that it changed, oldest first
 */
struct rawpmu_context {
	struct kref ref;
	struct list_head node;
	u64 id;
	struct rawpmu_account *account;
	struct task_struct *opener;
	kuid_t uid;
	char comm[TASK_COMM_LEN];
	struct pid_namespace *pid_ns;
	struct rawpmu_trace *trace;
	struct mutex ring_lock;
	bool ring_mapped;
	struct rawpmu_count *count;
	raw_spinlock_t count_lock;
	bool hooked;
	struct mutex attach_lock;
	u32 last_attach_id;
	struct list_head threads;
	atomic_t nr_threads;
	bool had_threads;
	atomic64_t untraced[RAWPMU_NR_UNTRACED_CAUSES];
	wait_queue_head_t readers;
	struct irq_work wakeup;
	unsigned int claims;
	bool asked_for_claim;
	bool is_modules;
	struct list_head held_msrs;
};

/* Changed under rawpmu_control_lock and rawpmu_thread_lock; read under either. */
extern struct list_head rawpmu_contexts;

/* Returns an ERR_PTR() on failure. */
struct rawpmu_context *rawpmu_context_open(void);
void rawpmu_context_close(struct rawpmu_context *ctx);
void rawpmu_context_put(struct rawpmu_context *ctx);

/* True once every thread has made its last record, which is then visible. */
bool rawpmu_context_ended(struct rawpmu_context *ctx);

static inline void rawpmu_context_wake(struct rawpmu_context *ctx)
{
	if (wq_has_sleeper(&ctx->readers))
		irq_work_queue(&ctx->wakeup);
}

#endif
