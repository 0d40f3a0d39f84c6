/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's name and users, which go in a record only when they have changed. */
#ifndef RAWPMU_TRACE_IDENTITY_H
#define RAWPMU_TRACE_IDENTITY_H

#include <linux/cred.h>

#include "trace.h"

/* With the payload's head. */
#define RAWPMU_IDENTITY_SIZE	(sizeof(struct rawpmu_payload) + sizeof(struct rawpmu_identity))

/*
 * Makes the thread's next record report them, since no name lacks its last NUL. A thread's
 * users change only by its own exec or setuid call, and those come here.
 */
static inline void rawpmu_identity_forget(struct rawpmu_traced *traced)
{
	traced->identity.comm[TASK_COMM_LEN - 1] = '?';
}

static inline bool rawpmu_identity_forgotten(const struct rawpmu_traced *traced)
{
	return traced->identity.comm[TASK_COMM_LEN - 1];
}

/* These two are for the current task, which another thread may be renaming. */
static __always_inline bool rawpmu_identity_changed(const struct rawpmu_traced *traced)
{
	const u64 *comm = (const void *)current->comm, *seen = (const void *)traced->identity.comm;

	static_assert(TASK_COMM_LEN == 2 * sizeof(u64));
	/* A rename that this misses shows in the next record. */
	return data_race(comm[0] != seen[0] || comm[1] != seen[1]);
}

static inline void rawpmu_identity_update(struct rawpmu_traced *traced)
{
	const struct cred *cred = current_real_cred();

	traced->identity.uid = cred->uid;
	traced->identity.euid = cred->euid;
	memcpy(traced->identity.comm, current->comm, TASK_COMM_LEN);
}

/* Writes the payload, and never reads @out. */
static inline void rawpmu_identity_write(const struct rawpmu_traced *traced, void *out)
{
	struct user_namespace *user_ns = traced->trace->user_ns;
	struct {
		struct rawpmu_payload head;
		struct rawpmu_identity data;
	} payload = {
		.head = { RAWPMU_PAYLOAD_IDENTITY, sizeof(payload.data) },
		.data.uid = from_kuid_munged(user_ns, traced->identity.uid),
		.data.euid = from_kuid_munged(user_ns, traced->identity.euid),
	};

	strscpy_pad(payload.data.comm, traced->identity.comm, sizeof(payload.data.comm));
	memcpy(out, &payload, sizeof(payload));
}

#endif
