// SPDX-License-Identifier: GPL-2.0
/* Writes a syscall with its arguments, and its result. */
#include "common/escape.h"
#include "common/numbers.h"
#include "print/call.h"
#include "print/record-args.h"
#include "print/record-names.h"
#include "print/sockaddr.h"
#include "print/syscall-signatures.h"
#include "rawpmu-syscalls.h"

static char *put_cut_mark(char *text, const struct rawpmu_arg *arg)
{
	return arg->flags & RAWPMU_ARG_CUT ? stpcpy(text, "...") : text;
}

static char *put_string(char *text, const struct rawpmu_arg *string)
{
	return put_cut_mark(stpcpy(put_escaped(stpcpy(text, "\""), string->data), "\""), string);
}

static char *put_argv(char *text, struct rawpmu_arg argv)
{
	struct rawpmu_arg string;
	const char *before = "";

	*text++ = '[';
	for (; rawpmu_argv_take(&argv, &string); before = ", ") {
		text = stpcpy(text, before);
		text = string.data ? put_string(text, &string) : stpcpy(text, "???");
	}
	if (argv.flags & RAWPMU_ARG_CUT)
		text = stpcpy(stpcpy(text, before), "...");
	return stpcpy(text, "]");
}

static char *put_copy(char *text, const struct record_args *args, enum record_arg kind,
		      const struct rawpmu_syscall *call)
{
	const struct rawpmu_arg *arg = &args->of[kind];
	uint64_t pointer = call->args[arg->index];

	if (!arg->data)
		return pointer ? stpcpy(put_hex(text, pointer), " /* unread */") : stpcpy(text, "NULL");
	if (kind == ARG_ARGV)
		return put_argv(text, *arg);
	if (kind == ARG_SOCKADDR)
		return put_cut_mark(put_sockaddr(text, arg), arg);
	return put_string(text, arg);
}

static char *put_register(char *text, char letter, uint64_t value, bool is_32bit)
{
	switch (letter) {
	case 'd':
		return put_signed(text, (int)value);
	case 'o':
		return put_octal(text, value);
	case 'x':
		return put_hex_or_zero(text, (unsigned int)value);
	case 'l':
		return put_signed(text, is_32bit ? (int)value : (int64_t)value);
	case 'u':
		return put_unsigned(text, value);
	default:
		return put_hex_or_zero(text, value);
	}
}

char *put_call(char *text, const struct rawpmu_record *record, const struct rawpmu_record *later)
{
	const struct rawpmu_syscall *call = &record->syscall;
	const struct syscall_signature *signature = syscall_signature(call);
	const char *subcall = rawpmu_syscall_subcall(call);
	struct record_args args;

	find_record_args(&args, record);
	if (later)
		add_record_args(&args, later);
	text = stpcpy(put_syscall_name(text, signature), "(");
	for (int i = 0; signature->letters[i]; i++) {
		enum record_arg kind = record_arg_at(&args, i);

		if (i)
			text = stpcpy(text, ", ");
		if (kind != NR_RECORD_ARGS)
			text = put_copy(text, &args, kind, call);
		else if (!i && subcall)
			text = stpcpy(text, subcall);
		else
			text = put_register(text, signature->letters[i], call->args[i],
					    call->abi == RAWPMU_ABI_I386);
	}
	return stpcpy(text, ")");
}

char *put_result(char *text, const struct rawpmu_syscall *call)
{
	int error = syscall_error(call);
	const char *name = error ? error_name(error) : NULL, *meaning;

	text = stpcpy(text, " = ");
	if (!error && syscall_signature(call)->returns_address)
		return put_hex_or_zero(text, call->abi == RAWPMU_ABI_I386 ? (uint32_t)call->ret :
									    call->ret);
	if (!name)
		return put_signed(text, call->ret);
	meaning = strerrordesc_np(error);
	text = stpcpy(meaning ? stpcpy(text, "-1 ") : stpcpy(text, "? "), name);
	return stpcpy(stpcpy(stpcpy(text, " ("), meaning ?: "interrupted"), ")");
}
