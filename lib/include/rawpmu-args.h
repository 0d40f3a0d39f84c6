/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Arguments and identities in records
 *
 * With %RAWPMU_TRACE_ARGS, a syscall's records carry copies of its paths, its
 * socket address and its argv. With %RAWPMU_TRACE_IDENTITY they say who made it.
 *
 *	struct rawpmu_arg path;
 *
 *	if (rawpmu_record_arg(record, RAWPMU_PAYLOAD_PATH, &path) && path.data)
 *		printf("%s%s\n", path.data, path.flags & RAWPMU_ARG_CUT ? "..." : "");
 *
 * The traced program chooses these bytes, so escape them before a terminal sees
 * them. These calls are inline, and safe on a damaged record.
 */
#ifndef RAWPMU_ARGS_H
#define RAWPMU_ARGS_H

#include <stdbool.h>
#include <string.h>

#include <rawpmu.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * struct rawpmu_arg - an argument of a syscall, or one string of an argv
 * @data: part of the record, or NULL if it could not be read. A path and a string of
 *	an argv end in NUL. A socket address is not aligned, so copy it out.
 * @size: the bytes at @data, with that NUL
 * @index: which of the syscall's args leads to it
 * @flags: RAWPMU_ARG_*
 *
 * Callers allocate it, so it is frozen.
 */
struct rawpmu_arg {
	const char *data;
	uint32_t size;
	uint8_t index;
	uint8_t flags;
};

/**
 * rawpmu_payload_arg() - take a payload as an argument
 * @payload: from rawpmu_next_payload()
 * @arg: gets the argument
 *
 * Return: false if the payload is no argument, or is damaged.
 */
static inline bool rawpmu_payload_arg(const struct rawpmu_payload *payload, struct rawpmu_arg *arg)
{
	const struct rawpmu_argument *argument =
		(const struct rawpmu_argument *)rawpmu_payload_data(payload);

	if (payload->type < RAWPMU_PAYLOAD_PATH || payload->type > RAWPMU_PAYLOAD_SOCKADDR ||
	    payload->size < sizeof(*argument) || payload->size > RAWPMU_MAX_ARGS_SIZE)
		return false;
	arg->index = argument->index;
	arg->flags = argument->flags;
	arg->data = arg->flags & RAWPMU_ARG_UNREAD ? NULL : argument->data;
	arg->size = arg->data ? payload->size - (uint32_t)sizeof(*argument) : 0;
	if (!arg->data || payload->type == RAWPMU_PAYLOAD_SOCKADDR)
		return true;
	return arg->size ? !arg->data[arg->size - 1] : payload->type == RAWPMU_PAYLOAD_ARGV;
}

/**
 * rawpmu_record_arg() - find an argument in a record
 * @record: a whole record
 * @type: %RAWPMU_PAYLOAD_PATH, %RAWPMU_PAYLOAD_PATH2, %RAWPMU_PAYLOAD_ARGV or
 *	%RAWPMU_PAYLOAD_SOCKADDR
 * @arg: gets the argument
 *
 * Return: whether the record has one.
 */
static inline bool rawpmu_record_arg(const struct rawpmu_record *record,
				     enum rawpmu_payload_type type, struct rawpmu_arg *arg)
{
	const struct rawpmu_payload *payload = NULL;

	while ((payload = rawpmu_next_payload(record, payload))) {
		if (payload->type == (uint32_t)type)
			return rawpmu_payload_arg(payload, arg);
	}
	return false;
}

/**
 * rawpmu_argv_take() - take the first string from an argv
 * @argv: an argument of the type %RAWPMU_PAYLOAD_ARGV, which loses that string
 * @string: gets the string, with its own %RAWPMU_ARG_CUT or %RAWPMU_ARG_UNREAD
 *
 * Return: false if none is left.
 */
static inline bool rawpmu_argv_take(struct rawpmu_arg *argv, struct rawpmu_arg *string)
{
	uint32_t size;

	if (argv->size < 2)
		return false;
	size = (uint32_t)strlen(argv->data + 1) + 1;
	string->index = argv->index;
	string->flags = (uint8_t)argv->data[0];
	string->data = string->flags & RAWPMU_ARG_UNREAD ? NULL : argv->data + 1;
	string->size = string->data ? size : 0;
	argv->data += 1 + size;
	argv->size -= 1 + size;
	return true;
}

/**
 * rawpmu_argv_flags() - get the flags of an argv as a whole
 * @argv: an argument of the type %RAWPMU_PAYLOAD_ARGV
 *
 * Return: its flags, with %RAWPMU_ARG_CUT also if one of its strings is cut.
 */
static inline uint8_t rawpmu_argv_flags(const struct rawpmu_arg *argv)
{
	struct rawpmu_arg rest = *argv, string;
	uint8_t flags = argv->flags;

	while (rawpmu_argv_take(&rest, &string))
		flags |= string.flags & RAWPMU_ARG_CUT;
	return flags;
}

/**
 * rawpmu_record_identity() - find a thread's new name and user in a record
 * @record: a whole record
 *
 * rawpmu_source_identity() has them for every record.
 *
 * Return: part of @record; or NULL, if they are as in the thread's previous record.
 */
static inline const struct rawpmu_identity *
rawpmu_record_identity(const struct rawpmu_record *record)
{
	const struct rawpmu_payload *payload = rawpmu_next_payload(record, NULL);
	const struct rawpmu_identity *identity;

	if (!payload || payload->type != RAWPMU_PAYLOAD_IDENTITY || payload->size < sizeof(*identity))
		return NULL;
	identity = (const struct rawpmu_identity *)rawpmu_payload_data(payload);
	return identity->comm[sizeof(identity->comm) - 1] ? NULL : identity;
}

#ifdef __cplusplus
}
#endif

#endif /* RAWPMU_ARGS_H */
