// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>

#include "common/escape.h"
#include "common/message.h"
#include "msr/msr-text.h"
#include "status/status-claim.h"

struct listing {
	unsigned int count;
	bool any_kept;
	bool kept_claim;
};

static const char *what_is_off(uint32_t state)
{
	bool paused = state & RAWPMU_CLAIM_STATE_WATCHDOG_PAUSED;

	if (state & RAWPMU_CLAIM_STATE_ADVISORY)
		return paused ? "the NMI watchdog" : NULL;
	return paused ? "perf's hardware events and the NMI watchdog" : "perf's hardware events";
}

static void print_holder(const struct rawpmu_context_info *info, void *arg)
{
	unsigned int *count = arg;

	if (info->claim)
		printf("%s%" PRIu64, (*count)++ ? ", " : " by context ", info->id);
}

void print_claim_text(uint32_t state)
{
	unsigned int holders = 0;

	if (!state) {
		puts("claim     none");
		return;
	}
	fputs("claim     held", stdout);
	if (rawpmu_list_contexts(print_holder, &holders))
		die("%s", rawpmu_error());
	if (what_is_off(state))
		printf(", which keeps %s off", what_is_off(state));
	puts(state & RAWPMU_CLAIM_STATE_ADVISORY ? "; on this CPU perf ignores it" : "");
}

static void print_held_text(const struct rawpmu_held_msr *held, void *arg)
{
	struct listing *listing = arg;

	if (!listing->count++)
		printf("\n%7s %4s %-40s %18s %18s %s\n", "CONTEXT", "CPU", "REGISTER", "VALUE",
		       "ORIGINAL", "UNTIL");
	printf("%7" PRIu64 " %4u %-40s %#18" PRIx64 " %#18" PRIx64 " %s", held->context,
	       held->cpu, register_label(held->address), held->value, held->original,
	       held->kept ? "restore" : "close");
	if (held->overwritten)
		printf(" (overwritten; was %#" PRIx64 ")", held->written);
	puts(held->offline ? " (offline)" : "");
	listing->any_kept |= held->kept;
	listing->kept_claim |= held->kept && held->claims;
}

static void print_held_json(const struct rawpmu_held_msr *held, void *unused)
{
	json_t *object = allocated(json_pack("{s:s, s:I, s:i, s:o, s:o, s:b, s:b, s:o, s:b, s:b}",
					     "type", "register",
					     "context", (json_int_t)held->context,
					     "cpu", held->cpu, "value", json_hex(held->value),
					     "original", json_hex(held->original),
					     "kept", held->kept, "claims", held->claims,
					     "written", json_hex(held->written),
					     "overwritten", held->overwritten,
					     "offline", held->offline));

	json_set_register(object, held->address);
	print_json_line(stdout, object);
}

void print_held_registers(uint32_t state, bool json)
{
	struct listing listing = {};

	if (rawpmu_msr_list_held(json ? print_held_json : print_held_text, &listing) &&
	    errno != EPERM)
		die("%s", rawpmu_error());
	if (listing.kept_claim && what_is_off(state))
		printf("\nThese writes keep %s off until 'rawpmu msr restore'.\n",
		       what_is_off(state));
	else if (listing.any_kept)
		puts("\n'rawpmu msr restore' undoes the writes that wait for it.");
}
