/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a source needs of a reader, beyond the public calls. */
#ifndef FILE_READ_H
#define FILE_READ_H

#include "rawpmu-file.h"

/* As rawpmu_source_history_id(). */
uint64_t file_history_id(const struct rawpmu_file_reader *reader);

#endif /* FILE_READ_H */
