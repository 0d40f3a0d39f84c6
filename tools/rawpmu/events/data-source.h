/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DATA_SOURCE_H
#define DATA_SOURCE_H

#include <jansson.h>
#include <stdint.h>

/* Puts perf's data_src word into words: an object of lists, one for each field in use. */
json_t *explain_data_source(uint64_t word);

#endif /* DATA_SOURCE_H */
