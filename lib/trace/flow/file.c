// SPDX-License-Identifier: LGPL-2.1-or-later
/* Reads a file by address, and keeps what the rules have found in it. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "file.h"

static void free_file(struct flow_file *file)
{
	/* The command would load libdw for this call. */
	if (file->cfi)
		dwarf_cfi_end(file->cfi);
	go_program_close(&file->go);
	functions_empty(&file->symbols);
	free(file->index.rows);
	free(file);
}

struct flow_file *flow_file_of(struct image *image)
{
	if (image->flow)
		return image->flow;
	if (!image->segments && !image_read_segments(image))
		return NULL;
	image->flow = calloc(1, sizeof(*image->flow));
	if (!image->flow)
		return NULL;
	image->free_flow = free_file;
	image->flow->image = image;
	image->flow->word_size = gelf_getclass(image_elf(image)) == ELFCLASS64 ? 8 : 4;
	return image->flow;
}

void flow_file_forget(struct image *image)
{
	if (image->flow)
		free_file(image->flow);
	image->flow = NULL;
}

size_t flow_file_bytes(struct flow_file *file, uint64_t address, const uint8_t **bytes)
{
	struct image *image = file->image;

	for (size_t i = 0; i < image->nr_segments; i++) {
		const struct segment *segment = &image->segments[i];
		uint64_t within = address - segment->address;

		if (within < segment->size) {
			size_t size = image_bytes(image, segment->offset + within, bytes);

			return MIN(size, segment->size - within);
		}
	}
	return 0;
}

size_t flow_file_read(struct flow_file *file, uint64_t address, void *to, size_t size)
{
	size_t done = 0;

	while (done < size) {
		const uint8_t *bytes;
		size_t got = flow_file_bytes(file, address + done, &bytes);

		if (!got)
			break;
		got = MIN(got, size - done);
		memcpy((char *)to + done, bytes, got);
		done += got;
	}
	return done;
}

bool flow_file_decode(struct flow_file *file, uint64_t address, struct rawpmu_instruction *instruction)
{
	const uint8_t *bytes;
	size_t size = flow_file_bytes(file, address, &bytes);

	return size && rawpmu_decode(bytes, size, file->image->is_64bit, instruction);
}
