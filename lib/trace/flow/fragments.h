/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compilers and BOLT move a function's rare paths away, and the tables then show two functions. */
#ifndef TRACE_FLOW_FRAGMENTS_H
#define TRACE_FLOW_FRAGMENTS_H

#include "site.h"

/* Whether a jump goes from one fragment of a function to another. Both ends have their symbols. */
bool fragments_are_joined(const struct site *from, const struct site *to);

#endif /* TRACE_FLOW_FRAGMENTS_H */
