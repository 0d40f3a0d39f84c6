// SPDX-License-Identifier: GPL-2.0
/* Prints who has the claim, and which registers are changed. */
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

static void print_saved_text(const struct rawpmu_held_msr *saved, void *arg)
{
	struct listing *listing = arg;

	if (!listing->count++)
		printf("\n%7s %4s %-40s %18s %18s %s\n", "CONTEXT", "CPU", "REGISTER", "VALUE",
		       "ORIGINAL", "UNTIL");
	printf("%7" PRIu64 " %4u %-40s %#18" PRIx64 " %#18" PRIx64 " %s", saved->context,
	       saved->cpu, register_label(saved->address), saved->value, saved->original,
	       saved->kept ? "restore" : "close");
	if (saved->overwritten)
		printf(" (overwritten; was %#" PRIx64 ")", saved->written);
	puts(saved->offline ? " (offline)" : "");
	listing->any_kept |= saved->kept;
	listing->kept_claim |= saved->kept && saved->claims;
}

static void print_saved_json(const struct rawpmu_held_msr *saved, void *unused)
{
	json_t *object = allocated(json_pack("{s:s, s:I, s:i, s:o, s:o, s:b, s:b, s:o, s:b, s:b}",
					     "type", "register",
					     "context", (json_int_t)saved->context,
					     "cpu", saved->cpu, "value", json_hex(saved->value),
					     "original", json_hex(saved->original),
					     "kept", saved->kept, "claims", saved->claims,
					     "written", json_hex(saved->written),
					     "overwritten", saved->overwritten,
					     "offline", saved->offline));

	json_set_register(object, saved->address);
	print_json_line(stdout, object);
}

void print_saved_registers(uint32_t state, bool json)
{
	struct listing listing = {};

	if (rawpmu_msr_list_held(json ? print_saved_json : print_saved_text, &listing) &&
	    errno != EPERM)
		die("%s", rawpmu_error());
	if (listing.kept_claim && what_is_off(state))
		printf("\nThese writes keep %s off until 'rawpmu msr restore'.\n",
		       what_is_off(state));
	else if (listing.any_kept)
		puts("\n'rawpmu msr restore' undoes the writes that wait for it.");
}
