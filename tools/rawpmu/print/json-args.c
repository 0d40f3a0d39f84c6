// SPDX-License-Identifier: GPL-2.0
/* Writes paths, argv and socket addresses as JSON. */
#include <sys/param.h>
#include <sys/socket.h>

#include "common/numbers.h"
#include "print/json-args.h"
#include "print/record-args.h"
#include "rawpmu-words.h"

static const char keys[NR_RECORD_ARGS][16] = {
	[ARG_PATH] = "path", [ARG_PATH2] = "path2", [ARG_ARGV] = "argv", [ARG_SOCKADDR] = "sockaddr",
};

/* Clears is_exact if the string is not UTF-8, so that JSON cannot give its bytes back. */
static inline char *put_string(char *text, const char *string, size_t length, bool *is_exact)
{
	char *end;

	if (!string)
		return stpcpy(text, "null");
	*text++ = '"';
	end = put_json_escaped(text, string);
	if ((size_t)(end - text) != length && !is_utf8(string))
		*is_exact = false;
	*end++ = '"';
	return end;
}

static char *put_hex_string(char *text, const char *bytes, size_t size)
{
	return bytes ? stpcpy(put_hex_bytes(stpcpy(text, "\""), bytes, size), "\"") : stpcpy(text, "null");
}

static inline char *put_path(char *text, const struct rawpmu_arg *path, const char *hex_key)
{
	bool is_exact = true;

	text = put_string(text, path->data, path->size - 1, &is_exact);
	return is_exact ? text : put_hex_string(stpcpy(text, hex_key), path->data, path->size - 1);
}

/* The argv also gets the mark if one of its strings is cut. */
static char *put_argv(char *text, struct rawpmu_arg *argv)
{
	struct rawpmu_arg rest = *argv, string;
	bool is_exact = true;

	if (!argv->data)
		return stpcpy(text, "null");
	*text++ = '[';
	while (rawpmu_argv_take(&rest, &string))
		text = stpcpy(put_string(text, string.data, string.size - 1, &is_exact), ",");
	argv->flags = rawpmu_argv_flags(argv);
	text = stpcpy(text - (text[-1] == ','), "]");
	if (is_exact)
		return text;

	text = stpcpy(text, ",\"argv_hex\":[");
	for (rest = *argv; rawpmu_argv_take(&rest, &string);)
		text = stpcpy(put_hex_string(text, string.data, string.size - 1), ",");
	return stpcpy(text - 1, "]");
}

static char *put_address(char *text, const struct rawpmu_arg *arg)
{
	const size_t start = sizeof(sa_family_t), size = MIN(arg->size, RAWPMU_MAX_SOCKADDR_SIZE);
	struct rawpmu_sockaddr parts;
	bool is_exact;

	if (!arg->data)
		return stpcpy(text, "null");
	if (size < start)
		return stpcpy(text, "{\"family\":null}");
	rawpmu_sockaddr_split(arg, &parts);
	is_exact = parts.is_exact;

	text = stpcpy(stpcpy(stpcpy(text, "{\"family\":\""), parts.family), "\"");
	if (parts.addr[0])
		text = put_string(stpcpy(text, ",\"addr\":"), parts.addr, strlen(parts.addr), &is_exact);
	if (parts.port >= 0)
		text = put_unsigned(stpcpy(text, ",\"port\":"), parts.port);
	if (parts.scope_id)
		text = put_unsigned(stpcpy(text, ",\"scope_id\":"), parts.scope_id);
	if (parts.groups)
		text = put_unsigned(stpcpy(text, ",\"groups\":"), parts.groups);
	if (parts.is_abstract)
		text = stpcpy(text, ",\"abstract\":true");
	if (!is_exact && size > start)
		text = put_hex_string(stpcpy(text, ",\"hex\":"), arg->data + start, size - start);
	return stpcpy(text, "}");
}

/* Lists the keys of the arguments that have the flag, if any has. */
static char *put_marked(char *text, const char *start, const struct record_args *args,
			unsigned int flag)
{
	const char *before = start;

	for (enum record_arg kind = 0; kind < NR_RECORD_ARGS; kind++) {
		if (has_record_arg(args, kind) && (args->of[kind].flags & flag)) {
			text = stpcpy(stpcpy(stpcpy(stpcpy(text, before), "\""), keys[kind]), "\"");
			before = ",";
		}
	}
	return before == start ? text : stpcpy(text, "]");
}

char *put_json_payloads(char *text, const struct rawpmu_record *record)
{
	struct record_args args;
	unsigned int flags = 0;

	find_record_args(&args, record);
	if (has_record_arg(&args, ARG_PATH)) {
		text = put_path(stpcpy(text, ",\"path\":"), &args.of[ARG_PATH], ",\"path_hex\":");
		flags |= args.of[ARG_PATH].flags;
	}
	if (has_record_arg(&args, ARG_PATH2)) {
		text = put_path(stpcpy(text, ",\"path2\":"), &args.of[ARG_PATH2], ",\"path2_hex\":");
		flags |= args.of[ARG_PATH2].flags;
	}
	if (has_record_arg(&args, ARG_ARGV)) {
		text = put_argv(stpcpy(text, ",\"argv\":"), &args.of[ARG_ARGV]);
		flags |= args.of[ARG_ARGV].flags;
	}
	if (has_record_arg(&args, ARG_SOCKADDR)) {
		text = put_address(stpcpy(text, ",\"sockaddr\":"), &args.of[ARG_SOCKADDR]);
		flags |= args.of[ARG_SOCKADDR].flags;
	}
	if (!flags)
		return text;
	if (flags & RAWPMU_ARG_SCRIPT)
		text = stpcpy(text, ",\"script\":true");
	text = put_marked(text, ",\"cut\":[", &args, RAWPMU_ARG_CUT);
	text = put_marked(text, ",\"pending\":[", &args, RAWPMU_ARG_PENDING);
	return put_marked(text, ",\"late\":[", &args, RAWPMU_ARG_LATE);
}
