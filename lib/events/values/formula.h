/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The formulas of derived events. A formula is postfix, with one space between
 * its words. N0, N1 and so on are the operands: "N0 N1 - 2 *".
 */
#ifndef RAWPMU_EVENTS_VALUES_FORMULA_H
#define RAWPMU_EVENTS_VALUES_FORMULA_H

#include "rawpmu-events.h"

#define FORMULA_MAX_OPERANDS	RAWPMU_EVENT_MAX_ENCODINGS
#define FORMULA_OPERATORS	"+-*/"

/* False if the formula is malformed or uses too high an operand. Sets no error. */
bool formula_evaluate(const char *formula, const long double *operands, unsigned int nr_operands,
		      long double *result);

#endif
