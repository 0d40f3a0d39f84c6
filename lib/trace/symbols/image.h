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
#include "functions.h"
#include "instruction.h"
#include "pool.h"
#include "trace/names/go-program.h"

#define IMAGE_BLOCK_SIZE	4096
#define IMAGE_BLOCKS		8

struct image {
	int fd;			/* -1 while it is suspended */
	Elf *elf;		/* for image_elf() */
	struct stat opened;
	uint64_t build_id_offset;
	uint16_t machine;	/* EM_* */
	bool is_64bit;		/* its code, which for x32 is so too */
	bool has_changed;

	/* Read on first use, and kept while it is suspended. */
	bool has_functions;
	struct functions functions;
	struct segment {
		uint64_t offset;
		uint64_t size;
		uint64_t address;
	} *segments;
	size_t nr_segments;
	bool is_not_served;	/* debuginfod was asked for its debug file in vain */

	/* Read on first use. */
	bool has_debug;
	struct image *debug;	/* the separate debug file, or NULL */
	bool has_dwarf;
	Dwarf *dwarf;
	struct unit_range *unit_ranges;
	size_t nr_unit_ranges;
	bool has_go;
	struct go_program go;	/* only for lines */
	struct image_block {
		uint64_t start;
		size_t size;
		uint8_t bytes[IMAGE_BLOCK_SIZE + LONGEST_INSTRUCTION];
	} *blocks[IMAGE_BLOCKS];
	/* What trace/flow/ has read, and how to free it. */
	struct flow_file *flow;
	void (*free_flow)(struct flow_file *flow);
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

/* Lets go of the file, and returns how many bytes the image still takes. */
size_t image_suspend(struct image *image);

/* Takes over a descriptor of the same file, unchanged. */
void image_resume(struct image *image, int fd);

/* May be NULL, which libelf's calls accept. */
Elf *image_elf(struct image *image);

/* The next section of that type after @section, which is NULL to start with. */
Elf_Scn *next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header);

/* The first section of that name that has contents, or NULL. */
Elf_Scn *find_section(Elf *elf, const char *wanted);

/* Fills in the size, time and build id. */
void image_identify(struct image *image, struct rawpmu_object *object);

/* Whether the file has the build id of @object, just where the image has it. */
bool image_shares_build_id(const struct image *image, const struct rawpmu_object *object, int fd);

/* Whether all that was read so far is of the file as it was opened. */
bool image_is_intact(struct image *image);

/* Returns how many bytes of the file follow in @bytes, which may be 0. They last until the next read. */
size_t image_bytes(struct image *image, uint64_t offset, const uint8_t **bytes);

bool image_decode(struct image *image, uint64_t offset, struct rawpmu_instruction *instruction);

/* The kind of branch that is there, or 0. */
uint32_t image_kind(struct image *image, uint64_t offset);

/*
 * image-describe.c. Adds the function to a place that lacks one, and likewise the
 * line if asked. The strings are in the pool. False if memory ran out.
 */
bool image_describe_in(struct pool *pool, struct image *image, struct rawpmu_place *place,
		       bool lines);

/* The same, but the caller frees the strings. */
static inline bool image_describe(struct image *image, struct rawpmu_place *place, bool lines)
{
	return image_describe_in(NULL, image, place, lines);
}

/* The address that the linker gave an offset, once the segments have been read. */
bool image_address_of(const struct image *image, uint64_t offset, uint64_t *address);

/* Reads now what image_describe() would read at first use. False if memory ran out. */
bool image_read_names(struct image *image, const char *path, bool lines);

/* image-debug.c. A server is asked only if the file itself lacks its functions, or @lines. */
struct image *image_find_debug(struct image *image, const char *path, bool lines);

/* image-functions.c. False if memory ran out. */
bool image_read_functions(struct image *image);
bool image_read_segments(struct image *image);

/* Fills empty @functions from the file's own symbols alone. False if memory ran out. */
bool image_read_symbols(struct image *image, struct functions *functions);

/* image-lines.c. These use the image's debug file, if it has one. */
void image_read_lines(struct image *image);
const char *image_find_line(struct image *image, uint64_t address, uint32_t *line);

#endif /* IMAGE_H */
