// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Separate debug files. libdwfl's own search can wait for a FIFO, or
 * without end for a debuginfod server, and the trace would wait with it.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "array-size.h"
#include "image.h"
#include "trace/names/debuginfod.h"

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

/* Only the file that was split from this very build will do. Takes over the descriptor. */
static struct image *check_debug(int fd, const struct rawpmu_object *wanted, GElf_Word checksum)
{
	struct rawpmu_object found = {};
	struct image *debug = image_open(fd);

	if (!debug)
		return NULL;
	image_identify(debug, &found);
	if (wanted->build_id_size ? !memcmp(found.build_id, wanted->build_id, RAWPMU_MAX_BUILD_ID) :
				    has_checksum(debug->fd, checksum))
		return debug;
	image_close(debug);
	return NULL;
}

static struct image *try_debug(const char *path, const struct rawpmu_object *wanted,
			       GElf_Word checksum)
{
	struct stat info;

	return check_debug(open_regular(path, &info), wanted, checksum);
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
	Elf_Data *link = elf_getdata(find_section(elf, ".gnu_debuglink"), NULL);

	if (!link || !link->d_buf || link->d_size <= sizeof(*checksum) ||
	    !memchr(link->d_buf, 0, link->d_size - sizeof(*checksum)))
		return NULL;
	memcpy(checksum, (char *)link->d_buf + link->d_size - sizeof(*checksum), sizeof(*checksum));
	return link->d_buf;
}

static struct image *find_by_link(struct image *image, const char *path,
				  const struct rawpmu_object *wanted)
{
	static const struct {
		const char *before, *after;
	} folders[] = { { "", "" }, { "", "/.debug" }, { DEBUG_ROOT, "" } };
	GElf_Word checksum = 0;
	const char *link = read_debug_link(image_elf(image), &checksum), *slash = strrchr(path, '/');
	struct image *debug = NULL;

	if (!link || !slash || strchr(link, '/'))
		return NULL;
	for (size_t i = 0; !debug && i < ARRAY_SIZE(folders); i++) {
		char guess[PATH_MAX];

		snprintf(guess, sizeof(guess), "%s%.*s%s/%s", folders[i].before,
			 (int)(slash - path), path, folders[i].after, link);
		/* The link may repeat the file's own name. */
		if (strcmp(guess, path))
			debug = try_debug(guess, wanted, checksum);
	}
	return debug;
}

static bool is_stripped(Elf *elf, bool lines)
{
	GElf_Shdr header;

	return !next_section(elf, NULL, SHT_SYMTAB, &header) ||
	       (lines && !find_section(elf, ".debug_line") && !find_section(elf, ".zdebug_line"));
}

static struct image *find_on_servers(struct image *image, const struct rawpmu_object *wanted,
				     bool lines)
{
	struct image *debug;

	if (!wanted->build_id_size || image->is_not_served || !has_debug_servers() ||
	    !is_stripped(image_elf(image), lines))
		return NULL;
	debug = check_debug(fetch_debug_file(wanted->build_id, wanted->build_id_size), wanted, 0);
	image->is_not_served = !debug;
	return debug;
}

struct image *image_find_debug(struct image *image, const char *path, bool lines)
{
	struct rawpmu_object wanted = {};

	image_identify(image, &wanted);
	return (wanted.build_id_size ? find_by_build_id(&wanted) : NULL) ?:
	       find_by_link(image, path, &wanted) ?: find_on_servers(image, &wanted, lines);
}
