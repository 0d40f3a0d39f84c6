// SPDX-License-Identifier: LGPL-2.1-or-later
/* Looks events up in an index, and maps and writes index files. */
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/failure.h"
#include "events/tables/index.h"

/* Change the digit with any structure in index.h. */
#define MAGIC	"rawpmu events 3"

/* The sections follow, in order and without padding. */
struct header {
	char magic[sizeof(MAGIC)];
	uint64_t sizes[NR_INDEX_SECTIONS];
};

const char *index_string(const struct index *index, uint32_t offset)
{
	const char *strings = index->sections[INDEX_STRINGS].data;

	return offset < index->sections[INDEX_STRINGS].size ? strings + offset : "";
}

const struct index_table *index_table_named(const struct index *index, const char *name)
{
	const struct index_table *table;

	index_for_each(table, index, INDEX_TABLES)
		if (!strcmp(index_string(index, table->name), name))
			return table;
	return NULL;
}

const struct index_event *index_events(const struct index *index, const struct index_table *table)
{
	const struct index_event *events = index->sections[INDEX_EVENTS].data;

	return table->count ? events + table->first : NULL;
}

const struct index_event *index_find(const struct index *index, const struct index_table *table,
				     const char *name, unsigned int core_type)
{
	const struct index_event *events = index_events(index, table);
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(index_string(index, events[middle].name), name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < table->count && !strcmp(index_string(index, events[low].name), name); low++)
		if (!core_type || !events[low].core_type || events[low].core_type == core_type)
			return &events[low];
	return NULL;
}

static bool find_sections(struct index *index)
{
	static const size_t item_sizes[] = {
		[INDEX_EVENTS] = sizeof(struct index_event),
		[INDEX_ROWS] = sizeof(struct index_row),
		[INDEX_TABLES] = sizeof(struct index_table),
		[INDEX_PRESETS] = sizeof(struct index_preset),
		[INDEX_UNCORE] = sizeof(struct index_uncore),
		[INDEX_METRICS] = sizeof(struct index_metric),
		[INDEX_STRINGS] = 1,
	};
	const struct header *header = index->mapping;
	const struct index_table *table;
	size_t offset = sizeof(*header);
	char *bytes = index->mapping;

	if (index->mapping_size < offset || memcmp(header->magic, MAGIC, sizeof(MAGIC)) != 0)
		return false;
	for (int i = 0; i < NR_INDEX_SECTIONS; i++) {
		if (header->sizes[i] > index->mapping_size - offset ||
		    header->sizes[i] % item_sizes[i])
			return false;
		index->sections[i].data = bytes + offset;
		index->sections[i].size = header->sizes[i];
		offset += header->sizes[i];
	}
	index_for_each(table, index, INDEX_TABLES)
		if ((uint64_t)table->first + table->count >
		    header->sizes[INDEX_EVENTS] / sizeof(struct index_event))
			return false;
	return !header->sizes[INDEX_STRINGS] || !bytes[offset - 1];
}

int index_map(struct index *index, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *mapping = MAP_FAILED;
	struct stat status;

	if (fd < 0)
		return errno == ENOENT ? 0 : rawpmu_fail(errno, "%s: %m", path);
	if (!fstat(fd, &status))
		mapping = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (mapping == MAP_FAILED)
		return rawpmu_fail(errno, "cannot map %s: %m", path);
	index->mapping = mapping;
	index->mapping_size = status.st_size;
	if (!find_sections(index))
		return rawpmu_fail(EINVAL,
				   "%s is damaged or from another release: reinstall rawpmu",
				   path);
	return 0;
}

int index_write(const struct index *index, const char *path)
{
	struct header header = { .magic = MAGIC };
	FILE *file = fopen(path, "we");
	int failed;

	if (!file)
		return rawpmu_fail(errno, "%s: %m", path);
	for (int i = 0; i < NR_INDEX_SECTIONS; i++)
		header.sizes[i] = index->sections[i].size;
	fwrite(&header, sizeof(header), 1, file);
	for (int i = 0; i < NR_INDEX_SECTIONS; i++)
		if (header.sizes[i])
			fwrite(index->sections[i].data, header.sizes[i], 1, file);
	failed = ferror(file);
	return fclose(file) || failed ? rawpmu_fail(errno, "%s: %m", path) : 0;
}

void index_free(struct index *index)
{
	if (index->mapping)
		munmap(index->mapping, index->mapping_size);
	else
		for (int i = 0; i < NR_INDEX_SECTIONS; i++)
			free(index->sections[i].data);
	json_decref(index->pool);
}
