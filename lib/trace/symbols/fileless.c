// SPDX-License-Identifier: LGPL-2.1-or-later
/* Names for code that is in no file: generated code, and the kernel. */
#include "symbols.h"

/* The kernel's image and its modules. The vsyscall page lies above them. */
#define KERNEL_CODE_START	0xffffffff80000000
#define KERNEL_CODE_END		0xffffffffff000000

static const struct rawpmu_place *keep(struct rawpmu_symbols *symbols, const struct rawpmu_place *place)
{
	const struct rawpmu_place *kept = objects_named_place(&symbols->objects, place);

	symbols->is_out_of_memory |= !kept;
	return kept ?: &symbols->objects.fileless_places[place->object->type];
}

static const struct rawpmu_place *name_generated(struct rawpmu_symbols *symbols,
						 const struct rawpmu_place *plain,
						 struct sighting *sighting)
{
	const struct jit_query query = {
		sighting->address, sighting->mapping->time, sighting->ran, sighting->tid, sighting->may_wait,
	};
	struct jit_answer answer = jit_find(&sighting->process->jit, &symbols->jit_limits, &query);

	sighting->depends_on_time = answer.depends_on_time;
	if (!answer.line)
		return plain;
	return keep(symbols, &(struct rawpmu_place){
		plain->object, sighting->address, answer.line->name,
		.symbol_offset = sighting->address - answer.line->start,
	});
}

static const struct rawpmu_place *name_kernel(struct rawpmu_symbols *symbols,
					      const struct rawpmu_place *plain, struct sighting *sighting)
{
	uint64_t address = sighting->address;
	struct kernel_answer answer;
	struct rawpmu_place place;
	uint8_t code[LONGEST_INSTRUCTION];
	size_t size;

	if (!symbols->names_kernel || address < KERNEL_CODE_START || address >= KERNEL_CODE_END)
		return plain;
	answer = kernel_find(&symbols->kernel, address, sighting->ran.until_ns);
	sighting->depends_on_time = answer.depends_on_time;
	if (!answer.name)
		return plain;
	place = (struct rawpmu_place){
		plain->object, address, answer.name, .symbol_offset = address - answer.start,
	};
	/* Each process comes here for itself, and reading the code takes a syscall. */
	plain = objects_find_named(&symbols->objects, &place);
	if (plain)
		return plain;
	size = kernel_read_code(&symbols->kernel, address, code, sizeof(code));
	place.kind = size ? instruction_kind(code, size, true) : 0;
	return keep(symbols, &place);
}

const struct rawpmu_place *name_fileless(struct rawpmu_symbols *symbols,
					 const struct rawpmu_place *plain, struct sighting *sighting)
{
	sighting->depends_on_time = false;
	if (plain->object->type == RAWPMU_OBJECT_ANON)
		return name_generated(symbols, plain, sighting);
	if (plain->object->type == RAWPMU_OBJECT_KERNEL)
		return name_kernel(symbols, plain, sighting);
	return plain;
}

void update_kernel_names(struct rawpmu_symbols *symbols, int64_t time_ns)
{
	const struct table *processes = &symbols->processes;

	if (!kernel_update(&symbols->kernel, time_ns))
		return;
	for (size_t i = 0; i < processes->room; i++) {
		if (processes->slots[i].value)
			note_new_names(symbols, processes->slots[i].value);
	}
}
