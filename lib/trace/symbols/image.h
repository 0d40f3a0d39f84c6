/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * An open ELF file. It is read, never mapped, because its owner may shorten it
 * at any time, and it answers nothing once it has been written to.
 */
#ifndef IMAGE_H
#define IMAGE_H

#include <elfutils/libdw.h>
#include <gelf.h>
#include <sys/stat.h>

#include "clocks.h"
#include "rawpmu-symbols.h"

#define IMAGE_BLOCK_SIZE	4096
#define IMAGE_BLOCKS		8
#define LONGEST_INSTRUCTION	15

struct function {
	uint64_t start;
	uint64_t end;
	const char *name;	/* in libelf's copy of the file */
	bool is_label;		/* it has no size, and @end is its section's */
	bool is_local;
	bool is_stub;		/* in the PLT */
};

struct image {
	int fd;
	Elf *elf;
	struct stat opened;
	bool is_64bit;
	bool has_changed;

	/* Read on first use. */
	bool has_functions;
	struct function *functions;
	size_t nr_functions;
	size_t room;
	struct image *debug;	/* the separate debug file, or NULL */
	bool has_dwarf;
	Dwarf *dwarf;
	struct image_block {
		uint64_t start;
		size_t size;
		uint8_t bytes[IMAGE_BLOCK_SIZE + LONGEST_INSTRUCTION];
	} *blocks;
};

/* Opens nothing but a regular file, and never waits. Returns a descriptor or -1. */
int open_regular(const char *path, struct stat *info);

static inline uint64_t nanoseconds(const struct timespec *time)
{
	return (uint64_t)time->tv_sec * NS_PER_SECOND + time->tv_nsec;
}

/* Takes over the descriptor, which may be -1. NULL unless it is an ELF file. */
struct image *image_open(int fd);
void image_close(struct image *image);

/* Fills in the size, time and build id. */
void image_identify(struct image *image, struct rawpmu_object *object);

/* Whether all that was read so far is of the file as it was opened. */
bool image_is_intact(struct image *image);

bool image_decode(struct image *image, uint64_t offset, struct rawpmu_instruction *instruction);

/*
 * image-describe.c. Adds the function to a place that lacks one, and likewise the
 * line if asked. The caller frees the strings. False if memory ran out.
 */
bool image_describe(struct image *image, struct rawpmu_place *place, bool lines);

/* image-debug.c */
struct image *image_find_debug(struct image *image, const char *path);
const char *image_find_line(struct image *image, uint64_t address, uint32_t *line);

/* image-functions.c */
bool image_read_functions(struct image *image);
const struct function *image_find_function(const struct image *image, uint64_t address);

#endif /* IMAGE_H */
