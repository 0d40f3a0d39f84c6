/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Converts the derivations of PAPI's presets to our formulas. */
#ifndef RAWPMU_EVENTS_VALUES_FORMULA_PAPI_H
#define RAWPMU_EVENTS_VALUES_FORMULA_PAPI_H

#include "events/values/formula.h"

/*
 * derivation is a word such as DERIVED_ADD. Only DERIVED_POSTFIX and DERIVED_INFIX
 * have an expression. The result is valid, or empty for a single plain event.
 */
int formula_from_papi(char formula[RAWPMU_EVENT_FORMULA_SIZE], const char *derivation,
		      const char *expression, unsigned int nr_operands);

#endif
