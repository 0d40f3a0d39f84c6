// SPDX-License-Identifier: GPL-2.0
/* A verdict as text or JSON: its rule and branch, who made which call, and the histories. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "array-size.h"
#include "common/escape.h"
#include "common/output.h"
#include "guard/guard.h"
#include "print/call.h"
#include "print/json-args.h"
#include "print/places.h"
#include "print/syscall-signatures.h"
#include "print/times.h"
#include "rawpmu-syscalls.h"
#include "rawpmu-words.h"

#define TIME_SIZE	64

static const char actions[][8] = {
	[RAWPMU_ALLOW] = "allowed",
	[RAWPMU_DENY] = "denied",
	[RAWPMU_KILL] = "killed",
};

static const struct {
	char name[12];
	char cause[52];
} rules[] = {
	[RAWPMU_RULE_UNBACKED] = { "unbacked", "code that no file backs" },
	[RAWPMU_RULE_UNREADABLE] = { "unreadable", "cannot read its code" },
	[RAWPMU_RULE_JUMP] = { "jump", "a jump into the middle of another function" },
	[RAWPMU_RULE_CALL] = { "call", "a call to no function's entry" },
	[RAWPMU_RULE_RETURN] = { "return", "a return that follows no call" },
	[RAWPMU_RULE_GAP] = { "gap", "the recorder was lost" },
};

static const char *rule_name(const struct verdict *verdict)
{
	if (verdict->departure)
		return verdict->departure->type == DEPARTURE_CHANGED ? "changed" : "profile";
	return rules[verdict->finding.rule].name;
}

static const char *utc_of(const struct guard *guard, const struct rawpmu_record *record,
			  char text[TIME_SIZE])
{
	*put_utc(text, record->time_ns + rawpmu_source_get_info(guard->source)->epoch_ns) = '\0';
	return text;
}

/* NULL unless a line of a profile can let the branch pass. The caller frees it. */
static char *allow_line(const struct verdict *verdict)
{
	const struct rawpmu_finding *finding = &verdict->finding;
	bool can_allow = verdict->departure ? verdict->departure->type == DEPARTURE_PATH :
					      finding->rule > RAWPMU_RULE_UNREADABLE;

	return can_allow && finding->has_branch && finding->places.to->object->type == RAWPMU_OBJECT_FILE ?
	       profile_allow_line(finding->places.to) : NULL;
}

static void print_evidence(FILE *file, const struct verdict *verdict)
{
	const struct rawpmu_finding *finding = &verdict->finding;

	if (!finding->has_branch) {
		fputs(": the call itself, at ", file);
		print_place(file, verdict->places->ip, verdict->call->ip);
		return;
	}
	fprintf(file, ": %s ", rawpmu_kind_name(finding->kind));
	print_place(file, finding->places.from, finding->branch.from);
	fputs(" -> ", file);
	print_place(file, finding->places.to, finding->branch.to);
}

static void print_cause(FILE *file, const struct verdict *verdict)
{
	const struct rawpmu_finding *finding = &verdict->finding;

	if (finding->rule == RAWPMU_RULE_GAP) {
		fputs(verdict->call->pid ? "the recorder was lost; --exclusive keeps perf from taking it" :
		      "the thread is no longer traced: it made a secure exec, or another tracer took it",
		      file);
		return;
	}
	if (verdict->departure)
		print_text(file, verdict->departure->cause);
	else
		fputs(finding->is_on_stack ? "a return address that follows no call" :
					     rules[finding->rule].cause, file);

	if (finding->rule == RAWPMU_RULE_UNREADABLE)
		fprintf(file, " (%s)", strerror(finding->error));
	if (finding->error == EACCES || finding->error == EPERM)
		fputs(": that needs CAP_SYS_PTRACE", file);
	else if (!verdict->departure || verdict->departure->type != DEPARTURE_CHANGED)
		print_evidence(file, verdict);
}

/* A syscall, or another kind of record, above its branches. */
static void print_history(FILE *file, const struct rawpmu_record *record,
			  const struct rawpmu_places *places, const struct rawpmu_finding *finding)
{
	char *text = output_reserve(file, CALL_TEXT_SIZE + RAWPMU_MAX_DEPTH * (BRANCH_TEXT_SIZE + 8));

	text = record->type <= RAWPMU_RECORD_EXIT ?
	       put_call(text, record, NULL) :
	       stpcpy(text, rawpmu_record_type_name(record->type));
	*text++ = '\n';
	for (size_t i = 0; i < record->nr_branches; i++) {
		const struct rawpmu_branch *branch = &rawpmu_branches(record)[i];
		bool is_cause = finding->has_branch && !memcmp(branch, &finding->branch, sizeof(*branch));

		text = put_branch(stpcpy(text, is_cause ? "    ! " : "      "), branch, &places->branches[i]);
		*text++ = '\n';
	}
	output_commit(file, text);
}

static void print_details(FILE *file, const struct guard *guard, const struct verdict *verdict)
{
	const struct rawpmu_finding *finding = &verdict->finding;
	const struct rawpmu_identity *identity = verdict->identity;
	char *allow = allow_line(verdict), time[TIME_SIZE];

	fprintf(file, "  time     %s\n  process  %u", utc_of(guard, verdict->call, time),
		verdict->call->pid ?: verdict->call->tid);
	if (identity) {
		fputs(" \"", file);
		print_text(file, identity->comm);
		fprintf(file, "\", uid %u", identity->uid);
		if (identity->euid != identity->uid)
			fprintf(file, ", euid %u", identity->euid);
	}
	fputs("\n  call     ", file);
	print_history(file, verdict->call, verdict->places, finding);
	if (finding->earlier) {
		fputs("  earlier  ", file);
		print_history(file, finding->earlier, finding->earlier_places, finding);
	}
	if (allow)
		fprintf(file, "  profile  %s\n", allow);
	free(allow);
}

static void print_verdict(FILE *file, const struct guard *guard, const struct verdict *verdict)
{
	static uint32_t last_jit;
	bool is_jit = verdict->finding.rule == RAWPMU_RULE_UNBACKED && verdict->action == RAWPMU_ALLOW;

	fprintf(file, "rawpmu guard: [%u] %s at %s, rule '%s': ", verdict->call->tid,
		actions[verdict->action], rawpmu_syscall_name(RAWPMU_ABI_X86_64, verdict->nr),
		rule_name(verdict));
	print_cause(file, verdict);
	fputc('\n', file);

	/* A JIT compiler is reported many times in a row. */
	if (!is_jit || verdict->call->pid != last_jit)
		print_details(file, guard, verdict);
	if (is_jit)
		last_jit = verdict->call->pid;
}

static void print_json_branch(FILE *file, const struct rawpmu_branch *branch,
			      const struct rawpmu_branch_places *places)
{
	fprintf(file, "{\"from\":\"0x%llx\",\"to\":\"0x%llx\"%s", branch->from, branch->to,
		place_json(places->from, PLACE_FROM)->text);
	fprintf(file, "%s}", place_json(places->to, PLACE_TO)->text);
}

/* The keys that the call and an earlier record share. */
static void print_json_history(FILE *file, const struct guard *guard, const struct rawpmu_record *record,
			       const struct rawpmu_places *places)
{
	char time[TIME_SIZE];

	fprintf(file, ",\"time_ns\":%llu,\"time\":\"%s\",\"ip\":\"0x%llx\"%s", record->time_ns,
		utc_of(guard, record, time), record->ip, place_json(places->ip, PLACE_IP)->text);
	if (record->type <= RAWPMU_RECORD_EXIT) {
		fprintf(file, ",\"abi\":\"%s\",\"args\":", rawpmu_abi_name(record->syscall.abi));
		for (size_t i = 0; i < ARRAY_SIZE(record->syscall.args); i++)
			fprintf(file, "%c\"0x%llx\"", i ? ',' : '[', record->syscall.args[i]);
		fputc(']', file);
		output_commit(file, put_json_args(output_reserve(file, (size_t)record->size * JSON_ARG_GROWTH),
						  record));
	}
	fputs(",\"branches\":[", file);
	for (size_t i = 0; i < record->nr_branches; i++) {
		fputs(i ? "," : "", file);
		print_json_branch(file, &rawpmu_branches(record)[i], &places->branches[i]);
	}
	fputc(']', file);
}

static void print_json_text(FILE *file, const char *key, const char *text)
{
	fprintf(file, ",\"%s\":", key);
	print_json(file, json_text(text));
}

static void print_json_earlier(FILE *file, const struct guard *guard, const struct rawpmu_finding *finding)
{
	const struct rawpmu_record *record = finding->earlier;
	char name[64];

	fprintf(file, ",\"earlier\":{\"type\":\"%s\",\"tid\":%u",
		rawpmu_record_type_name(record->type), record->tid);
	if (record->type <= RAWPMU_RECORD_EXIT) {
		*put_syscall_name(name, syscall_signature(&record->syscall)) = '\0';
		print_json_text(file, "name", name);
	}
	print_json_history(file, guard, record, finding->earlier_places);
	fputc('}', file);
}

static void print_json_verdict(FILE *file, const struct guard *guard, const struct verdict *verdict)
{
	const struct rawpmu_finding *finding = &verdict->finding;
	const struct rawpmu_identity *identity = verdict->identity;
	char *allow = allow_line(verdict);

	fprintf(file, "{\"type\":\"verdict\",\"action\":\"%s\",\"rule\":\"%s\",\"pid\":%u,\"tid\":%u,\"name\":\"%s\"",
		actions[verdict->action], rule_name(verdict), verdict->call->pid, verdict->call->tid,
		rawpmu_syscall_name(RAWPMU_ABI_X86_64, verdict->nr));
	if (identity) {
		print_json_text(file, "comm", identity->comm);
		fprintf(file, ",\"uid\":%u", identity->uid);
		if (identity->euid != identity->uid)
			fprintf(file, ",\"euid\":%u", identity->euid);
	}
	if (verdict->departure)
		print_json_text(file, "cause", verdict->departure->cause);
	if (verdict->departure && verdict->departure->type == DEPARTURE_CHANGED)
		print_json_text(file, "object", verdict->departure->object->path);
	if (finding->has_branch) {
		fputs(finding->is_on_stack ? ",\"on_stack\":true,\"branch\":" : ",\"branch\":", file);
		print_json_branch(file, &finding->branch, &finding->places);
	}
	if (allow)
		print_json_text(file, "allow", allow);
	print_json_history(file, guard, verdict->call, verdict->places);
	if (finding->earlier)
		print_json_earlier(file, guard, finding);
	fputs("}\n", file);
	free(allow);
}

void report_verdict(FILE *file, const struct guard *guard, const struct verdict *verdict)
{
	(guard->json ? print_json_verdict : print_verdict)(file, guard, verdict);
	output_flush();
}
