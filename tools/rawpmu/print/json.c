// SPDX-License-Identifier: GPL-2.0
/* Prints a JSON object for each record. jansson is too slow for branches, and only escapes. */
#include <string.h>

#include "array-size.h"
#include "common/escape.h"
#include "common/untraced.h"
#include "print/places.h"
#include "print/printer.h"
#include "print/record-counts.h"
#include "print/record-names.h"
#include "rawpmu-syscalls.h"

static const char *boolean(bool value)
{
	return value ? "true" : "false";
}

static void print_syscall(FILE *file, const struct rawpmu_record *record)
{
	const struct rawpmu_syscall *call = &record->syscall;
	const char *subcall = rawpmu_syscall_subcall(call);
	char args[ARRAY_SIZE(call->args) * (HEX_SIZE + sizeof("\",\""))];
	char *end = args;

	for (size_t i = 0; i < ARRAY_SIZE(call->args); i++)
		end = put_hex(stpcpy(end, i ? "\",\"" : ""), call->args[i]);
	*end = '\0';
	fprintf(file, ",\"nr\":%d,\"name\":\"%s\",\"abi\":\"%s\",\"args\":[\"%s\"]", call->nr,
		rawpmu_syscall_name(call->abi, call->nr), rawpmu_abi_name(call->abi), args);
	if (subcall)
		fprintf(file, ",\"subcall\":\"%s\"", subcall);
	if (record->type != RAWPMU_RECORD_EXIT)
		return;

	fprintf(file, ",\"ret\":%lld", call->ret);
	if (syscall_error(call) && error_name(syscall_error(call)))
		fprintf(file, ",\"error\":\"%s\"", error_name(syscall_error(call)));
}

static void print_exec(FILE *file, const struct rawpmu_exec *exec)
{
	char comm[sizeof(exec->comm) + 1] = {};

	memcpy(comm, exec->comm, sizeof(exec->comm));
	fprintf(file, ",\"old_tid\":%u,\"comm\":", exec->old_tid);
	print_json(file, json_text(comm));
}

static void print_map(FILE *file, const struct rawpmu_record *record,
		      const struct rawpmu_places *places)
{
	const struct rawpmu_map *map = &record->map;

	fprintf(file, ",\"start\":\"0x%llx\",\"end\":\"0x%llx\",\"gone\":%s", map->start, map->end,
		boolean(map->flags & RAWPMU_MAP_GONE));
	if (map->flags & RAWPMU_MAP_GONE)
		return;
	fputs(",\"path\":", file);
	print_json(file, json_text(*rawpmu_map_name(record) ? rawpmu_map_name(record) : "[anon]"));
	fprintf(file, ",\"offset\":\"0x%llx\",\"writable\":%s,\"shared\":%s,\"unlinked\":%s",
		map->offset, boolean(map->flags & RAWPMU_MAP_WRITABLE),
		boolean(map->flags & RAWPMU_MAP_SHARED), boolean(map->flags & RAWPMU_MAP_UNLINKED));
	if (!places || !places->mapped->build_id_size)
		return;
	fputs(",\"build_id\":\"", file);
	for (uint32_t i = 0; i < places->mapped->build_id_size; i++)
		fprintf(file, "%02x", places->mapped->build_id[i]);
	putc('"', file);
}

static void print_details(FILE *file, const struct rawpmu_record *record,
			  const struct rawpmu_places *places)
{
	switch (record->type) {
	case RAWPMU_RECORD_ENTER:
	case RAWPMU_RECORD_EXIT:
		print_syscall(file, record);
		break;
	case RAWPMU_RECORD_FORK:
		fprintf(file, ",\"child\":%u,\"thread\":%s,\"followed\":%s", record->fork.child,
			boolean(record->fork.flags & RAWPMU_FORK_THREAD),
			boolean(!(record->fork.flags & RAWPMU_FORK_UNTRACED)));
		if (untraced_cause_of(record) && untraced_cause_of(record) != UNTRACED_UNKNOWN)
			fprintf(file, ",\"cause\":\"%s\"",
				untraced_cause_name(untraced_cause_of(record)));
		break;
	case RAWPMU_RECORD_EXEC:
		print_exec(file, &record->exec);
		break;
	case RAWPMU_RECORD_SIGNAL:
		fprintf(file, ",\"signo\":%d,\"signal\":\"%s\",\"code\":%d,\"addr\":\"0x%llx\"",
			record->signal.signo, signal_name(record->signal.signo),
			record->signal.code, record->signal.addr);
		break;
	case RAWPMU_RECORD_END:
		fprintf(file, ",\"reason\":\"%s\",\"status\":%u",
			end_reason_name(record->end.reason), record->end.status);
		return;
	case RAWPMU_RECORD_LOST:
		fprintf(file, ",\"count\":%llu", record->lost.count);
		return;
	case RAWPMU_RECORD_MAP:
		print_map(file, record, places);
		return;
	default:
		return;
	}
	fprintf(file, ",\"ip\":\"0x%llx\"", record->ip);
	if (places)
		fputs_unlocked(place_json(places->ip, PLACE_IP), file);
}

/* A key is left out where the hardware did not say. */
static void print_timing(FILE *file, const struct rawpmu_timing *timing)
{
	if (timing->flags & (RAWPMU_TIMING_PREDICTED | RAWPMU_TIMING_MISPREDICTED))
		fprintf(file, ",\"mispredicted\":%s",
			boolean(timing->flags & RAWPMU_TIMING_MISPREDICTED));
	if (timing->cycles)
		fprintf(file, ",\"cycles\":%u", timing->cycles);
	if (timing->flags & RAWPMU_TIMING_IN_TX)
		fputs(",\"in_tx\":true", file);
	if (timing->flags & RAWPMU_TIMING_ABORT)
		fputs(",\"abort\":true", file);
}

static void print_addresses(FILE *file, const struct rawpmu_branch *branch)
{
	char text[sizeof("\"from\":\"\",\"to\":\"\"") + 2 * HEX_SIZE];
	char *end = text;

	end = put_hex(stpcpy(end, "\"from\":\""), branch->from);
	end = put_hex(stpcpy(end, "\",\"to\":\""), branch->to);
	*end++ = '"';
	fwrite_unlocked(text, 1, end - text, file);
}

static const struct {
	unsigned int flag;
	const char *quoted;
} flag_names[] = {
	{ RAWPMU_FLAG_OVERRUN, "\"overrun\"" },
	{ RAWPMU_FLAG_GAP, "\"gap\"" },
	{ RAWPMU_FLAG_INEXACT, "\"inexact\"" },
	{ RAWPMU_FLAG_DISTURBED, "\"disturbed\"" },
	{ RAWPMU_FLAG_PARTIAL, "\"partial\"" },
};

static void print_history(FILE *file, const struct rawpmu_record *record,
			  const struct rawpmu_places *places)
{
	const struct rawpmu_timing *timings = rawpmu_timings(record);
	const char *comma = "";

	fprintf(file, ",\"fresh\":%u,\"flags\":[", record->fresh);
	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++) {
		if (record->flags & flag_names[i].flag) {
			fputs_unlocked(comma, file);
			fputs_unlocked(flag_names[i].quoted, file);
			comma = ",";
		}
	}
	fputs("],\"branches\":[", file);
	for (int i = 0; i < record->nr_branches; i++) {
		if (i)
			putc_unlocked(',', file);
		putc_unlocked('{', file);
		print_addresses(file, &rawpmu_branches(record)[i]);
		if (places) {
			fputs_unlocked(place_json(places->branches[i].from, PLACE_FROM), file);
			fputs_unlocked(place_json(places->branches[i].to, PLACE_TO), file);
		}
		if (timings)
			print_timing(file, &timings[i]);
		putc_unlocked('}', file);
	}
	putc_unlocked(']', file);
}

static void print_record(FILE *file, const struct rawpmu_record *record,
			 const struct rawpmu_places *places)
{
	const char *type = record_type_name(record->type);

	if (!type)
		return;
	fprintf(file,
		"{\"type\":\"%s\",\"seq\":%llu,\"pid\":%u,\"tid\":%u,\"cpu\":%u,\"time_ns\":%llu",
		type, record->seq, record->pid, record->tid, record->cpu, record->time_ns);
	print_details(file, record, places);
	record_counts_print_json(file, record);
	if (record->type != RAWPMU_RECORD_LOST)
		print_history(file, record, places);
	fputs("}\n", file);
}

const struct printer json_printer = { .print = print_record };
