// SPDX-License-Identifier: GPL-2.0
/* A verdict as one line, which names its rule and its branch. */
#include <errno.h>
#include <string.h>

#include "common/message.h"
#include "guard/guard.h"
#include "print/places.h"
#include "rawpmu-syscalls.h"

static const char *const actions[] = {
	[RAWPMU_ALLOW] = "allowed",
	[RAWPMU_DENY] = "denied",
	[RAWPMU_KILL] = "killed",
};

static const char *const rules[] = {
	[RULE_RETURN] = "return",
	[RULE_UNBACKED] = "unbacked",
	[RULE_GAP] = "gap",
	[RULE_UNREADABLE] = "unreadable",
};

/* Only the latest process stays loaded: a JIT is reported many times in a row. */
static struct rawpmu_symbols *symbols;
static pid_t loaded;

static void load_symbols(const struct rawpmu_record *call)
{
	if (!symbols)
		symbols = allocated(rawpmu_symbols_open(NULL, 0));
	if (loaded != (pid_t)call->pid)
		rawpmu_symbols_unload(symbols, loaded);
	loaded = (pid_t)call->pid;
	/* Names from before an exec would be wrong, so have none. */
	if (rawpmu_symbols_load(symbols, loaded, (pid_t)call->tid))
		rawpmu_symbols_unload(symbols, loaded);
}

static const struct rawpmu_place *place_of(uint64_t address)
{
	return rawpmu_symbols_find(symbols, loaded, address, NULL);
}

static void print_address(FILE *file, uint64_t address)
{
	print_place(file, place_of(address), address);
}

static void print_evidence(FILE *file, const struct report *report)
{
	const struct rawpmu_branch *branch = report->finding.branch;

	load_symbols(report->call);
	if (!branch) {
		fputs("the call itself, at ", file);
		print_address(file, report->call->ip);
		return;
	}
	fprintf(file, "%s ", rawpmu_kind_name(report->finding.kind));
	print_address(file, branch->from);
	fputs(" -> ", file);
	print_address(file, branch->to);
}

void report_text(FILE *file, const struct report *report)
{
	const struct rawpmu_record *call = report->call;

	fprintf(file, "rawpmu guard: [%u] %s at %s, rule '%s': ", call->tid,
		actions[report->verdict], report->name, rules[report->finding.rule]);

	switch (report->finding.rule) {
	case RULE_RETURN:
		fputs("a return that follows no call: ", file);
		print_evidence(file, report);
		break;
	case RULE_UNBACKED:
		fputs("code that no file backs: ", file);
		print_evidence(file, report);
		break;
	case RULE_GAP:
		fputs(call->pid ? "the recorder was lost; --exclusive keeps perf from taking it" :
		      "the thread is no longer traced: it made a secure exec, or another tracer took it",
		      file);
		break;
	default:
		fprintf(file, "cannot read its code (%s): ", strerror(report->finding.error));
		if (report->finding.error == EACCES || report->finding.error == EPERM)
			fputs("that needs CAP_SYS_PTRACE", file);
		else
			print_evidence(file, report);
	}
	fputc('\n', file);
}

void report_json(FILE *file, const struct report *report)
{
	const struct rawpmu_branch *branch = report->finding.branch;
	const struct rawpmu_record *call = report->call;

	load_symbols(call);
	fprintf(file, "{\"type\":\"verdict\",\"action\":\"%s\",\"rule\":\"%s\",",
		actions[report->verdict], rules[report->finding.rule]);
	fprintf(file, "\"pid\":%u,\"tid\":%u,\"name\":\"%s\",\"abi\":\"%s\",\"ip\":\"0x%llx\"",
		call->pid, call->tid, report->name, rawpmu_abi_name(call->syscall.abi), call->ip);
	fputs(place_json(place_of(call->ip), PLACE_IP)->text, file);
	if (branch) {
		fprintf(file, ",\"branch\":{\"from\":\"0x%llx\",\"to\":\"0x%llx\"", branch->from,
			branch->to);
		fputs(place_json(place_of(branch->from), PLACE_FROM)->text, file);
		fputs(place_json(place_of(branch->to), PLACE_TO)->text, file);
		fputc('}', file);
	}
	fputs("}\n", file);
}
