/* SPDX-License-Identifier: GPL-2.0 */
/* Which arguments of which syscalls are shown by name. */
#ifndef DECODERS_H
#define DECODERS_H

#include <linux/types.h>
#include <stdbool.h>

#include "common/numbers.h"
#include "constants/constants.h"

/* A table of these ends with an empty entry, and the first that fits a call counts. */
struct decoded_call {
	char name[23];
	bool is_i386_only;
	/*
	 * Each writes args[index] and returns the end, or returns NULL if the other
	 * arguments say that the call ignores this one. A plain number has no decoder.
	 */
	char *(*decoders[6])(char *text, const __u64 *args, int index);
};

#define DECODE(name, ...)	{ #name, false, { __VA_ARGS__ } }
#define DECODE_I386(name, ...)	{ #name, true, { __VA_ARGS__ } }

extern const struct decoded_call file_calls[], memory_calls[], network_calls[], process_calls[];

/* Each defines a decoder from a list of constants. */
#define DEFINE_DECODER(name, put, type, ...)					\
	static const struct constant name##_names[] = { __VA_ARGS__, {} };	\
										\
	static char *name(char *text, const __u64 *args, int index)		\
	{									\
		return put(text, name##_names, (type)args[index]);		\
	}
#define CHOICE(name, ...)	DEFINE_DECODER(name, put_choice, int, __VA_ARGS__)
#define HEX_CHOICE(name, ...)	DEFINE_DECODER(name, put_hex_choice, uint32_t, __VA_ARGS__)
#define FLAGS(name, ...)	DEFINE_DECODER(name, put_flag_set, uint32_t, __VA_ARGS__)
#define LONG_FLAGS(name, ...)	DEFINE_DECODER(name, put_flag_set, uint64_t, __VA_ARGS__)

static inline char *pointer(char *text, const __u64 *args, int index)
{
	return args[index] ? put_hex(text, args[index]) : stpcpy(text, "NULL");
}

#endif /* DECODERS_H */
