/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The formulas of derived events: postfix words with spaces between them. */
#ifndef RAWPMU_EVENTS_FORMULA_H
#define RAWPMU_EVENTS_FORMULA_H

#include "rawpmu-events.h"

#define FORMULA_MAX_OPERANDS	RAWPMU_EVENT_MAX_ENCODINGS

/* Turns PAPI's derivation and its expression, if it has one, into a checked formula. */
int formula_from_papi(char formula[RAWPMU_EVENT_FORMULA_SIZE], const char *derivation,
		      const char *expression, unsigned int nr_operands);

#endif
