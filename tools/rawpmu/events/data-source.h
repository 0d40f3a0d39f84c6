/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes the data source of a perf mem sample. */
#ifndef DATA_SOURCE_H
#define DATA_SOURCE_H

#include <jansson.h>
#include <stdint.h>

/* Returns a new object that has a list of descriptions for each nonzero field. */
json_t *explain_data_source(uint64_t word);

#endif /* DATA_SOURCE_H */
