// SPDX-License-Identifier: GPL-2.0
/* Shows a call that departs as report always does, and adds the cause. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/message.h"
#include "print/places.h"
#include "profile/profile.h"
#include "profile/sensitive.h"
#include "rawpmu-syscalls.h"
#include "report/departed.h"
#include "report/replay.h"

/* The kernel's own code for a call that a signal ended, as when guard kills the caller. */
#define ERESTARTSYS	512

static struct {
	struct profile *profile;
	struct departures *departures;
	bool json;
	bool no_symbols;
	unsigned long count;
} departed;

void departed_open(const char *profile, const struct rawpmu_file_info *info, bool json, bool no_symbols)
{
	if (replay_abi() != RAWPMU_ABI_X86_64)
		die("profiles are for traces from x86-64 only");
	departed.profile = profile_load(profile);
	departed.departures = departures_open(departed.profile, info);
	departed.json = json;
	departed.no_symbols = no_symbols;
}

bool departed_close(void)
{
	departures_close(departed.departures);
	profile_free(departed.profile);
	if (departed.count)
		note("%lu call%s from the profile", departed.count, departed.count == 1 ? " departs" : "s depart");
	return departed.count;
}

/* seccomp runs before the entry is recorded, so a call that the gate stopped has only an exit. */
static bool is_call(const struct rawpmu_record *record)
{
	if (record->type != RAWPMU_RECORD_EXIT)
		return record->type == RAWPMU_RECORD_ENTER;
	return (record->syscall.ret == -EPERM || record->syscall.ret == -ERESTARTSYS) &&
	       departures_lacks_entry(departed.departures, record);
}

static void print_address(FILE *file, const struct rawpmu_place *place, uint64_t address)
{
	if (departed.no_symbols)
		fprintf(file, "0x%llx", (unsigned long long)address);
	else
		print_place(file, place, address);
}

static void print_as_text(FILE *file, const struct rawpmu_record *call, const struct rawpmu_places *places,
			  const struct departure *departure, int nr)
{
	static union record_copy entry;

	fprintf(file, "[%u] departs at %s: ", call->tid, rawpmu_syscall_name(RAWPMU_ABI_X86_64, nr));
	print_text(file, departure->cause);
	if (departure->has_branch) {
		fprintf(file, ": %s ", rawpmu_kind_name(departure->places.from->kind));
		print_address(file, departure->places.from, departure->branch.from);
		fputs(" -> ", file);
		print_address(file, departure->places.to, departure->branch.to);
	} else if (departure->type == DEPARTURE_PATH) {
		fputs(": the call itself, at ", file);
		print_address(file, places->ip, call->ip);
	}
	fputc('\n', file);

	/* An exit alone would show neither the arguments nor the whole history. */
	if (call->type == RAWPMU_RECORD_EXIT) {
		call = memcpy(&entry, call, call->size);
		entry.record.type = RAWPMU_RECORD_ENTER;
	}
	entry_text_printer.print(file, call, departed.no_symbols ? NULL : places);
}

static void print_json_branch(FILE *file, const struct departure *departure)
{
	char *allow = profile_allow_line(departure->places.to);

	fputs(",\"allow\":", file);
	print_json(file, json_text(allow));
	free(allow);
	fprintf(file, ",\"branch\":{\"from\":\"0x%llx\",\"to\":\"0x%llx\"", departure->branch.from,
		departure->branch.to);
	if (!departed.no_symbols) {
		fputs(place_json(departure->places.from, PLACE_FROM)->text, file);
		fputs(place_json(departure->places.to, PLACE_TO)->text, file);
	}
	fputc('}', file);
}

static void print_as_json(FILE *file, const struct rawpmu_record *call, const struct rawpmu_places *places,
			  const struct departure *departure)
{
	char *object = NULL;
	size_t size;
	FILE *usual = allocated(open_memstream(&object, &size));

	json_printer.print(usual, call, departed.no_symbols ? NULL : places);
	if (fclose(usual))
		allocated(NULL);
	fwrite(object, 1, size - strlen("}\n"), file);
	free(object);

	fprintf(file, ",\"rule\":\"%s\",\"cause\":", departure->type == DEPARTURE_CHANGED ? "changed" : "profile");
	print_json(file, json_text(departure->cause));
	if (departure->type == DEPARTURE_CHANGED) {
		fputs(",\"object\":", file);
		print_json(file, json_text(departure->object->path));
	} else if (departure->has_branch) {
		print_json_branch(file, departure);
	}
	fputs("}\n", file);
}

void departed_take(FILE *file, const struct rawpmu_record *record, const struct rawpmu_places *places,
		   bool is_chosen)
{
	int nr = is_chosen && is_call(record) ? sensitive_number(&record->syscall) : -1;
	const struct departure *departure = nr < 0 ? NULL : departures_check(departed.departures, record, places, nr);

	if (departure && departed.json)
		print_as_json(file, record, places, departure);
	else if (departure)
		print_as_text(file, record, places, departure, nr);
	departed.count += !!departure;
	departures_follow(departed.departures, record, places);
}
