// SPDX-License-Identifier: GPL-2.0
/* Writes a syscall with its arguments, and its result. */
#include "common/escape.h"
#include "common/numbers.h"
#include "print/call.h"
#include "print/colour.h"
#include "print/sockaddr.h"
#include "print/syscall-signatures.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"
#include "syscall-abi.h"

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

char *put_copy(char *text, const struct record_args *args, enum record_arg kind)
{
	const struct rawpmu_arg *arg = &args->of[kind];

	if (!arg->data)
		return stpcpy(text, "???");
	text = put_colour(text, COLOUR_COPY);
	if (kind == ARG_ARGV)
		text = put_argv(text, *arg);
	else if (kind == ARG_SOCKADDR)
		text = put_cut_mark(put_sockaddr(text, arg), arg);
	else
		text = put_string(text, arg);
	return put_colour(text, COLOUR_NONE);
}

/* In some calls the register leads to a structure that points to the address. */
static char *put_pointee(char *text, const struct record_args *args, enum record_arg kind,
			 const struct rawpmu_syscall *call, const char *name)
{
	uint64_t address = call->args[args->of[kind].index];

	if (!args->of[kind].data)
		return address ? stpcpy(put_hex(text, address), " /* unread */") : stpcpy(text, "NULL");
	if (kind != ARG_SOCKADDR)
		return put_copy(text, args, kind);
	if (!strcmp(name, "socketcall"))
		return stpcpy(put_copy(stpcpy(text, "[..., "), args, kind), ", ...]");
	if (!strcmp(name, "sendmsg") || !strcmp(name, "recvmsg"))
		return stpcpy(put_copy(stpcpy(text, "{msg_name="), args, kind), ", ...}");
	if (strstr(name, "mmsg"))
		return stpcpy(put_copy(stpcpy(text, "[{msg_hdr={msg_name="), args, kind), ", ...}}, ...]");
	return put_copy(text, args, kind);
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

char *put_arguments(char *text, const struct rawpmu_syscall *call, const struct record_args *args)
{
	const struct syscall_signature *signature = syscall_signature(call);
	const bool is_32bit = abi_is_32bit(call->abi);
	const char *subcall = abi_has_subcalls(call->abi) ? rawpmu_syscall_subcall(call) : NULL;

	use_constants_of(call->abi);
	*text++ = '(';
	for (int i = 0; signature->letters[i]; i++) {
		enum record_arg kind = record_arg_at(args, i);
		char *start = i ? mempcpy(text, ", ", 2) : text;

		if (!i && subcall)
			text = stpcpy(start, subcall);
		else if (kind != NR_RECORD_ARGS)
			text = put_pointee(start, args, kind, call, signature->name);
		else if (signature->decoded->decoders[i])
			text = signature->decoded->decoders[i](start, call->args, i) ?: text;
		else
			text = put_register(start, signature->letters[i], call->args[i], is_32bit);
	}
	*text++ = ')';
	return text;
}

char *put_call(char *text, const struct rawpmu_record *record, const struct rawpmu_record *later)
{
	struct record_args args;

	find_record_args(&args, record);
	if (later)
		add_record_args(&args, later);
	text = put_syscall_name(put_colour(text, COLOUR_NAME), syscall_signature(&record->syscall));
	return put_arguments(put_colour(text, COLOUR_NONE), &record->syscall, &args);
}

char *put_result(char *text, const struct rawpmu_syscall *call)
{
	int error = rawpmu_syscall_errno(call);
	const char *name = error ? rawpmu_errno_name(error) : NULL, *meaning;

	text = stpcpy(text, " = ");
	if (!error && syscall_signature(call)->returns_address)
		return put_hex_or_zero(text, abi_is_32bit(call->abi) ? (uint32_t)call->ret : call->ret);
	if (!name)
		return put_signed(text, call->ret);
	meaning = strerrordesc_np(error);
	text = put_colour(text, COLOUR_FAILURE);
	text = stpcpy(meaning ? stpcpy(text, "-1 ") : stpcpy(text, "? "), name);
	text = stpcpy(stpcpy(stpcpy(text, " ("), meaning ?: "interrupted"), ")");
	return put_colour(text, COLOUR_NONE);
}
