// SPDX-License-Identifier: LGPL-2.1-or-later
/* Finds an address's function: in the unwind table, then in Go's table, then among the symbols. */
#include <string.h>
#include <sys/param.h>

#include "site.h"

/* V8's builtins take over a megabyte and have no unwind entries, amid C++ that has very many. */
#define SMALLEST_BUILTINS	(512 << 10)
#define FEWEST_ENTRIES_OF_V8	10000

#define LONGEST_PADDING		64
/* How much of a function is searched for a reference. */
#define LONGEST_SEARCH		(1 << 20)

#define OPCODE_TWO_BYTE	0x0f
#define OPCODE_LEA	0x8d
#define OPCODE_JUMP	0xe9

static bool find_in_go(struct flow_file *file, uint64_t address, struct go_function *function)
{
	if (!file->has_go)
		go_program_open(&file->go, image_elf(file->image), file->image->fd);
	file->has_go = true;
	return file->go.elf && pclntab_find(&file->go.table, address, function);
}

void site_locate(struct site *site)
{
	const struct extent *gap = &site->fde.code;
	struct go_function function;

	site->has_fde = unwind_find(site->file, site->address, &site->fde);
	site->is_in_go = !site->has_fde && find_in_go(site->file, site->address, &function);
	if (site->has_fde)
		site->function = site->fde.code;
	else if (site->is_in_go)
		site->function = (struct extent){ function.start, function.end };
	else
		site->is_in_builtins = extent_has(gap, site->address) &&
				       gap->end - gap->start >= SMALLEST_BUILTINS &&
				       site->file->index.count >= FEWEST_ENTRIES_OF_V8;
}

void site_add_symbol(struct site *site)
{
	struct flow_file *file = site->file;
	const struct function *symbol;

	if (!file->has_symbols && !image_read_symbols(file->image, &file->symbols)) {
		functions_empty(&file->symbols);
		file->is_out_of_memory = true;
	}
	file->has_symbols = true;
	symbol = functions_find(&file->symbols, site->address);
	/* Without a size it says nothing of what follows it: frame_dummy has none. */
	if (symbol && !symbol->is_label) {
		site->symbol = (struct extent){ symbol->start, symbol->end };
		site->name = file->symbols.names + symbol->name;
	}
}

/* Assembly may begin its unwind entry before it aligns the function, as the loader's TLS routines do. */
static bool follows_padding(const struct site *site)
{
	uint8_t bytes[LONGEST_PADDING];
	uint64_t size = site->address - site->function.start;

	return size <= sizeof(bytes) && flow_file_read(site->file, site->function.start, bytes, size) == size &&
	       code_is_padding(bytes, size, site->code.is_64bit);
}

bool site_is_entry(const struct site *site)
{
	return (site->function.end && site->address == site->function.start) ||
	       code_is_entry(&site->code) || (site->has_fde && follows_padding(site));
}

bool site_is_named_entry(const struct site *site)
{
	return functions_has_entry(&site->file->symbols, site->address);
}

bool site_calls_deferreturn(const struct site *site)
{
	const struct pclntab *table = &site->file->go.table;
	struct rawpmu_instruction call;
	struct go_function callee;

	return site->is_in_go && flow_file_decode(site->file, site->address, &call) &&
	       call.kind == RAWPMU_BRANCH_CALL &&
	       find_in_go(site->file, site->address + call.length + call.displacement, &callee) &&
	       !strcmp((const char *)table->bytes + table->names + callee.name, "runtime.deferreturn");
}

/* Four bytes of a function that may be an operand, and the two before them. */
struct operand {
	uint8_t before[2];
	int32_t value;
	uint64_t end;
};

/* It tries every byte and decodes nothing, because four bytes hardly ever match by chance. */
static bool has_operand(const struct site *site, bool (*matches)(const struct operand *, const void *),
			const void *wanted)
{
	const struct extent *function = site_function(site);
	uint64_t at = function->start, end = at + MIN(function->end - at, LONGEST_SEARCH), window = 0;

	while (at < end) {
		const uint8_t *bytes;
		size_t size = flow_file_bytes(site->file, at, &bytes);

		if (!size)
			break;
		for (size_t i = 0; i < size && at < end; i++) {
			window = window >> 8 | (uint64_t)bytes[i] << 56;
			if (matches(&(struct operand){ { window >> 16, window >> 24 }, (int32_t)(window >> 32), ++at },
				    wanted))
				return true;
		}
	}
	return false;
}

struct label {
	uint64_t address;
	uint64_t got;		/* what i386's position-independent code counts from, or 0 */
};

static bool takes_label(const struct operand *operand, const void *wanted)
{
	const struct label *label = wanted;

	if ((uint32_t)operand->value == label->address)
		return true;
	return operand->before[0] == OPCODE_LEA &&
	       (label->got ?: operand->end) + operand->value == label->address;
}

bool site_is_taken_label(const struct site *site)
{
	Elf *elf = image_elf(site->file->image);
	struct label label = { .address = site->address };
	GElf_Shdr got;

	if (!site->code.is_64bit && gelf_getshdr(find_section(elf, ".got.plt") ?: find_section(elf, ".got"), &got))
		label.got = got.sh_addr;
	return site->address != site_function(site)->start && has_operand(site, takes_label, &label);
}

static bool jumps_into(const struct operand *operand, const void *target)
{
	bool is_conditional = operand->before[0] == OPCODE_TWO_BYTE && operand->before[1] >> 4 == 8;

	return (is_conditional || operand->before[1] == OPCODE_JUMP) &&
	       extent_has(target, operand->end + operand->value);
}

bool site_function_jumps_to(const struct site *site, const struct extent *target)
{
	return has_operand(site, jumps_into, target);
}
