/* SPDX-License-Identifier: GPL-2.0 */
/* Where records go, whatever their source. */
#ifndef PRINTER_H
#define PRINTER_H

#include <stdio.h>

#include "rawpmu.h"

struct printer {
	/* Skips a type that it does not know. The record is valid only during the call. */
	void (*print)(FILE *file, const struct rawpmu_record *record);
	/* No record has come for a while, or none will: print what was held back. May be NULL. */
	void (*idle)(FILE *file);
};

extern const struct printer text_printer;
extern const struct printer entry_text_printer;	/* when no exits will come */
extern const struct printer json_printer;

#endif /* PRINTER_H */
