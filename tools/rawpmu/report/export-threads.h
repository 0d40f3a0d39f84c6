/* SPDX-License-Identifier: GPL-2.0 */
/* Follows a trace's threads, and joins each syscall's entry and exit. There is one trace at a time. */
#ifndef EXPORT_THREADS_H
#define EXPORT_THREADS_H

#include "print/record-args.h"
#include "rawpmu-file.h"

#define COMM_SIZE	sizeof(((struct rawpmu_identity *)0)->comm)

/* A name that is not known is empty. */
struct thread_names {
	char process[COMM_SIZE];
	char thread[COMM_SIZE];
};

struct whole_call {
	/* The ENTER, or the EXIT if the trace has no entry. The next four belong to it. */
	const struct rawpmu_record *first;
	const struct rawpmu_places *places;
	uint64_t history_id;
	struct thread_names names;
	int64_t uid;				/* -1 if it is not known */
	const struct rawpmu_record *exit;	/* or NULL */
	const struct rawpmu_record *later;	/* the EXEC or else the EXIT, or NULL */
	/* Until its exit, or the end of its thread or of the trace. -1 if it is not known. */
	int64_t duration_ns;
};

static inline void find_call_args(struct record_args *args, const struct whole_call *call)
{
	find_record_args(args, call->first);
	if (call->later)
		add_record_args(args, call->later);
}

struct thread_handler {
	/* Comes when a chosen call has ended, or when its exit can no longer come. */
	void (*call)(const struct whole_call *call);
	/* These two may be NULL. Each comes once, with the last name, if a record was chosen. */
	void (*thread_ended)(uint32_t pid, uint32_t tid, const char *name);
	void (*process_ended)(uint32_t pid, const char *name);
};

void threads_begin(const struct thread_handler *handler, const struct rawpmu_file_info *info);

/* Takes every record. */
void threads_add(const struct rawpmu_record *record, const struct rawpmu_places *places,
		 bool is_chosen);

/* Ends the calls and threads that are left. */
void threads_end(void);

#endif /* EXPORT_THREADS_H */
