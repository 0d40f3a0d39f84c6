/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A context owns all that one user of the module has set up.
 *
 * The module's locks, outermost first:
 *
 *   a context's attach_lock
 *   rawpmu_control_lock   mutex; every change that a request makes; see control.h
 *   the CPU hotplug lock  so a hotplug callback never takes the one above
 *   rawpmu_thread_lock    raw; which threads belong to which contexts
 *   rawpmu_queue.lock     raw; a ring and the records waiting for it
 *   rawpmu_space.lock     raw; the pending changes to a process's mappings
 *
 * Any other lock is a leaf, or is described where it is defined. The context switch
 * takes only the leaf that queues a notice. Probes touch a thread's state only with
 * interrupts off, so an IPI to all CPUs waits for them.
 */
#ifndef RAWPMU_CORE_CONTEXT_H
#define RAWPMU_CORE_CONTEXT_H

#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/wait.h>

#include "control.h"

/* What a context can do with the threads that it follows; see task/feature.h. */
enum rawpmu_feature_id {
	RAWPMU_FEATURE_TRACE,
	RAWPMU_FEATURE_COUNT,
	RAWPMU_NR_FEATURES
};

/* Why a thread is not followed, although it was meant to be. */
enum rawpmu_untraced_cause {
	RAWPMU_UNTRACED_AT_LIMIT,
	RAWPMU_UNTRACED_NO_MEMORY,
	RAWPMU_UNTRACED_SECURE_EXEC,
	RAWPMU_UNTRACED_DISPLACED,
	RAWPMU_UNTRACED_BUSY,
	RAWPMU_NR_UNTRACED_CAUSES
};

/**
 * struct rawpmu_context - an open device, a netlink socket, or the module's own
 * @ref: one for being open, and one for each struct rawpmu_thread
 * @release: frees the subsystems' memory after the last reference; may be NULL
 * @node: in rawpmu_contexts
 * @id: rises along that list
 * @account: of the user that it is charged to
 * @opener: pins the opening process's signal_struct
 * @uid: the opener's effective user
 * @comm: the opener's name
 * @pid_ns: the namespace of the ids in records
 * @is_kept: it is the module's own, for MSR writes that outlast their writer
 * @readers: those waiting in poll()
 * @wakeup: wakes them for a probe, which cannot take their lock
 * @features: the hooks of each feature that is set up, otherwise NULL
 * @following: it has the probes registered, and @features, @trace and @count are
 *	fixed. Once @had_threads is set, that lasts until it is closed.
 * @following_node: among such contexts; rawpmu_thread_lock
 * @attach_lock: held throughout an attach, so that a failed one undoes only its own work
 * @last_attach_id: numbers the attaches; @attach_lock
 * @threads: those attached; rawpmu_thread_lock
 * @nr_threads: those that have not yet ended
 * @had_threads: tells a context whose threads have all ended from a new one
 * @scope: NULL, or where its threads come from. It is set once, before any is linked.
 * @awaits_threads: its scope has not been closed
 * @incomplete: some thread that it should follow is not followed
 * @untraced: how many such threads there were, by cause
 * @trace: NULL, or what it traces. It is also fixed once @ring_mapped is set.
 * @ring_lock: keeps @trace from being ended while its ring is being mapped. The
 *	control worker only tries it.
 * @ring_mapped: the ring has been mapped
 * @count: NULL, or what it counts
 * @count_lock: for taking a reference to @count outside the control worker
 * @claims: how many times it has taken the claim
 * @asked_for_claim: one of those was RAWPMU_IOC_CLAIM
 * @saved_msrs: the registers that it has changed, oldest first
 */
struct rawpmu_context {
	struct kref ref;
	void (*release)(struct rawpmu_context *ctx);
	struct list_head node;
	u64 id;
	struct rawpmu_account *account;
	struct task_struct *opener;
	kuid_t uid;
	char comm[TASK_COMM_LEN];
	struct pid_namespace *pid_ns;
	bool is_kept;
	wait_queue_head_t readers;
	struct irq_work wakeup;

	/* task/ */
	const struct rawpmu_feature *features[RAWPMU_NR_FEATURES];
	bool following;
	struct list_head following_node;
	struct mutex attach_lock;
	u32 last_attach_id;
	struct list_head threads;
	atomic_t nr_threads;
	bool had_threads;
	struct rawpmu_scope *scope;
	bool awaits_threads;
	bool incomplete;
	atomic64_t untraced[RAWPMU_NR_UNTRACED_CAUSES];

	/* trace/ */
	struct rawpmu_trace *trace;
	struct mutex ring_lock;
	bool ring_mapped;

	/* count/ */
	struct rawpmu_count *count;
	raw_spinlock_t count_lock;

	/* claim/ */
	unsigned int claims;
	bool asked_for_claim;

	/* msr/ */
	struct list_head saved_msrs;
};

/* The open contexts; rawpmu_control_lock. */
extern struct list_head rawpmu_contexts;

/* Makes an empty context for the requester. Returns an ERR_PTR() on failure. */
struct rawpmu_context *rawpmu_context_create(void (*release)(struct rawpmu_context *ctx));

/* Passes on the @error of rawpmu_context_create(), with its cause in words. */
int rawpmu_refuse_context(struct rawpmu_request *req, int error);

/* Takes an emptied context off the list, under rawpmu_control_lock. The caller then puts it. */
void rawpmu_context_remove(struct rawpmu_context *ctx);

/* Never sleeps. */
void rawpmu_context_put(struct rawpmu_context *ctx);

/* Wakes the readers. Safe in a probe. */
static inline void rawpmu_context_wake(struct rawpmu_context *ctx)
{
	if (wq_has_sleeper(&ctx->readers))
		irq_work_queue(&ctx->wakeup);
}

#endif
