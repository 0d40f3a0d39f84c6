/* SPDX-License-Identifier: GPL-2.0 */
/* report --profile: only the calls that depart from a profile. */
#ifndef DEPARTED_H
#define DEPARTED_H

#include "print/printer.h"

/* Dies if the profile cannot be read, or the trace cannot be compared with it. */
void departed_open(const char *profile, const struct rawpmu_file_info *info, bool json, bool no_symbols);

/* For every record, in order. Prints it if it is chosen and departs. */
void departed_take(FILE *file, const struct rawpmu_record *record, const struct rawpmu_places *places,
		   bool is_chosen);

/* Says how many calls were printed, and returns whether any was. */
bool departed_close(void);

#endif /* DEPARTED_H */
