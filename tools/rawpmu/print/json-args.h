/* SPDX-License-Identifier: GPL-2.0 */
/* The JSON keys for what a record has copied of a syscall's arguments. */
#ifndef JSON_ARGS_H
#define JSON_ARGS_H

#include "common/escape.h"
#include "rawpmu.h"

/* The most that a byte of the record becomes: an escape, and two digits of hex. */
#define JSON_ARG_GROWTH	(LONGEST_ESCAPE + 2)

char *put_json_payloads(char *text, const struct rawpmu_record *record);

/* Each key comes after a comma. Returns the end, with no NUL. */
static inline char *put_json_args(char *text, const struct rawpmu_record *record)
{
	return record->flags & RAWPMU_FLAG_PAYLOAD ? put_json_payloads(text, record) : text;
}

#endif /* JSON_ARGS_H */
