// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Separate debug files, and source lines. libdwfl's own search can wait for a
 * FIFO or a debuginfod server, and the traced threads would wait with it.
 */
#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "array-size.h"
#include "image.h"

#define DEBUG_ROOT	"/usr/lib/debug"

static bool has_checksum(int fd, GElf_Word wanted)
{
	uint8_t bytes[16 << 10];
	uLong checksum = 0;
	off_t offset = 0;
	ssize_t size;

	while ((size = pread(fd, bytes, sizeof(bytes), offset)) > 0) {
		checksum = crc32(checksum, bytes, size);
		offset += size;
	}
	return !size && checksum == wanted;
}

/* Only the file that was split from this very build will do. */
static struct image *try_debug(const char *path, const struct rawpmu_object *wanted,
			       GElf_Word checksum)
{
	struct rawpmu_object found = {};
	struct stat info;
	struct image *debug = image_open(open_regular(path, &info));

	if (!debug)
		return NULL;
	image_identify(debug, &found);
	if (wanted->build_id_size ? !memcmp(found.build_id, wanted->build_id, RAWPMU_MAX_BUILD_ID) :
				    has_checksum(debug->fd, checksum))
		return debug;
	image_close(debug);
	return NULL;
}

static struct image *find_by_build_id(const struct rawpmu_object *wanted)
{
	char path[sizeof(DEBUG_ROOT "/.build-id//.debug") + 2 * RAWPMU_MAX_BUILD_ID];
	char *end = stpcpy(path, DEBUG_ROOT "/.build-id/");

	for (uint32_t i = 0; i < wanted->build_id_size; i++)
		end += sprintf(end, "%02x%s", wanted->build_id[i], i ? "" : "/");
	stpcpy(end, ".debug");
	return try_debug(path, wanted, 0);
}

struct image *image_find_debug(struct image *image, const char *path)
{
	static const struct {
		const char *before, *after;
	} folders[] = { { "", "" }, { "", "/.debug" }, { DEBUG_ROOT, "" } };
	const char *link, *slash = strrchr(path, '/');
	struct rawpmu_object wanted = {};
	struct image *debug = NULL;
	GElf_Word checksum;

	image_identify(image, &wanted);
	if (wanted.build_id_size)
		debug = find_by_build_id(&wanted);
	link = dwelf_elf_gnu_debuglink(image->elf, &checksum);
	if (!link || !slash || strchr(link, '/'))
		return debug;

	for (size_t i = 0; !debug && i < ARRAY_SIZE(folders); i++) {
		char guess[PATH_MAX];

		snprintf(guess, sizeof(guess), "%s%.*s%s/%s", folders[i].before,
			 (int)(slash - path), path, folders[i].after, link);
		/* The link may repeat the file's own name. */
		if (strcmp(guess, path))
			debug = try_debug(guess, &wanted, checksum);
	}
	return debug;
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

	if (!image->has_dwarf) {
		image->has_dwarf = true;
		image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
		if (!image_is_intact(image)) {
			dwarf_end(image->dwarf);
			image->dwarf = NULL;
		}
	}
	if (!image->dwarf || !find_unit(image->dwarf, address, &unit))
		return NULL;
	row = dwarf_getsrc_die(&unit, address);
	if (!row || dwarf_lineno(row, &number) || number <= 0)
		return NULL;
	*line = number;
	return dwarf_linesrc(row, NULL, NULL);
}
