// SPDX-License-Identifier: GPL-2.0
/* Takes the code out of the assembler's object file, and refuses what copies of it could not do. */
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/message.h"
#include "measure/code.h"

struct object {
	struct code *code;
	Elf *elf;
	size_t section_names;
	size_t text;		/* the index of .text */
};

const char *const assembler_option = "--64";

const char *syntax_directive(const struct code *code)
{
	return code->intel_syntax ? ".intel_syntax noprefix;" : "";
}

/* Passes on what a call of libelf returned, and exits if that is NULL. */
static void *from_elf(void *result)
{
	if (!result)
		die("cannot read the assembler's output: %s", elf_errmsg(-1));
	return result;
}

static void take_text(struct object *object, Elf_Scn *section, const GElf_Shdr *header)
{
	struct code *code = object->code;
	const Elf_Data *data;

	if (header->sh_size > MAX_CODE_SIZE)
		die("%s: the code is larger than %d MiB", code->name, MAX_CODE_MIB);
	if (header->sh_addralign > (size_t)getpagesize())
		die("%s: the code can be aligned to at most %d bytes", code->name, getpagesize());
	data = from_elf(elf_getdata(section, NULL));
	object->text = elf_ndxscn(section);
	code->size = data->d_size;
	code->alignment = header->sh_addralign;
	code->bytes = memcpy(allocated(malloc(code->size)), data->d_buf, code->size);
}

static void take_section(struct object *object, Elf_Scn *section, const GElf_Shdr *header)
{
	const char *name = from_elf(elf_strptr(object->elf, object->section_names, header->sh_name));

	/* The assembler adds notes and unwind tables by itself. */
	if (!(header->sh_flags & SHF_ALLOC) || !header->sh_size || header->sh_type == SHT_NOTE ||
	    !strcmp(name, ".eh_frame"))
		return;
	if (object->text || strcmp(name, ".text") != 0 || header->sh_type != SHT_PROGBITS)
		die("%s: only .text is loaded, not %s: keep data in the scratch memory at %%r14",
		    object->code->name, name);
	take_text(object, section, header);
}

/* Only a reference from the code to one of its own global labels holds in every copy. */
static void relocate(const struct object *object, const GElf_Rela *entry, const GElf_Sym *symbol,
		     const char *name)
{
	unsigned int type = GELF_R_TYPE(entry->r_info);
	const struct code *code = object->code;
	int32_t distance;

	if (*name && (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_COMMON))
		die("%s: undefined symbol '%s'%s", code->name, name,
		    code->intel_syntax ? "" : " (without --intel, a register's name starts with %)");
	if (symbol->st_shndx != object->text)
		die("%s: byte %lu refers to an address outside the code: put the address in a register",
		    code->name, entry->r_offset);
	if ((type != R_X86_64_PC32 && type != R_X86_64_PLT32) ||
	    entry->r_offset + sizeof(distance) > code->size)
		die("%s: byte %lu needs a label's absolute address, which differs in each copy: write %s",
		    code->name, entry->r_offset,
		    code->intel_syntax ? "[rip + LABEL]" : "LABEL(%rip)");
	distance = (int32_t)(symbol->st_value + entry->r_addend - entry->r_offset);
	memcpy(code->bytes + entry->r_offset, &distance, sizeof(distance));
}

static void take_relocations(struct object *object, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *entries, *symbols;
	GElf_Shdr table_header;
	GElf_Rela entry;
	Elf_Scn *table;

	if (header->sh_type != SHT_RELA || header->sh_info != object->text)
		return;
	entries = from_elf(elf_getdata(section, NULL));
	table = from_elf(elf_getscn(object->elf, header->sh_link));
	from_elf(gelf_getshdr(table, &table_header));
	symbols = from_elf(elf_getdata(table, NULL));
	for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
		GElf_Sym symbol;

		from_elf(gelf_getsym(symbols, (int)GELF_R_SYM(entry.r_info), &symbol));
		relocate(object, &entry, &symbol,
			 from_elf(elf_strptr(object->elf, table_header.sh_link, symbol.st_name)));
	}
}

static void visit_sections(struct object *object,
			   void (*visit)(struct object *object, Elf_Scn *section,
					 const GElf_Shdr *header))
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
		visit(object, section, from_elf(gelf_getshdr(section, &header)));
}

void code_from_object(struct code *code, int fd)
{
	struct object object = { .code = code };
	GElf_Ehdr header;

	elf_version(EV_CURRENT);
	object.elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!gelf_getehdr(object.elf, &header) || header.e_machine != EM_X86_64 ||
	    elf_getshdrstrndx(object.elf, &object.section_names))
		die("the assembler 'as' wrote no object file for x86-64");
	visit_sections(&object, take_section);
	visit_sections(&object, take_relocations);
	elf_end(object.elf);
}
