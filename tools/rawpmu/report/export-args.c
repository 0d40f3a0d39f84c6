// SPDX-License-Identifier: GPL-2.0
/* Writes the copies of a syscall's arguments, without the rest of the call. */
#include "common/escape.h"
#include "print/call.h"
#include "print/sockaddr.h"
#include "report/export-args.h"

const char *argument_name(enum record_arg kind)
{
	static const char *const names[NR_RECORD_ARGS] = {
		[ARG_PATH] = "path", [ARG_PATH2] = "path2", [ARG_ARGV] = "argv", [ARG_SOCKADDR] = "sockaddr",
	};

	return names[kind];
}

unsigned int arguments_flags(const struct record_args *args)
{
	struct rawpmu_arg argv = {}, string;
	unsigned int flags = 0;

	for (unsigned int left = args->present; left; left &= left - 1)
		flags |= args->of[__builtin_ctz(left)].flags;
	if (has_record_arg(args, ARG_ARGV))
		argv = args->of[ARG_ARGV];
	while (rawpmu_argv_take(&argv, &string))
		flags |= string.flags;
	return flags;
}

char *put_bare_argument(char *text, enum record_arg kind, const struct rawpmu_arg *arg)
{
	return kind == ARG_SOCKADDR ? put_short_sockaddr(text, arg) : put_escaped(text, arg->data);
}

static char *put_value(char *text, const struct record_args *args, enum record_arg kind)
{
	const struct rawpmu_arg *arg = &args->of[kind];

	if (kind != ARG_SOCKADDR || !arg->data)
		return put_copy(text, args, kind);
	text = put_short_sockaddr(stpcpy(text, "\""), arg);
	return stpcpy(text, arg->flags & RAWPMU_ARG_CUT ? "\"..." : "\"");
}

char *put_named_arguments(char *text, const struct record_args *args)
{
	const char *before = "";

	for (enum record_arg kind = 0; kind < NR_RECORD_ARGS; kind++) {
		if (!has_record_arg(args, kind))
			continue;
		text = stpcpy(stpcpy(stpcpy(text, before), argument_name(kind)), "=");
		text = put_value(text, args, kind);
		before = " ";
	}
	return text;
}
