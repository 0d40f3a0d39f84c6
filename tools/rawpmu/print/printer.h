/* SPDX-License-Identifier: GPL-2.0 */
/* A printer writes records in one format, whatever their source. */
#ifndef PRINTER_H
#define PRINTER_H

#include <stdio.h>

#include "common/options.h"
#include "rawpmu-file.h"

/* All but print() may be NULL. */
struct printer {
	void (*begin)(FILE *file, const struct rawpmu_file_info *info);
	/*
	 * Skips records and payloads of types that it does not know. With NULL for
	 * places, it shows bare addresses. Both are valid only during the call.
	 */
	void (*print)(FILE *file, const struct rawpmu_record *record,
		      const struct rawpmu_places *places);
	/* No record has come for a while, or none will: print what was held back. */
	void (*idle)(FILE *file);
	/* The output is about to be flushed: write what was gathered for it. */
	void (*flush)(FILE *file);
	/* is_whole says that the records came to their end. */
	void (*end)(FILE *file, bool is_whole);
};

extern const struct printer text_printer;
extern const struct printer entry_text_printer;	/* when no exits will come */
extern const struct printer json_printer;
extern const struct printer text_totals_printer;
extern const struct printer json_totals_printer;

static inline const struct printer *choose_printer(bool json, bool totals, uint32_t trace_flags)
{
	if (totals)
		return json ? &json_totals_printer : &text_totals_printer;
	if (json)
		return &json_printer;
	return trace_flags & RAWPMU_TRACE_NO_EXIT ? &entry_text_printer : &text_printer;
}

/* Room for a copy of any record, with its payloads. */
union record_copy {
	struct rawpmu_record record;
	char bytes[UINT16_MAX];
};

/* Options of the commands that print branches. */
enum { OPTION_LINES = OPTION_LONG_ONLY + 200, OPTION_NO_SYMBOLS };

#define LINES_OPTION	{ OPTION_LINES, "lines", NULL, "add source lines" }
#define NO_SYMBOLS_OPTION { OPTION_NO_SYMBOLS, "no-symbols", NULL, "show bare addresses" }

#endif /* PRINTER_H */
