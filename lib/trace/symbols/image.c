// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens ELF files, identifies them, and reads their instructions. */
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "image.h"

int open_regular(const char *path, struct stat *info)
{
	int fd;

	if (stat(path, info) || !S_ISREG(info->st_mode))
		return -1;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd >= 0 && (fstat(fd, info) || !S_ISREG(info->st_mode))) {
		close(fd);
		return -1;
	}
	return fd;
}

struct image *image_open(int fd)
{
	struct image *image;
	GElf_Ehdr header;

	if (fd < 0)
		return NULL;
	image = calloc(1, sizeof(*image));
	if (!image) {
		close(fd);
		return NULL;
	}
	image->fd = fd;
	elf_version(EV_CURRENT);
	if (!fstat(fd, &image->opened))
		image->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(image->elf, &header)) {
		image_close(image);
		return NULL;
	}
	image->is_64bit = header.e_machine == EM_X86_64;
	return image;
}

void image_close(struct image *image)
{
	while (image) {
		struct image *debug = image->debug;

		dwarf_end(image->dwarf);
		elf_end(image->elf);
		close(image->fd);
		free(image->functions);
		free(image->blocks);
		free(image);
		image = debug;
	}
}

void image_identify(struct image *image, struct rawpmu_object *object)
{
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(image->elf, &id);

	object->size = image->opened.st_size;
	object->mtime_ns = nanoseconds(&image->opened.st_mtim);
	object->build_id_size = size > 0 && size <= RAWPMU_MAX_BUILD_ID ? size : 0;
	if (object->build_id_size)
		memcpy(object->build_id, id, size);
}

bool image_is_intact(struct image *image)
{
	struct stat now;

	image->has_changed |= fstat(image->fd, &now) || now.st_size != image->opened.st_size ||
			     nanoseconds(&now.st_mtim) != nanoseconds(&image->opened.st_mtim);
	return !image->has_changed;
}

bool image_decode(struct image *image, uint64_t offset, struct rawpmu_instruction *instruction)
{
	size_t within = offset % IMAGE_BLOCK_SIZE;
	struct image_block *block;

	if (!image->blocks)
		image->blocks = calloc(IMAGE_BLOCKS, sizeof(*image->blocks));
	if (!image->blocks)
		return false;
	block = &image->blocks[offset / IMAGE_BLOCK_SIZE % IMAGE_BLOCKS];
	if (!block->size || block->start != offset - within) {
		ssize_t size;

		block->start = offset - within;
		size = pread(image->fd, block->bytes, sizeof(block->bytes), (off_t)block->start);
		block->size = size > 0 && image_is_intact(image) ? size : 0;
	}
	return within < block->size && rawpmu_decode(block->bytes + within, block->size - within,
						     image->is_64bit, instruction);
}
