/* SPDX-License-Identifier: GPL-2.0 */
/* Prints encodings and register values, as text and as JSON. */
#ifndef ENCODING_H
#define ENCODING_H

#include <jansson.h>

#include "rawpmu-events.h"

/* A list of the numbers of the bits that are set. */
json_t *json_bit_numbers(uint32_t mask);

/* An object with each nonzero field's name and value. A bit without a name is "bitN". */
json_t *json_fields(unsigned int core_type, enum rawpmu_event_extra reg, uint64_t value);

/* Adds config, config1, the PMU, the counters and the extra register to an object. */
void add_encoding(json_t *object, const struct rawpmu_encoding *encoding);

/* Starts an indented line. */
void print_label(const char *label);

/* Ends the line with the value and its fields. */
void print_register(unsigned int core_type, enum rawpmu_event_extra reg, uint64_t value);

/* Prints a line each for the selector, mode, counters and extra register. */
void print_encoding(const struct rawpmu_encoding *encoding);

/* perf's term for the register. */
const char *extra_name(enum rawpmu_event_extra extra);

#endif /* ENCODING_H */
