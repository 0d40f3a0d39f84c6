// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Separate debug files. libdwfl's own search can wait for a
 * FIFO or a debuginfod server, and the traced threads would wait with it.
 */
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

/* A file's name, padded, and then that file's checksum. This is not worth loading libdw for. */
static const char *read_debug_link(Elf *elf, GElf_Word *checksum)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = next_section(elf, section, SHT_PROGBITS, &header))) {
		const char *name = elf_strptr(elf, names, header.sh_name);
		Elf_Data *link;

		if (!name || strcmp(name, ".gnu_debuglink"))
			continue;
		link = elf_getdata(section, NULL);
		if (!link || link->d_size <= sizeof(*checksum) ||
		    !memchr(link->d_buf, 0, link->d_size - sizeof(*checksum)))
			return NULL;
		memcpy(checksum, (char *)link->d_buf + link->d_size - sizeof(*checksum),
		       sizeof(*checksum));
		return link->d_buf;
	}
	return NULL;
}

struct image *image_find_debug(struct image *image, const char *path)
{
	static const struct {
		const char *before, *after;
	} folders[] = { { "", "" }, { "", "/.debug" }, { DEBUG_ROOT, "" } };
	const char *link, *slash = strrchr(path, '/');
	struct rawpmu_object wanted = {};
	struct image *debug = NULL;
	GElf_Word checksum = 0;

	image_identify(image, &wanted);
	if (wanted.build_id_size)
		debug = find_by_build_id(&wanted);
	link = debug ? NULL : read_debug_link(image_elf(image), &checksum);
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
