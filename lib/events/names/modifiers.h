/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What may follow a name: perf's :u and :k, and libpfm4's :c=1, :i and the like. */
#ifndef RAWPMU_EVENTS_NAMES_MODIFIERS_H
#define RAWPMU_EVENTS_NAMES_MODIFIERS_H

#include "events/cpu/cpu.h"
#include "rawpmu-events.h"

enum mode_choice { MODE_DEFAULT, MODE_OFF, MODE_ON };

struct modifiers {
	enum mode_choice user, kernel;
	uint64_t mask, bits;	/* the selector's bits to replace, and their values */
};

/* Parses the modifiers at the end of a name in lower case, and truncates the name there. */
int modifiers_cut(enum vendor vendor, char *name, struct modifiers *modifiers);

void modifiers_apply(const struct modifiers *modifiers, struct rawpmu_encoding *encoding);
void modifiers_apply_all(const struct modifiers *modifiers, struct rawpmu_event *event);

#endif
