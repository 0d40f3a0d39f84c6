// SPDX-License-Identifier: LGPL-2.1-or-later
/* A file's functions, sorted by address. libdwfl would search them all for each lookup. */
#include <stdlib.h>
#include <string.h>

#include "image.h"
#include "trace/common/table.h"

#define PLT_ENTRY_SIZE	16
#define JUMP_THROUGH_RIP "\xff\x25"
#define JUMP_SIZE	6

static bool add(struct image *image, const struct function *function)
{
	if (image->nr_functions == image->room) {
		size_t room = image->room ? 2 * image->room : 256;
		struct function *grown = reallocarray(image->functions, room, sizeof(*grown));

		if (!grown)
			return false;
		image->functions = grown;
		image->room = room;
	}
	image->functions[image->nr_functions++] = *function;
	return true;
}

static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header)
{
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, header) && header->sh_type == type)
			break;
	}
	return section;
}

static bool add_symbols(struct image *image, Elf *elf, GElf_Word table_type)
{
	GElf_Shdr table = {}, code;
	Elf_Data *data = elf_getdata(next_section(elf, NULL, table_type, &table), NULL);
	GElf_Sym symbol;

	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		struct function function = {
			.start = symbol.st_value,
			.end = symbol.st_value + (symbol.st_size ?: 1),
			/* Among exported symbols alone, the next one may be many functions on. */
			.is_label = !symbol.st_size && table_type == SHT_SYMTAB,
			.is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
		};

		if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
		    !gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &code) ||
		    !(code.sh_flags & SHF_EXECINSTR) ||
		    symbol.st_value - code.sh_addr >= code.sh_size)
			continue;
		if (function.is_label)
			function.end = code.sh_addr + code.sh_size;
		function.name = elf_strptr(elf, table.sh_link, symbol.st_name);
		if (function.name && *function.name && !add(image, &function))
			return false;
	}
	return true;
}

/* The names of the functions whose addresses the dynamic linker puts in the GOT, by slot. */
static bool read_imports(Elf *elf, struct table *imports)
{
	GElf_Shdr header, table;
	Elf_Scn *section = NULL;

	while ((section = next_section(elf, section, SHT_RELA, &header))) {
		Elf_Scn *symbols = elf_getscn(elf, header.sh_link);
		Elf_Data *data = elf_getdata(section, NULL);
		GElf_Rela relocation;
		GElf_Sym symbol;

		for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
			uint64_t type = GELF_R_TYPE(relocation.r_info);
			char *name;

			if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
			    !gelf_getshdr(symbols, &table) ||
			    !gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation.r_info),
					 &symbol))
				continue;
			name = elf_strptr(elf, table.sh_link, symbol.st_name);
			if (name && *name && !table_get(imports, relocation.r_offset) &&
			    !table_add(imports, relocation.r_offset, name))
				return false;
		}
	}
	return true;
}

/* Linkers lay stubs out in several ways, but each one jumps through its slot. */
static bool add_stubs_of(struct image *image, Elf_Scn *section, const GElf_Shdr *header,
			 const struct table *imports)
{
	size_t size = header->sh_entsize == PLT_ENTRY_SIZE / 2 ? header->sh_entsize : PLT_ENTRY_SIZE;
	Elf_Data *data = elf_getdata(section, NULL);

	for (size_t at = 0; data && data->d_buf && at + size <= data->d_size; at += size) {
		const char *stub = (const char *)data->d_buf + at;
		const char *jump = memmem(stub, size - sizeof(int32_t), JUMP_THROUGH_RIP, 2);
		struct function function = { .start = header->sh_addr + at, .is_stub = true };
		int32_t displacement;

		if (!jump)
			continue;
		memcpy(&displacement, jump + 2, sizeof(displacement));
		function.end = function.start + size;
		function.name = table_get(imports,
					  function.start + (jump - stub) + JUMP_SIZE + displacement);
		if (function.name && !add(image, &function))
			return false;
	}
	return true;
}

static bool add_stubs(struct image *image)
{
	struct table imports = {};
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;
	bool added;

	if (!image->is_64bit || elf_getshdrstrndx(image->elf, &names))
		return true;
	added = read_imports(image->elf, &imports);
	while (added && (section = next_section(image->elf, section, SHT_PROGBITS, &header))) {
		const char *name = elf_strptr(image->elf, names, header.sh_name);

		if (name && !strncmp(name, ".plt", strlen(".plt")))
			added = add_stubs_of(image, section, &header, &imports);
	}
	table_clear(&imports, NULL);
	return added;
}

/* Of several names for one address, the one that a programmer would have written is first. */
static int compare(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->is_label - b->is_label ?:
	       (int)strspn(a->name, "_") - (int)strspn(b->name, "_") ?:
	       a->is_local - b->is_local ?:
	       (int)strcspn(a->name, "@") - (int)strcspn(b->name, "@") ?:
	       strcmp(a->name, b->name);
}

/* Drops aliases, and labels within a function. */
static void thin_out(struct image *image)
{
	struct function *kept = image->functions;

	for (size_t i = 1; i < image->nr_functions; i++) {
		const struct function *next = &image->functions[i];

		if (next->start != kept->start &&
		    !(next->is_label && !kept->is_label && next->start < kept->end))
			*++kept = *next;
	}
	image->nr_functions = kept + 1 - image->functions;
}

bool image_read_functions(struct image *image)
{
	if (image->debug && !add_symbols(image, image->debug->elf, SHT_SYMTAB))
		return false;
	if (image->debug && !image_is_intact(image->debug))
		image->nr_functions = 0;
	if (!image->nr_functions && !add_symbols(image, image->elf, SHT_SYMTAB))
		return false;
	if (!image->nr_functions && !add_symbols(image, image->elf, SHT_DYNSYM))
		return false;
	if (!add_stubs(image))
		return false;
	if (image->nr_functions) {
		qsort(image->functions, image->nr_functions, sizeof(*image->functions), compare);
		thin_out(image);
	}
	return true;
}

const struct function *image_find_function(const struct image *image, uint64_t address)
{
	size_t low = 0, high = image->nr_functions;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (image->functions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < image->functions[low - 1].end ? &image->functions[low - 1] : NULL;
}
