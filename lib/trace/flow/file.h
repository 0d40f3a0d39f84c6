/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the rules have read of a file. Addresses are the linker's, and each part is read at first use. */
#ifndef TRACE_FLOW_FILE_H
#define TRACE_FLOW_FILE_H

#include "trace/symbols/image.h"

/* The end is not in it. All zero, it is empty. */
struct extent {
	uint64_t start;
	uint64_t end;
};

static inline bool extent_has(const struct extent *extent, uint64_t address)
{
	return address >= extent->start && address < extent->end;
}

struct flow_file {
	struct image *image;
	unsigned int word_size;
	bool is_out_of_memory;	/* so some part may be missing */

	bool has_index;
	struct unwind_index {
		uint64_t base;		/* what a row's two numbers count from */
		uint64_t address;	/* of the rows, if the file has them */
		struct unwind_row *rows;	/* if it does not */
		size_t count;
	} index;
	bool has_cfi;
	Dwarf_CFI *cfi;
	bool has_go;
	struct go_program go;
	bool has_symbols;
	struct functions symbols;	/* never from a debug file, which another machine may lack */
};

/* It lasts until the image is closed or suspended. NULL if memory ran out. */
struct flow_file *flow_file_of(struct image *image);

/* Frees it, so that the next use starts afresh. */
void flow_file_forget(struct image *image);

/* Returns how many bytes follow in @bytes, which may be 0. They last until the next read. */
size_t flow_file_bytes(struct flow_file *file, uint64_t address, const uint8_t **bytes);

/* Returns how many of them it could copy. */
size_t flow_file_read(struct flow_file *file, uint64_t address, void *to, size_t size);

bool flow_file_decode(struct flow_file *file, uint64_t address, struct rawpmu_instruction *instruction);

#endif /* TRACE_FLOW_FILE_H */
