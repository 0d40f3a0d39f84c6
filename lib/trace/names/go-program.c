// SPDX-License-Identifier: LGPL-2.1-or-later
/* Where the table is, and whether its addresses are filled in, depends on how Go was linked. */
#include <linux/rawpmu.h>
#include <string.h>

#include "family.h"
#include "go-program.h"

/* Which word of the runtime's moduledata has the address of the first function. */
#define MODULE_TEXT	22

enum section {
	TABLE,
	PIE_TABLE,
	MERGED_DATA,	/* a C linker puts a PIE's table somewhere in here */
	GO_DATA,	/* every Go program has it, and no other */
	MODULE,
	GO_RELOCATIONS,
	C_RELOCATIONS,
	NR_SECTIONS,
};

static const char section_names[NR_SECTIONS][24] = {
	".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro", ".noptrdata", ".go.module",
	".rela", ".rela.dyn",
};

/* Gives each of those sections its index, or leaves it 0. */
static void find_sections(Elf *elf, size_t *indexes)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);

		for (size_t i = 0; name && *name && i < NR_SECTIONS; i++) {
			if (name[1] == section_names[i][1] && !strcmp(name, section_names[i]))
				indexes[i] = elf_ndxscn(section);
		}
	}
}

#define R_RELATIVE	(IS_ARM64 ? R_AARCH64_RELATIVE : \
			 IS_POWER ? R_PPC64_RELATIVE : R_X86_64_RELATIVE)

/* A 64-bit PIE may leave its addresses to the dynamic linker. A 32-bit one has them in place. */
static void relocate(Elf_Data *data, uint64_t address, Elf_Data *relocations)
{
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		uint64_t at = relocation.r_offset - address;

		if (GELF_R_TYPE(relocation.r_info) == R_RELATIVE && at < data->d_size &&
		    data->d_size - at >= sizeof(relocation.r_addend))
			memcpy((char *)data->d_buf + at, &relocation.r_addend, sizeof(relocation.r_addend));
	}
}

/* The section as it would be if the file were loaded at the linker's addresses, or NULL. */
static Elf_Data *load_section(Elf *elf, const size_t *indexes, enum section which)
{
	Elf_Scn *section = indexes[which] ? elf_getscn(elf, indexes[which]) : NULL;
	Elf_Data *data = elf_getdata(section, NULL);
	size_t relocations = indexes[C_RELOCATIONS] ?: indexes[GO_RELOCATIONS];
	GElf_Shdr header;

	if (!data || !data->d_buf || !gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS)
		return NULL;
	if (relocations)
		relocate(data, header.sh_addr, elf_getdata(elf_getscn(elf, relocations), NULL));
	return data;
}

static bool find_table(struct go_program *program, const size_t *indexes, size_t word_size)
{
	enum section which = indexes[TABLE] ? TABLE : indexes[PIE_TABLE] ? PIE_TABLE : MERGED_DATA;
	Elf_Data *data = load_section(program->elf, indexes, which);

	for (size_t at = 0; data && at < data->d_size; at += word_size) {
		if (pclntab_open(&program->table, (char *)data->d_buf + at, data->d_size - at, word_size))
			return true;
		if (which != MERGED_DATA)
			break;
	}
	return false;
}

/* Since Go 1.26 the table does not say. It is not where .text starts if C code comes first. */
static bool find_text(struct go_program *program, const size_t *indexes, size_t word_size)
{
	Elf_Data *module;

	if (program->table.version < 18 || program->table.text)
		return true;
	module = load_section(program->elf, indexes, MODULE);
	if (module && module->d_size / word_size > MODULE_TEXT)
		memcpy(&program->table.text, (char *)module->d_buf + MODULE_TEXT * word_size, word_size);
	return program->table.text;
}

bool go_program_open(struct go_program *program, Elf *elf, int fd)
{
	size_t word_size = gelf_getclass(elf) == ELFCLASS64 ? sizeof(uint64_t) : sizeof(uint32_t);
	size_t indexes[NR_SECTIONS] = {};

	find_sections(elf, indexes);
	if (!indexes[TABLE] && !indexes[GO_DATA])
		return false;
	/* libelf keeps all that a handle has read, and the table can take many megabytes. */
	program->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (find_table(program, indexes, word_size) && find_text(program, indexes, word_size))
		return true;
	go_program_close(program);
	return false;
}

void go_program_close(struct go_program *program)
{
	elf_end(program->elf);
	*program = (struct go_program){};
}
