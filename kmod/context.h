/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Locks, outermost first:
 *
 *   a context's attach_lock
 *   rawpmu_control_lock   mutex; every change that a request makes to contexts
 *   the CPU hotplug lock  so a hotplug callback never takes the one above
 *   rawpmu_thread_lock    raw; which threads belong to which contexts
 *   rawpmu_queue.lock     raw; a ring and the records waiting for it
 *
 * The context switch takes none. Every probe runs with interrupts off, so an
 * IPI to all CPUs also waits for the probes under way.
 *
 * Every user's close() needs rawpmu_control_lock. So under it, a request that
 * takes no capability neither waits for user space nor makes a charged
 * allocation, which the caller's own memory cgroup could hold up.
 */
#ifndef RAWPMU_CONTEXT_H
#define RAWPMU_CONTEXT_H

#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/wait.h>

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
 * @trace: NULL, or set once before @hooked. Load it with acquire if unlocked.
 * @count: NULL, or its counters. It does not change once @hooked.
 * @hooked: the context holds the probes, and its set-up is final
 * @attach_lock: held throughout an attach, so that a failed one undoes only its own
 * @last_attach_id: numbers those; @attach_lock
 * @threads: those attached; rawpmu_thread_lock
 * @nr_threads: those that have not yet made their last record
 * @had_threads: so that none means the end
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
	struct rawpmu_count *count;
	bool hooked;
	struct mutex attach_lock;
	u32 last_attach_id;
	struct list_head threads;
	atomic_t nr_threads;
	bool had_threads;
	wait_queue_head_t readers;
	struct irq_work wakeup;
	unsigned int claims;
	bool asked_for_claim;
	bool is_modules;
	struct list_head held_msrs;
};

extern struct mutex rawpmu_control_lock;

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
