/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What may follow a name: perf's :u and :k, libpfm4's :c=1, Intel's :c1 and the like. */
#ifndef RAWPMU_EVENTS_NAMES_MODIFIERS_H
#define RAWPMU_EVENTS_NAMES_MODIFIERS_H

#include "events/catalog/catalog.h"

enum mode_choice { MODE_DEFAULT, MODE_OFF, MODE_ON };

struct modifiers {
	enum mode_choice user, kernel;
	uint64_t mask, bits;	/* the selector's bits to replace, and their values */
	bool has_offcore;
	uint64_t offcore;	/* replaces an offcore event's request and response bits */
	bool likwid_user;	/* LIKWID's default, for a core's event: user mode only */
	bool is_slots;		/* :perf_metrics, which Intel writes after TOPDOWN.SLOTS */
};

/* Parses the modifiers at the end of a name in lower case, and truncates the name there. */
int modifiers_cut(const struct rawpmu_catalog *catalog, char *name, struct modifiers *modifiers);

/* These fail if a modifier does not fit the event. */
int modifiers_apply(const struct rawpmu_catalog *catalog, const struct core *core,
		    const struct modifiers *modifiers, struct rawpmu_encoding *encoding);
int modifiers_apply_all(const struct rawpmu_catalog *catalog, const struct modifiers *modifiers,
			struct rawpmu_event *event);

#endif
