/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The formulas of derived events and of metrics. A formula is postfix, with one space
 * between its words. N0, N1 and so on are the operands: "N0 N1 - 2 *".
 */
#ifndef RAWPMU_EVENTS_VALUES_FORMULA_H
#define RAWPMU_EVENTS_VALUES_FORMULA_H

#include "rawpmu-events.h"

/* For a derived event. Its division by zero gives 0. */
#define FORMULA_MAX_OPERANDS	RAWPMU_EVENT_MAX_ENCODINGS
#define FORMULA_OPERATORS	"+-*/"

/* A metric also has < > & | ^ and %, which give NaN for NaN, and these. */
#define FORMULA_DIVIDE		'd'	/* by zero, it gives NaN */
#define FORMULA_MIN		'm'
#define FORMULA_MAX		'M'
#define FORMULA_CHOOSE		'?'	/* "A C B ?" is A if C, and otherwise B */

/* False if the formula is malformed or uses too high an operand. Sets no error. */
bool formula_evaluate(const char *formula, const long double *operands, unsigned int nr_operands,
		      long double *result);

/* Reads a number such as 2, .5 or 6.1e-5. Returns its end, which is text if there is none. */
const char *formula_read_number(const char *text, long double *value);

#endif
