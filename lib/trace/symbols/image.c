// SPDX-License-Identifier: LGPL-2.1-or-later
/* Opens ELF files, identifies them, and reads their instructions. */
#include <errno.h>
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
	if (fstat(fd, &image->opened) || !gelf_getehdr(image_elf(image), &header)) {
		image_close(image);
		return NULL;
	}
	image->machine = header.e_machine;
	image->is_64bit = header.e_machine == EM_X86_64 || header.e_machine == EM_AARCH64 ||
			  header.e_machine == EM_PPC64;
	return image;
}

Elf *image_elf(struct image *image)
{
	if (!image->elf)
		image->elf = elf_begin(image->fd, ELF_C_READ, NULL);
	return image->elf;
}

static void close_file(struct image *image)
{
	if (image->flow)
		image->free_flow(image->flow);
	/* The command would load libdw for this call. */
	if (image->dwarf)
		dwarf_end(image->dwarf);
	free(image->unit_ranges);
	go_program_close(&image->go);
	elf_end(image->elf);
	if (image->fd >= 0)
		close(image->fd);
	for (int i = 0; i < IMAGE_BLOCKS; i++)
		free(image->blocks[i]);
}

void image_close(struct image *image)
{
	while (image) {
		struct image *debug = image->debug;

		close_file(image);
		functions_empty(&image->functions);
		free(image->segments);
		free(image);
		image = debug;
	}
}

size_t image_suspend(struct image *image)
{
	close_file(image);
	image_close(image->debug);
	image->fd = -1;
	image->elf = NULL;
	image->flow = NULL;
	memset(image->blocks, 0, sizeof(image->blocks));
	image->debug = NULL;
	image->dwarf = NULL;
	image->unit_ranges = NULL;
	image->has_debug = false;
	image->has_dwarf = false;
	image->has_go = false;
	/* If it has none because it could not be read, the next time may go better. */
	image->has_functions = image->functions.count;
	return sizeof(*image) + functions_size(&image->functions) +
	       image->nr_segments * sizeof(*image->segments);
}

void image_resume(struct image *image, int fd)
{
	image->fd = fd;
}

Elf_Scn *next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	}
	return section;
}

Elf_Scn *find_section(Elf *elf, const char *wanted)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		if (name && header.sh_type != SHT_NOBITS && !strcmp(name, wanted))
			return section;
	}
	return NULL;
}

/* @notes were read from @offset in the file. libdw would not say where the id is. */
static bool find_build_id(struct image *image, Elf_Data *notes, uint64_t offset,
			  struct rawpmu_object *object)
{
	size_t at = 0, name, id;
	GElf_Nhdr note;

	while (notes && (at = gelf_getnote(notes, at, &note, &name, &id))) {
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp((char *)notes->d_buf + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			continue;
		object->build_id_size = note.n_descsz <= RAWPMU_MAX_BUILD_ID ? note.n_descsz : 0;
		memcpy(object->build_id, (char *)notes->d_buf + id, object->build_id_size);
		image->build_id_offset = offset + id;
		return true;
	}
	return false;
}

void image_identify(struct image *image, struct rawpmu_object *object)
{
	Elf *elf = image_elf(image);
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	object->size = image->opened.st_size;
	object->mtime_ns = nanoseconds(&image->opened.st_mtim);
	object->build_id_size = 0;
	while ((section = next_section(elf, section, SHT_NOTE, &header))) {
		if (find_build_id(image, elf_getdata(section, NULL), header.sh_offset, object))
			return;
	}
	if (elf_nextscn(elf, NULL))
		return;

	/* A program runs just as well without sections. */
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		Elf_Type type = segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR;

		if (segment.p_type == PT_NOTE &&
		    find_build_id(image, elf_getdata_rawchunk(elf, (int64_t)segment.p_offset,
							      segment.p_filesz, type),
				  segment.p_offset, object))
			return;
	}
}

bool image_shares_build_id(const struct image *image, const struct rawpmu_object *object, int fd)
{
	ssize_t size = object->build_id_size;
	uint8_t id[RAWPMU_MAX_BUILD_ID];

	return size && pread(fd, id, size, (off_t)image->build_id_offset) == size &&
	       !memcmp(id, object->build_id, size);
}

bool image_is_intact(struct image *image)
{
	struct stat now;

	/* A FUSE server that has ended, or ends while it is asked, changes no file any more. */
	if (fstat(image->fd, &now))
		image->has_changed |= errno != ENOTCONN && errno != ECONNABORTED;
	else
		image->has_changed |= now.st_size != image->opened.st_size ||
				      nanoseconds(&now.st_mtim) != nanoseconds(&image->opened.st_mtim);
	return !image->has_changed;
}

size_t image_bytes(struct image *image, uint64_t offset, const uint8_t **bytes)
{
	size_t within = offset % IMAGE_BLOCK_SIZE;
	struct image_block **slot = &image->blocks[offset / IMAGE_BLOCK_SIZE % IMAGE_BLOCKS];
	struct image_block *block = *slot;

	if (!block || !block->size || block->start != offset - within) {
		ssize_t size;

		block = block ?: malloc(sizeof(*block));
		if (!block)
			return 0;
		*slot = block;
		block->start = offset - within;
		size = pread(image->fd, block->bytes, sizeof(block->bytes), (off_t)block->start);
		block->size = size > 0 && image_is_intact(image) ? size : 0;
	}
	*bytes = block->bytes + within;
	return within < block->size ? block->size - within : 0;
}

static bool is_x86(const struct image *image)
{
	return image->machine == EM_X86_64 || image->machine == EM_386;
}

bool image_decode(struct image *image, uint64_t offset, struct rawpmu_instruction *instruction)
{
	const uint8_t *code;
	size_t size = image_bytes(image, offset, &code);

	if (image->machine == EM_PPC64)
		return size && instruction_decode_power(code, size, instruction);
	return size && is_x86(image) && rawpmu_decode(code, size, image->is_64bit, instruction);
}

uint32_t image_kind(struct image *image, uint64_t offset)
{
	struct rawpmu_instruction instruction;
	const uint8_t *code;
	size_t size = image_bytes(image, offset, &code);

	if (size && is_x86(image))
		return instruction_kind(code, size, image->is_64bit);
	if (!image_decode(image, offset, &instruction))
		return 0;
	/* That a call or a return was conditional matters less than what it is. */
	return instruction.kind & ~RAWPMU_BRANCH_COND ?: instruction.kind;
}
