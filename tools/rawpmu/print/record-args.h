/* SPDX-License-Identifier: GPL-2.0 */
/* The copies of a syscall's arguments, gathered in one pass over a record's payloads. */
#ifndef RECORD_ARGS_H
#define RECORD_ARGS_H

#include "rawpmu-args.h"

#define NR_REGISTERS	6

/* In the order of their payloads' types. */
enum record_arg { ARG_PATH, ARG_PATH2, ARG_ARGV, ARG_SOCKADDR, NR_RECORD_ARGS };

struct record_args {
	unsigned int present;	/* a bit for each that is set below */
	struct rawpmu_arg of[NR_RECORD_ARGS];
};

static inline bool has_record_arg(const struct record_args *args, enum record_arg kind)
{
	return args->present & 1U << kind;
}

/* The record's arguments replace earlier ones, unless they are unread or an interpreter's argv. */
static inline void add_record_args(struct record_args *args, const struct rawpmu_record *record)
{
	const struct rawpmu_payload *payload = NULL;
	struct rawpmu_arg arg;

	while ((payload = rawpmu_next_payload(record, payload))) {
		enum record_arg kind = payload->type - RAWPMU_PAYLOAD_PATH;

		if (!rawpmu_payload_arg(payload, &arg) || arg.index >= NR_REGISTERS)
			continue;
		if ((arg.data && !(arg.flags & RAWPMU_ARG_SCRIPT)) || !has_record_arg(args, kind))
			args->of[kind] = arg;
		args->present |= 1U << kind;
	}
}

static inline void find_record_args(struct record_args *args, const struct rawpmu_record *record)
{
	args->present = 0;
	if (record->flags & RAWPMU_FLAG_PAYLOAD)
		add_record_args(args, record);
}

/* Which of them the syscall's argument with this index leads to, or NR_RECORD_ARGS. */
static inline enum record_arg record_arg_at(const struct record_args *args, unsigned int index)
{
	for (unsigned int left = args->present; left; left &= left - 1) {
		if (args->of[__builtin_ctz(left)].index == index)
			return __builtin_ctz(left);
	}
	return NR_RECORD_ARGS;
}

#endif /* RECORD_ARGS_H */
