// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Finds the unwind entry of an address, and its landing pads. libdw tells
 * neither where an entry starts nor what its LSDA says. No number is trusted.
 */
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "trace/common/table.h"
#include "unwind.h"

#define ENCODING_FORMAT		0x0f
#define ENCODING_BASE		0x70
#define ROW_ENCODING		(DW_EH_PE_datarel | DW_EH_PE_sdata4)
#define LONGEST_AUGMENTATION	8
/* These bound the time that a made-up file can take. */
#define LARGEST_UNINDEXED	(64 << 20)
#define LARGEST_CALL_SITES	(1 << 20)

/* As in .eh_frame_hdr, where they are sorted by @start. */
struct unwind_row {
	int32_t start;
	int32_t fde;
};

struct cursor {
	struct flow_file *file;
	uint64_t at;
	bool has_failed;
};

/* What the entries that share a CIE have in common. */
struct cie {
	uint64_t address;
	uint8_t code_encoding;
	uint8_t lsda_encoding;
	bool has_personality;
};

static uint64_t take(struct cursor *cursor, size_t size)
{
	uint64_t number = 0;

	cursor->has_failed |= flow_file_read(cursor->file, cursor->at, &number, size) != size;
	cursor->at += size;
	return number;
}

static uint64_t take_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t number = 0, byte = 0x80;
	unsigned int shift;

	for (shift = 0; byte & 0x80 && shift < 64; shift += 7) {
		byte = take(cursor, 1);
		number |= (byte & 0x7f) << shift;
	}
	return is_signed && byte & 0x40 && shift < 64 ? number | UINT64_MAX << shift : number;
}

static uint64_t take_number(struct cursor *cursor, uint8_t encoding)
{
	switch (encoding & ENCODING_FORMAT) {
	case DW_EH_PE_absptr:
		return take(cursor, cursor->file->word_size);
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		return take_leb128(cursor, encoding & DW_EH_PE_signed);
	case DW_EH_PE_udata2:
		return take(cursor, 2);
	case DW_EH_PE_sdata2:
		return (int16_t)take(cursor, 2);
	case DW_EH_PE_udata4:
		return take(cursor, 4);
	case DW_EH_PE_sdata4:
		return (int32_t)take(cursor, 4);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return take(cursor, 8);
	default:
		cursor->has_failed = true;
		return 0;
	}
}

static uint64_t take_address(struct cursor *cursor, uint8_t encoding)
{
	uint64_t place = cursor->at, address = take_number(cursor, encoding);

	if ((encoding & ENCODING_BASE) == DW_EH_PE_pcrel)
		address += address ? place : 0;
	else if (encoding & ENCODING_BASE)
		cursor->has_failed = true;
	return cursor->file->word_size == 4 ? (uint32_t)address : address;
}

static bool read_cie(struct flow_file *file, uint64_t address, struct cie *cie)
{
	struct cursor cursor = { file, .at = address + sizeof(uint32_t) };
	char augmentation[LONGEST_AUGMENTATION + 1] = {};
	uint8_t version;

	*cie = (struct cie){ .lsda_encoding = DW_EH_PE_omit };
	if (take(&cursor, sizeof(uint32_t)))
		return false;
	version = take(&cursor, 1);
	flow_file_read(file, cursor.at, augmentation, LONGEST_AUGMENTATION);
	cursor.at += strlen(augmentation) + 1;
	/* Two factors of alignment, and the register that has the return address. */
	take_leb128(&cursor, false);
	take_leb128(&cursor, true);
	take_leb128(&cursor, false);

	for (const char *letter = augmentation; *letter; letter++) {
		switch (*letter) {
		case 'z':
			take_leb128(&cursor, false);
			break;
		case 'P':
			cie->has_personality = true;
			take_number(&cursor, take(&cursor, 1));
			break;
		case 'L':
			cie->lsda_encoding = take(&cursor, 1);
			break;
		case 'R':
			cie->code_encoding = take(&cursor, 1);
			break;
		case 'S':
			break;
		default:
			return false;
		}
	}
	if (cursor.has_failed || (version != 1 && version != 3))
		return false;
	cie->address = address;
	return true;
}

/* @cie is that of an earlier entry, which most often has the same one. */
static bool read_fde(struct flow_file *file, uint64_t address, struct cie *cie, struct fde *fde)
{
	struct cursor cursor = { file, .at = address + sizeof(uint32_t) };
	uint64_t place = cursor.at, distance = (int32_t)take(&cursor, sizeof(uint32_t));

	if (!distance || ((!cie->address || cie->address != place - distance) &&
			  !read_cie(file, place - distance, cie)))
		return false;
	*fde = (struct fde){ .has_personality = cie->has_personality };
	fde->code.start = take_address(&cursor, cie->code_encoding);
	fde->code.end = fde->code.start + take_number(&cursor, cie->code_encoding);
	if (cie->lsda_encoding != DW_EH_PE_omit && take_leb128(&cursor, false))
		fde->lsda = take_address(&cursor, cie->lsda_encoding);
	return !cursor.has_failed && fde->code.start < fde->code.end;
}

static bool find_index(struct flow_file *file)
{
	Elf *elf = image_elf(file->image);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		struct cursor cursor = { file, .at = segment.p_vaddr };
		uint8_t table_encoding, count_encoding;
		uint64_t count;

		if (segment.p_type != PT_GNU_EH_FRAME)
			continue;
		if (take(&cursor, 1) != 1)
			return false;
		table_encoding = take(&cursor, 1);
		count_encoding = take(&cursor, 1);
		if (take(&cursor, 1) != ROW_ENCODING)
			return false;
		take_number(&cursor, table_encoding);
		count = take_number(&cursor, count_encoding);
		if (cursor.has_failed || count > file->image->opened.st_size / sizeof(struct unwind_row))
			return false;
		file->index = (struct unwind_index){ segment.p_vaddr, cursor.at, .count = count };
		return true;
	}
	return false;
}

static int compare_rows(const void *left, const void *right)
{
	const struct unwind_row *a = left, *b = right;

	return ORDER(a->start, b->start);
}

static bool add_row(struct unwind_index *index, size_t *room, uint64_t start, uint64_t fde)
{
	if (index->count == *room) {
		struct unwind_row *rows = reallocarray(index->rows, 2 * *room + 256, sizeof(*rows));

		if (!rows)
			return false;
		index->rows = rows;
		*room = 2 * *room + 256;
	}
	index->rows[index->count++] = (struct unwind_row){
		(int32_t)(start - index->base), (int32_t)(fde - index->base),
	};
	return true;
}

/* gcc links a static program without one. */
static void make_index(struct flow_file *file)
{
	struct unwind_index *index = &file->index;
	struct cursor cursor = { .file = file };
	struct cie cie = {};
	GElf_Shdr section;
	size_t room = 0;

	if (!gelf_getshdr(find_section(image_elf(file->image), ".eh_frame"), &section) ||
	    section.sh_size > LARGEST_UNINDEXED)
		return;
	index->base = section.sh_addr;
	for (cursor.at = index->base; cursor.at - index->base < section.sh_size;) {
		uint64_t entry = cursor.at, length = take(&cursor, sizeof(uint32_t));
		struct fde fde;

		if (!length || cursor.has_failed)
			break;
		cursor.at += length;
		if (read_fde(file, entry, &cie, &fde) && !add_row(index, &room, fde.code.start, entry)) {
			file->is_out_of_memory = true;
			break;
		}
	}
	if (index->count)
		qsort(index->rows, index->count, sizeof(*index->rows), compare_rows);
}

static struct unwind_row row_at(struct flow_file *file, size_t number)
{
	struct unwind_row row = {};

	if (file->index.rows)
		return file->index.rows[number];
	flow_file_read(file, file->index.address + number * sizeof(row), &row, sizeof(row));
	return row;
}

bool unwind_find(struct flow_file *file, uint64_t address, struct fde *fde)
{
	const struct unwind_index *index = &file->index;
	size_t low = 0, high;
	struct cie cie = {};
	struct fde before;

	if (!file->has_index && !find_index(file))
		make_index(file);
	file->has_index = true;

	for (high = index->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (index->base + row_at(file, middle).start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	*fde = (struct fde){};
	if (!low || !read_fde(file, index->base + row_at(file, low - 1).fde, &cie, &before))
		return false;
	if (extent_has(&before.code, address)) {
		*fde = before;
		return true;
	}
	if (low < index->count)
		fde->code = (struct extent){ before.code.end, index->base + row_at(file, low).start };
	return false;
}

/* gcc, clang and rustc all write the format of the C++ ABI. */
bool unwind_lists_landing_pad(struct flow_file *file, const struct fde *fde, uint64_t address)
{
	struct cursor cursor = { file, .at = fde->lsda };
	uint64_t base = fde->code.start, first, size;
	uint8_t encoding;

	if (!fde->lsda)
		return false;
	encoding = take(&cursor, 1);
	if (encoding != DW_EH_PE_omit)
		base = take_address(&cursor, encoding);
	/* Where the types are. */
	if (take(&cursor, 1) != DW_EH_PE_omit)
		take_leb128(&cursor, false);
	encoding = take(&cursor, 1);
	size = take_leb128(&cursor, false);

	/* Each call site has a start, a length, a landing pad and an action. */
	for (first = cursor.at; cursor.at - first < size && size <= LARGEST_CALL_SITES;) {
		uint64_t pad;

		take_number(&cursor, encoding);
		take_number(&cursor, encoding);
		pad = take_number(&cursor, encoding);
		take_leb128(&cursor, false);
		if (cursor.has_failed)
			break;
		if (pad && base + pad == address)
			return true;
	}
	return false;
}

/*
 * LuaJIT's personality routine needs no data. Where clang or BOLT has split a function,
 * the data says what its pads count from, and one fragment lists those of another.
 */
bool unwind_hides_landing_pads(struct flow_file *file, const struct fde *fde)
{
	struct cursor cursor = { file, .at = fde->lsda };

	return fde->has_personality && (!fde->lsda || take(&cursor, 1) != DW_EH_PE_omit);
}
