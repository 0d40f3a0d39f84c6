// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Source lines. Loading libdw, with the libraries that it needs, costs about as
 * much as running a small program, so it is loaded only when lines are wanted.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>

#include "core/failure.h"
#include "image.h"

#define LIBDW	"libdw.so.1"

#define LIBDW_CALLS(each)								\
	each(dwarf_addrdie) each(dwarf_begin_elf) each(dwarf_end) each(dwarf_get_units)	\
	each(dwarf_getsrc_die) each(dwarf_haspc) each(dwarf_lineno) each(dwarf_linesrc)

#define DECLARE(call)	typeof(call) (*call);
#define LOOK_UP(call)	libdw.call = dlsym(library, #call); is_whole &= !!libdw.call;

static struct {
	LIBDW_CALLS(DECLARE)
	bool is_loaded;
} libdw;

static void load_libdw(void)
{
	void *library = dlopen(LIBDW, RTLD_LAZY);
	bool is_whole = true;

	if (!library)
		return;
	LIBDW_CALLS(LOOK_UP)
	libdw.is_loaded = is_whole;
}

static bool has_libdw(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_libdw);
	return libdw.is_loaded;
}

int require_lines(void)
{
	return has_libdw() ? 0 :
	       rawpmu_fail(ELIBACC, "source lines need " LIBDW ", which cannot be loaded: install elfutils' libdw");
}

void image_read_lines(struct image *image)
{
	if (image->has_dwarf || !has_libdw())
		return;
	image->has_dwarf = true;
	image->end_dwarf = libdw.dwarf_end;
	image->dwarf = libdw.dwarf_begin_elf(image_elf(image), DWARF_C_READ, NULL);
	if (!image_is_intact(image)) {
		libdw.dwarf_end(image->dwarf);
		image->dwarf = NULL;
	}
}

static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *die)
{
	Dwarf_CU *unit = NULL;

	if (libdw.dwarf_addrdie(dwarf, address, die) && libdw.dwarf_haspc(die, address) > 0)
		return true;
	/* clang writes no index of addresses. */
	while (!libdw.dwarf_get_units(dwarf, unit, &unit, NULL, NULL, die, NULL)) {
		if (libdw.dwarf_haspc(die, address) > 0)
			return true;
	}
	return false;
}

const char *image_find_line(struct image *image, uint64_t address, uint32_t *line)
{
	Dwarf_Line *row;
	Dwarf_Die unit;
	int number;

	if (!image->dwarf || !find_unit(image->dwarf, address, &unit))
		return NULL;
	row = libdw.dwarf_getsrc_die(&unit, address);
	if (!row || libdw.dwarf_lineno(row, &number) || number <= 0)
		return NULL;
	*line = number;
	return libdw.dwarf_linesrc(row, NULL, NULL);
}
