/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns the symbols of C++ and Rust back into the names that their programmers wrote. */
#ifndef NAMES_DEMANGLE_H
#define NAMES_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

enum demangling {
	DEMANGLED,
	NOT_DEMANGLED,
	DEMANGLING_TIMED_OUT,	/* only a symbol that was made to do so */
};

static inline bool looks_mangled(const char *symbol)
{
	return symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
}

/*
 * Writes the name as perf shows it, with no parameters and no hash. One that does
 * not fit in @size bytes ends in "...". RAWPMU_DEMANGLE=0 turns this off.
 */
enum demangling demangle(const char *symbol, char *name, size_t size);

#endif /* NAMES_DEMANGLE_H */
