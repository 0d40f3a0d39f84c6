// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads a file's functions from its symbol table or Go's, and from its PLT. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "image.h"
#include "prefault.h"
#include "trace/common/table.h"

#define PLT_ENTRY_SIZE	16
#define JUMP_THROUGH_RIP "\xff\x25"
#define JUMP_SIZE	6
/* libelf would read a whole table, into fresh memory that costs a fault for each page. */
#define SYMBOLS_AT_ONCE	512
#define CODE_TYPES	(1 << STT_FUNC | 1 << STT_GNU_IFUNC | 1 << STT_NOTYPE)

struct symbol_table {
	struct image *file;
	GElf_Shdr header;
	size_t symbol_size;
};

static bool lies_in_file(const struct image *file, const GElf_Shdr *section)
{
	uint64_t size = file->opened.st_size;

	return !(section->sh_flags & SHF_COMPRESSED) && section->sh_offset <= size &&
	       section->sh_size <= MIN(size - section->sh_offset, INT32_MAX);
}

static bool read_bytes(const struct image *file, void *to, size_t size, uint64_t offset)
{
	ssize_t got = 1;

	for (size_t done = 0; done < size && got > 0; done += got)
		got = TEMP_FAILURE_RETRY(pread(file->fd, (char *)to + done, size - done,
					       (off_t)(offset + done)));
	return got > 0;
}

static bool read_symbols(const struct symbol_table *table, size_t first, size_t count,
			 GElf_Sym *symbols)
{
	if (!read_bytes(table->file, symbols, count * table->symbol_size,
			table->header.sh_offset + first * table->symbol_size))
		return false;
	/* 32-bit symbols are widened in place, so from the last one down. */
	while (table->symbol_size == sizeof(Elf32_Sym) && count--) {
		Elf32_Sym narrow;

		memcpy(&narrow, (char *)symbols + count * sizeof(narrow), sizeof(narrow));
		symbols[count] = (GElf_Sym){
			.st_name = narrow.st_name, .st_info = narrow.st_info,
			.st_shndx = narrow.st_shndx, .st_value = narrow.st_value,
			.st_size = narrow.st_size,
		};
	}
	return true;
}

struct range {
	uint64_t start;
	uint64_t size;
};

/* Empty unless that section holds code. */
static struct range code_of_section(Elf *elf, size_t index)
{
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(elf, index), &header) || !(header.sh_flags & SHF_EXECINSTR))
		return (struct range){};
	return (struct range){ header.sh_addr, header.sh_size };
}

/* @functions has the table's names, and room for all its symbols. False if it cannot be read. */
static bool add_code_symbols(struct functions *functions, const struct symbol_table *table,
			     size_t total)
{
	/* Among exported symbols alone, the next one may be many functions on. */
	const bool has_labels = table->header.sh_type == SHT_SYMTAB;
	const uint32_t names_size = functions->names_size;
	const char *names = functions->names;
	struct function *next = functions->all;
	GElf_Sym symbols[SYMBOLS_AT_ONCE];
	/* Of the latest symbol, whose section most often has the next one too. */
	GElf_Section section = SHN_UNDEF;
	struct range code = {};

	for (size_t first = 1; first < total; first += SYMBOLS_AT_ONCE) {
		size_t count = MIN(total - first, SYMBOLS_AT_ONCE);

		if (!read_symbols(table, first, count, symbols))
			return false;
		for (const GElf_Sym *symbol = symbols; symbol < symbols + count; symbol++) {
			if (!(1 << GELF_ST_TYPE(symbol->st_info) & CODE_TYPES) || !symbol->st_shndx)
				continue;
			if (symbol->st_shndx != section) {
				section = symbol->st_shndx;
				code = code_of_section(table->file->elf, section);
			}
			if (symbol->st_value - code.start >= code.size ||
			    symbol->st_name >= names_size || !names[symbol->st_name])
				continue;

			*next = (struct function){
				symbol->st_value, symbol->st_value + symbol->st_size, symbol->st_name,
				.is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL,
			};
			if (!symbol->st_size) {
				/* On Arm, $x and $d mark where code and data start. */
				if (names[symbol->st_name] == '$' && table->file->machine != EM_X86_64)
					continue;
				next->is_label = has_labels;
				next->is_untyped = GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE;
				next->end = has_labels ? code.start + code.size : next->start + 1;
			}
			next++;
		}
	}
	functions->count = next - functions->all;
	return true;
}

/* Fills empty @functions from the file's table of that type, or leaves them empty. */
static bool add_symbols(struct functions *functions, struct image *file, GElf_Word type)
{
	Elf *elf = image_elf(file);
	struct symbol_table table = { file, .symbol_size = gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT) };
	GElf_Shdr strings;
	char *names, *last;
	size_t total;

	if (!next_section(elf, NULL, type, &table.header) || !lies_in_file(file, &table.header) ||
	    !gelf_getshdr(elf_getscn(elf, table.header.sh_link), &strings) ||
	    strings.sh_type != SHT_STRTAB || !lies_in_file(file, &strings))
		return true;
	total = table.header.sh_size / table.symbol_size;
	names = functions_reserve_names(functions, strings.sh_size);
	if (!names || !functions_reserve(functions, total))
		return false;

	prefault(names, strings.sh_size);
	last = read_bytes(file, names, strings.sh_size, strings.sh_offset) ?
	       memrchr(names, 0, strings.sh_size) : NULL;
	functions->names_size = last ? last + 1 - names : 0;
	if (!add_code_symbols(functions, &table, total) || !functions->count)
		functions_empty(functions);
	return true;
}

static bool add_go_table(struct functions *functions, const struct pclntab *table)
{
	char *names = functions_reserve_names(functions, table->names_size);
	struct function *next = functions_reserve(functions, table->nr_functions);
	struct go_function found;

	if (!names || !next)
		return false;
	memcpy(names, table->bytes + table->names, table->names_size);
	for (size_t i = 0; i < table->nr_functions; i++) {
		if (pclntab_function(table, i, &found))
			*next++ = (struct function){
				found.start, found.end, .name = functions->names_size + found.name,
			};
	}
	functions->count = next - functions->all;
	functions->names_size += table->names_size;
	return true;
}

static bool add_go_functions(struct functions *functions, struct image *image)
{
	struct go_program program = {};
	bool added;

	if (!go_program_open(&program, image_elf(image), image->fd))
		return true;
	added = add_go_table(functions, &program.table);
	go_program_close(&program);
	return added;
}

static bool add_stub(struct functions *functions, uint64_t start, size_t size, const char *name)
{
	size_t length = strnlen(name, LONGEST_NAME);
	struct function *stub = functions_reserve(functions, 1);
	char *copy = functions_reserve_names(functions, length + 1);

	if (!stub || !copy)
		return false;
	*(char *)mempcpy(copy, name, length) = 0;
	*stub = (struct function){ start, start + size, functions->names_size, .is_stub = true };
	functions->names_size += length + 1;
	functions->count++;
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
		uint64_t start = header->sh_addr + at;
		const char *name;
		int32_t displacement;

		if (!jump)
			continue;
		memcpy(&displacement, jump + 2, sizeof(displacement));
		name = table_get(imports, start + (jump - stub) + JUMP_SIZE + displacement);
		if (name && !add_stub(&image->functions, start, size, name))
			return false;
	}
	return true;
}

static bool add_stubs(struct image *image)
{
	struct table imports = {};
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	bool added = true;
	size_t names;
	/* libelf keeps all that a handle has read, and these tables are not needed again. */
	Elf *elf = image->machine == EM_X86_64 ? elf_begin(image->fd, ELF_C_READ, NULL) : NULL;

	if (!elf_getshdrstrndx(elf, &names)) {
		added = read_imports(elf, &imports);
		while (added && (section = next_section(elf, section, SHT_PROGBITS, &header))) {
			const char *name = elf_strptr(elf, names, header.sh_name);

			if (name && !strncmp(name, ".plt", strlen(".plt")))
				added = add_stubs_of(image, section, &header, &imports);
		}
	}
	table_clear(&imports, NULL);
	elf_end(elf);
	return added;
}

bool image_read_segments(struct image *image)
{
	Elf *elf = image_elf(image);
	GElf_Phdr header;
	size_t count;

	free(image->segments);
	image->segments = NULL;
	image->nr_segments = 0;
	if (elf_getphdrnum(elf, &count) || !count)
		return true;
	image->segments = calloc(count, sizeof(*image->segments));
	if (!image->segments)
		return false;
	for (size_t i = 0; i < count && gelf_getphdr(elf, (int)i, &header); i++) {
		if (header.p_type == PT_LOAD)
			image->segments[image->nr_segments++] =
				(struct segment){ header.p_offset, header.p_filesz, header.p_vaddr };
	}
	return true;
}

static bool add_functions(struct functions *functions, struct image *image)
{
	if (image->debug && !add_symbols(functions, image->debug, SHT_SYMTAB))
		return false;
	if (image->debug && !image_is_intact(image->debug))
		functions_empty(functions);
	if (!functions->count && !add_symbols(functions, image, SHT_SYMTAB))
		return false;
	if (!functions->count &&
	    (!add_symbols(functions, image, SHT_DYNSYM) || !add_go_functions(functions, image)))
		return false;
	return add_stubs(image) && functions_index(functions);
}

bool image_read_symbols(struct image *image, struct functions *functions)
{
	return add_symbols(functions, image, SHT_SYMTAB) &&
	       (functions->count || add_symbols(functions, image, SHT_DYNSYM)) &&
	       functions_index(functions);
}

bool image_read_functions(struct image *image)
{
	bool done = image_read_segments(image) && add_functions(&image->functions, image);

	if (!done || !image_is_intact(image))
		functions_empty(&image->functions);
	return done;
}
