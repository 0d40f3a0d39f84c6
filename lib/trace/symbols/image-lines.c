// SPDX-License-Identifier: LGPL-2.1-or-later
/* Source lines. */
#include "image.h"

void image_read_lines(struct image *image)
{
	if (image->has_dwarf)
		return;
	image->has_dwarf = true;
	image->dwarf = dwarf_begin_elf(image_elf(image), DWARF_C_READ, NULL);
	if (!image_is_intact(image)) {
		dwarf_end(image->dwarf);
		image->dwarf = NULL;
	}
}

static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *die)
{
	Dwarf_CU *unit = NULL;

	if (dwarf_addrdie(dwarf, address, die) && dwarf_haspc(die, address) > 0)
		return true;
	/* clang writes no index of addresses. */
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, die, NULL)) {
		if (dwarf_haspc(die, address) > 0)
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
	row = dwarf_getsrc_die(&unit, address);
	if (!row || dwarf_lineno(row, &number) || number <= 0)
		return NULL;
	*line = number;
	return dwarf_linesrc(row, NULL, NULL);
}
