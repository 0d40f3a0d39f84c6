/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a metric's formula, in perf's syntax, into one that formula_evaluate() takes. */
#ifndef RAWPMU_EVENTS_METRICS_TRANSLATE_H
#define RAWPMU_EVENTS_METRICS_TRANSLATE_H

#include "events/metrics/definitions.h"
#include "events/metrics/machine.h"

#define MAX_SYMBOLS	512

/* Where a formula is to count. */
struct metric_place {
	const struct definitions *definitions;
	struct machine *machine;
	const struct core *core;
};

/*
 * Other metrics are written out in it, and branches that cannot be taken are left out.
 * Operand N is symbols[N]: an event's name with its slashes, or a literal whose value is
 * unknown, with its #. The postfix may no longer use it.
 */
struct translation {
	char *postfix;
	unsigned int nr_symbols;
	char *symbols[MAX_SYMBOLS];
};

/* Fails with EINVAL for a formula that it cannot read. Free the translation in any case. */
int translate(const struct metric_place *place, const struct definition *definition,
	      struct translation *translation);
void translation_free(struct translation *translation);

#endif
