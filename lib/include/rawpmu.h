/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * librawpmu: a thin layer over /dev/rawpmu and its netlink family.
 *
 * A call that fails returns -1 or NULL and sets errno, and rawpmu_error() says
 * why. It leaves nothing half done, so it may be tried again. Threads may share
 * a context, but only one at a time may read records.
 */
#ifndef RAWPMU_H
#define RAWPMU_H

#include <linux/rawpmu.h>
#include <linux/rawpmu_netlink.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* A context. Only rawpmu_open() makes one: the rest of it is private. */
struct rawpmu {
	int fd;		/* for poll(); close-on-exec */
};

/* The calling thread's latest failure: one line with the cause and the fix. */
const char *rawpmu_error(void);

struct rawpmu *rawpmu_open(void);

/* Undoes all that the context set up. Accepts NULL. */
void rawpmu_close(struct rawpmu *pmu);

/*
 * Says what to record, once, before attaching. NULL asks for every syscall
 * with its user-mode branches. Set config->size; the values in use are written
 * back.
 */
int rawpmu_trace(struct rawpmu *pmu, struct rawpmu_trace_config *config);

/* Adds a syscall to the chosen ones. Until the first, all are recorded. */
int rawpmu_choose_syscall(struct rawpmu_trace_config *config,
			  enum rawpmu_abi abi, int nr);

/* tid 0 is the caller. flags are RAWPMU_ATTACH_*. */
int rawpmu_attach(struct rawpmu *pmu, pid_t tid, unsigned int flags);

/* Lets go of every thread. Unread records stay readable. */
int rawpmu_detach(struct rawpmu *pmu);

/* How many threads the context has failed to follow so far, by cause. */
int rawpmu_get_untraced(struct rawpmu *pmu, struct rawpmu_untraced *untraced);

#define RAWPMU_EXEC_FAILED	(-2)

/*
 * Runs a command, found through PATH, and attaches it from its exec on, unless
 * pmu is NULL. If given, prepare(arg) runs in the child just before the exec
 * and returns 0, or -1 with errno set. It must not wait for the parent.
 *
 * Returns the child's pid for the caller to wait for, RAWPMU_EXEC_FAILED with
 * errno from the exec, or -1.
 */
pid_t rawpmu_spawn(struct rawpmu *pmu, char *const argv[],
		   int (*prepare)(void *arg), void *arg);

/*
 * Takes the next record, which stays valid until the next call. Waits up to
 * timeout_ms, or for ever if that is negative.
 *
 * Returns 1; 0 once the last thread has ended and all was read; or -1, with
 * EAGAIN for a timeout and EINTR for a signal.
 */
int rawpmu_read(struct rawpmu *pmu, const struct rawpmu_record **record,
		int timeout_ms);

/* record->nr_branches of them, newest first. */
static inline const struct rawpmu_branch *
rawpmu_branches(const struct rawpmu_record *record)
{
	return (const struct rawpmu_branch *)(record + 1);
}

/* One for each branch, or NULL without RAWPMU_TRACE_TIMING. */
static inline const struct rawpmu_timing *
rawpmu_timings(const struct rawpmu_record *record)
{
	if (!(record->flags & RAWPMU_FLAG_TIMING))
		return NULL;
	return (const struct rawpmu_timing *)(rawpmu_branches(record) +
					      record->nr_branches);
}

/* The name in a MAP record. */
static inline const char *rawpmu_map_name(const struct rawpmu_record *record)
{
	return (const char *)(record + 1);
}

/**
 * rawpmu_next_payload() - walk the payloads of a record
 * @record: a record, all of whose &rawpmu_record.size bytes are readable
 * @previous: what the last call returned for @record, or NULL to start
 *
 * Skip payloads whose type you do not know. The walk never leaves the record or
 * enters its counts, even if the record is damaged. A payload is part of
 * @record, and valid for as long.
 *
 * Return: the next payload, or NULL if there is none or it does not fit.
 */
static inline const struct rawpmu_payload *
rawpmu_next_payload(const struct rawpmu_record *record, const struct rawpmu_payload *previous)
{
	const char *bytes = (const char *)record;
	uint64_t counts = (uint64_t)record->nr_counts * sizeof(uint64_t);
	uint64_t at = sizeof(*record);
	const struct rawpmu_payload *payload;

	if (!(record->flags & RAWPMU_FLAG_PAYLOAD))
		return NULL;
	if (previous) {
		at = (uint64_t)((const char *)(previous + 1) - bytes) + previous->size;
	} else if (record->type == RAWPMU_RECORD_MAP) {
		while (at < record->size && bytes[at])
			at++;
		at++;
	} else {
		at += record->nr_branches * sizeof(struct rawpmu_branch);
		if (record->flags & RAWPMU_FLAG_TIMING)
			at += record->nr_branches * sizeof(struct rawpmu_timing);
	}
	at = (at + 7) / 8 * 8;

	if (at + sizeof(*payload) + counts > record->size)
		return NULL;
	payload = (const struct rawpmu_payload *)(const void *)(bytes + at);
	return at + sizeof(*payload) + payload->size + counts > record->size ? NULL : payload;
}

/**
 * rawpmu_payload_data() - find the data of a payload
 * @payload: from rawpmu_next_payload()
 *
 * Return: its &rawpmu_payload.size bytes, which are aligned to 8 and part of the record.
 */
static inline const void *rawpmu_payload_data(const struct rawpmu_payload *payload)
{
	return payload + 1;
}

/*
 * Opens the file of the MAP record that rawpmu_read() just returned, wherever
 * it is and even if its process is gone. The caller closes the descriptor.
 */
int rawpmu_open_mapped(struct rawpmu *pmu, const struct rawpmu_record *record);

/*
 * The history of a thread that any context traces, whether it runs, sleeps or
 * is stopped. The context need not have been set up for tracing.
 */
int rawpmu_snapshot(struct rawpmu *pmu, pid_t tid,
		    struct rawpmu_snapshot *snapshot);

/* For the inline calls: notes a refused request's cause and returns -1. */
int rawpmu_request_failed(struct rawpmu *pmu, int error);

/*
 * The calling thread's history now. It enters the kernel without a branch, so
 * the newest one is the caller's own.
 */
static inline __attribute__((__always_inline__)) int
rawpmu_snapshot_self(struct rawpmu *pmu, struct rawpmu_snapshot *snapshot)
{
	struct rawpmu_snapshot_request request = {
		sizeof(request), 0, (uintptr_t)snapshot, sizeof(*snapshot), 0
	};
	long ret = SYS_ioctl;

	__asm__ __volatile__("syscall"
			     : "+a"(ret), "=m"(*snapshot)
			     : "D"((long)pmu->fd), "S"((long)RAWPMU_IOC_SNAPSHOT),
			       "d"(&request)
			     : "rcx", "r11", "memory");
	return ret < 0 ? rawpmu_request_failed(pmu, (int)-ret) : 0;
}

/* The library owns the next two structures, and adds fields only at the end. */
struct rawpmu_caps {
	enum rawpmu_recorder recorder;
	uint32_t depth;
	uint32_t filters;	/* RAWPMU_BRANCH_* */
	uint32_t timing;	/* RAWPMU_TIMING_CAP_* */
	char no_recorder_reason[RAWPMU_WHY_SIZE];
	uint32_t claim;		/* RAWPMU_CLAIM_STATE_* */
};

struct rawpmu_context_info {
	uint64_t id;
	uint32_t pid;		/* 0 if gone, or outside our PID namespace */
	uint32_t uid;
	char comm[16];
	uint32_t threads;
	uint32_t filter;	/* 0 if the context does not trace */
	uint32_t depth;
	uint32_t ring_size;
	uint64_t records;
	uint64_t lost;
	uint32_t claim;		/* RAWPMU_CLAIM_STATE_* */
	uint8_t kept;		/* the module's own, for RAWPMU_MSR_KEEP */
};

/* Needs no context and no permission. The caller free()s the result. */
struct rawpmu_caps *rawpmu_get_caps(void);

/* Visits the caller's open contexts, or with CAP_SYS_ADMIN everyone's. */
int rawpmu_list_contexts(void (*visit)(const struct rawpmu_context_info *info,
				       void *arg), void *arg);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_H */
