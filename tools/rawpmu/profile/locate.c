// SPDX-License-Identifier: GPL-2.0
/* Gives places the names that they have in a profile. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/exit-status.h"
#include "common/numbers.h"
#include "profile/locate.h"

/* NULL for a real file. The vDSO has a build id, but a profile should outlast an update of the kernel. */
static const char *name_in_brackets(const struct rawpmu_object *object)
{
	if (object->type != RAWPMU_OBJECT_FILE)
		return object->type == RAWPMU_OBJECT_ANON ? "[anon]" : "[unknown]";
	if (object->path[0] == '[')
		return strcmp(object->path, "[vdso]") ? "[kernel]" : "[vdso]";
	return NULL;
}

void file_id(const struct rawpmu_object *object, char id[FILE_ID_SIZE])
{
	const char *name = name_in_brackets(object);

	if (name)
		stpcpy(id, name);
	else if (object->build_id_size)
		*put_hex_bytes(id, object->build_id, object->build_id_size) = '\0';
	else
		sprintf(id, "%" PRIu64 "@%" PRIu64, object->size, object->mtime_ns);
}

/* A library's name ends before its version, as in libz.so.1.2.13. */
static size_t name_length(const char *name)
{
	const char *suffix = strstr(name, ".so.");

	return suffix ? suffix - name + strlen(".so") : strlen(name);
}

bool is_same_name(const char *path, const char *other)
{
	const char *a = basename(path), *b = basename(other);

	return name_length(a) == name_length(b) && !strncmp(a, b, name_length(a));
}

static void name_place(FILE *file, const struct rawpmu_place *place)
{
	fputc(' ', file);
	print_text(file, basename(place->object->path));
	if (!place->symbol || place->object->type != RAWPMU_OBJECT_FILE)
		return;
	fputc(':', file);
	print_text(file, place->symbol);
	if (place->symbol_offset)
		fprintf(file, "+0x%" PRIx64, place->symbol_offset);
}

char *name_places(const struct rawpmu_place *from, const struct rawpmu_place *to)
{
	char *text = NULL;
	size_t size;
	FILE *file = allocated(open_memstream(&text, &size));

	fputc('#', file);
	if (from) {
		fprintf(file, " %s", rawpmu_kind_name(from->kind));
		name_place(file, from);
		fputs(" ->", file);
	}
	name_place(file, to);
	return allocated(fclose(file) ? NULL : text);
}

static struct located_file *add_file(struct locator *locator, const struct rawpmu_object *object)
{
	struct located_file *file = allocated(calloc(1, sizeof(*file)));
	const char *name = basename(object->path);

	if (object->id >= locator->nr_files) {
		size_t count = 2 * (size_t)object->id + 1;

		locator->files = allocated(reallocarray(locator->files, count, sizeof(void *)));
		memset(locator->files + locator->nr_files, 0, (count - locator->nr_files) * sizeof(void *));
		locator->nr_files = count;
	}
	file_id(object, file->id);
	file->is_loader = !strncmp(name, "ld-", strlen("ld-")) && strstr(name, ".so");
	locator->files[object->id] = file;
	return file;
}

struct located_file *locate_file(struct locator *locator, const struct rawpmu_object *object)
{
	if (object->id < locator->nr_files && locator->files[object->id])
		return locator->files[object->id];
	return add_file(locator, object);
}

struct location locate(struct locator *locator, const struct rawpmu_place *place)
{
	return location_in(locate_file(locator, place->object)->id, place);
}

bool locate_branch(struct locator *locator, const struct rawpmu_branch_places *branch, struct line *line)
{
	const struct located_file *from = locate_file(locator, branch->from->object);
	const struct located_file *to = locate_file(locator, branch->to->object);

	line->from = location_in(from->id, branch->from);
	line->to = location_in(to->id, branch->to);
	/* Lazy binding passes through the loader without a call, and only at a function's first use. */
	if (branch->from->kind != RAWPMU_BRANCH_IND_CALL && from->is_loader != to->is_loader) {
		if (to->is_loader)
			return false;
		line->from = (struct location){ .id = ID_LOADER };
	} else if (!(branch->from->kind & (RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_IND_JUMP))) {
		return false;
	}
	/* The kernel runs a copy of a branch that has a uprobe. */
	return branch->to->object->type != RAWPMU_OBJECT_UNKNOWN &&
	       (from->id[0] != '[' || !strcmp(from->id, "[vdso]"));
}

void locator_clear(struct locator *locator)
{
	for (size_t i = 0; i < locator->nr_files; i++)
		free(locator->files[i]);
	free(locator->files);
	*locator = (struct locator){};
}
