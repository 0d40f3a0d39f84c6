// SPDX-License-Identifier: LGPL-2.1-or-later
/* Source lines, from DWARF or else from Go's own table. */
#include <stdlib.h>
#include <sys/param.h>

#include "image.h"
#include "trace/common/table.h"

/* Some code of a compilation unit. */
struct unit_range {
	uint64_t start;
	uint64_t end;
	uint64_t furthest_end;	/* among this one and all that start before it */
	size_t unit_number;
	Dwarf_Die unit;
};

static void open_dwarf(struct image *image)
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

void image_read_lines(struct image *image)
{
	struct image *file = image->debug ?: image;

	open_dwarf(file);
	if (file->dwarf || image->has_go)
		return;
	image->has_go = true;
	if (go_program_open(&image->go, image_elf(image), image->fd) && !image_is_intact(image))
		go_program_close(&image->go);
}

static int compare_starts(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return ORDER(a->start, b->start);
}

/* Returns their number. With no @ranges it only counts. */
static size_t list_ranges(Dwarf *dwarf, struct unit_range *ranges, size_t room)
{
	struct unit_range range = {};
	Dwarf_CU *unit = NULL;
	size_t count = 0;

	for (; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &range.unit, NULL); range.unit_number++) {
		Dwarf_Addr base;
		ptrdiff_t at = 0;

		while (count < room &&
		       (at = dwarf_ranges(&range.unit, at, &base, &range.start, &range.end)) > 0) {
			if (ranges)
				ranges[count] = range;
			count++;
		}
	}
	return count;
}

/* If memory runs out, there is no index yet, and no line. */
static void index_units(struct image *image)
{
	size_t count = list_ranges(image->dwarf, NULL, SIZE_MAX);
	struct unit_range *ranges = calloc(count ?: 1, sizeof(*ranges));
	uint64_t furthest_end = 0;

	if (!ranges)
		return;
	count = list_ranges(image->dwarf, ranges, count);
	qsort(ranges, count, sizeof(*ranges), compare_starts);
	for (size_t i = 0; i < count; i++) {
		furthest_end = MAX(furthest_end, ranges[i].end);
		ranges[i].furthest_end = furthest_end;
	}
	image->unit_ranges = ranges;
	image->nr_unit_ranges = count;
}

/* Of the units that claim the address, the first in the file. */
static bool search_index(const struct image *image, uint64_t address, Dwarf_Die *unit)
{
	const struct unit_range *ranges = image->unit_ranges, *found = NULL;
	size_t low = 0, high = image->nr_unit_ranges;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (ranges[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && ranges[low].furthest_end > address) {
		if (ranges[low].end > address && (!found || ranges[low].unit_number < found->unit_number))
			found = &ranges[low];
	}
	if (found)
		*unit = found->unit;
	return found;
}

static bool find_unit(struct image *image, uint64_t address, Dwarf_Die *unit)
{
	if (dwarf_addrdie(image->dwarf, address, unit) && dwarf_haspc(unit, address) > 0)
		return true;
	/* clang writes no index of addresses. */
	if (!image->unit_ranges)
		index_units(image);
	return image->unit_ranges && search_index(image, address, unit);
}

static const char *find_dwarf_line(struct image *image, uint64_t address, uint32_t *line)
{
	Dwarf_Line *row;
	Dwarf_Die unit;
	int number;

	if (!image->dwarf || !find_unit(image, address, &unit))
		return NULL;
	row = dwarf_getsrc_die(&unit, address);
	if (!row || dwarf_lineno(row, &number) || number <= 0)
		return NULL;
	*line = number;
	return dwarf_linesrc(row, NULL, NULL);
}

const char *image_find_line(struct image *image, uint64_t address, uint32_t *line)
{
	if (image->go.elf)
		return pclntab_line(&image->go.table, address, line);
	return find_dwarf_line(image->debug ?: image, address, line);
}
