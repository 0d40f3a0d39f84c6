// SPDX-License-Identifier: GPL-2.0
/* Formats places as text and JSON, and caches the results. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/message.h"
#include "print/places.h"

#define KIND_WIDTH	9
#define NR_LINES	4096
#define CUT_MARK	"..."

struct texts {
	const struct rawpmu_place *place;
	char kind[KIND_WIDTH];
	uint16_t length;
	char *text;
	struct place_words words;
	char *json[NR_PLACE_ROLES];
};

/* By the place's id. */
static struct texts *all_texts;
static size_t nr_texts;

/* A cache of whole branches, for those whose text is short and holds no address. */
static struct line {
	struct rawpmu_branch_places places;
	uint8_t length;
	char text[96];
} lines[NR_LINES];

static __printf(1, 2) char *format(const char *pattern, ...)
{
	va_list args;
	char *text;

	va_start(args, pattern);
	if (vasprintf(&text, pattern, args) < 0)
		text = NULL;
	va_end(args);
	return allocated(text);
}

static struct place_words raw_words(const struct rawpmu_place *place)
{
	const struct rawpmu_object *object = place->object;
	struct place_words words = {};

	words.file = object->type != RAWPMU_OBJECT_FILE ? format("%s", object->path) :
		     format("%s+0x%" PRIx64, object->path, place->offset);
	words.function = !place->symbol ? format("%s", words.file) :
			 format("%s+0x%" PRIx64, place->symbol, place->symbol_offset);
	if (place->source)
		words.line = format("%s:%u", place->source, place->line);
	return words;
}

static void free_words(struct place_words *words)
{
	free(words->function);
	free(words->file);
	free(words->line);
}

static struct place_words escaped_words(const struct rawpmu_place *place)
{
	struct place_words raw = raw_words(place);
	struct place_words words = {
		escape_text(raw.function), escape_text(raw.file),
		raw.line ? escape_text(raw.line) : NULL,
	};

	free_words(&raw);
	return words;
}

static struct texts *texts_of(const struct rawpmu_place *place)
{
	struct texts *texts;

	if (place->id >= nr_texts) {
		size_t count = place->id + place->id / 2UL + 1;

		all_texts = allocated(reallocarray(all_texts, count, sizeof(*all_texts)));
		memset(all_texts + nr_texts, 0, (count - nr_texts) * sizeof(*all_texts));
		nr_texts = count;
	}
	texts = &all_texts[place->id];
	if (texts->place == place)
		return texts;

	/* The id was last seen from another handle, if at all. */
	free(texts->text);
	free_words(&texts->words);
	for (int role = 0; role < NR_PLACE_ROLES; role++)
		free(texts->json[role]);
	*texts = (struct texts){ .place = place };
	return texts;
}

static void make_text(struct texts *texts)
{
	const char *kind = rawpmu_kind_name(texts->place->kind);
	struct place_words words = escaped_words(texts->place);
	size_t cut = PLACE_TEXT_SIZE - HEX_SIZE - sizeof(CUT_MARK);

	texts->text = words.line ? format("%s (%s)", words.function, words.line) :
				   format("%s", words.function);
	free_words(&words);
	if (strlen(texts->text) >= cut + sizeof(CUT_MARK)) {
		/* Not within a character. */
		while ((texts->text[cut] & 0xc0) == 0x80)
			cut--;
		memcpy(texts->text + cut, CUT_MARK, sizeof(CUT_MARK));
	}
	texts->length = strlen(texts->text);
	memset(texts->kind, ' ', sizeof(texts->kind));
	memcpy(texts->kind, kind, strnlen(kind, sizeof(texts->kind)));
}

static const struct texts *with_text(const struct rawpmu_place *place)
{
	struct texts *texts = texts_of(place);

	if (!texts->text)
		make_text(texts);
	return texts;
}

static char *put_text(char *text, const struct texts *texts, uint64_t address)
{
	if (texts->place->object->type != RAWPMU_OBJECT_FILE)
		text = put_hex(text, address);
	return mempcpy(text, texts->text, texts->length);
}

char *put_place(char *text, const struct rawpmu_place *place, uint64_t address)
{
	return put_text(text, with_text(place), address);
}

void print_place(FILE *file, const struct rawpmu_place *place, uint64_t address)
{
	char text[PLACE_TEXT_SIZE];

	fwrite(text, 1, put_place(text, place, address) - text, file);
}

static __attribute__((noinline)) char *
put_new_branch(char *text, const struct rawpmu_branch *branch,
	       const struct rawpmu_branch_places *places, struct line *line)
{
	const struct texts *from = with_text(places->from);
	char *end;

	end = put_text(mempcpy(text, from->kind, sizeof(from->kind)), from, branch->from);
	end = put_text(stpcpy(end, " -> "), with_text(places->to), branch->to);
	if ((size_t)(end - text) <= sizeof(line->text) &&
	    places->from->object->type == RAWPMU_OBJECT_FILE &&
	    places->to->object->type == RAWPMU_OBJECT_FILE) {
		line->places = *places;
		line->length = end - text;
		memcpy(line->text, text, line->length);
	}
	return end;
}

char *put_branch(char *text, const struct rawpmu_branch *branch,
		 const struct rawpmu_branch_places *places)
{
	struct line *line = &lines[(places->from->id + 61 * places->to->id) % NR_LINES];

	if (line->places.from != places->from || line->places.to != places->to)
		return put_new_branch(text, branch, places, line);
	/* A copy of fixed size needs no call. */
	memcpy(text, line->text, sizeof(line->text));
	return text + line->length;
}

const struct place_words *place_words(const struct rawpmu_place *place)
{
	struct texts *texts = texts_of(place);

	if (!texts->words.file)
		texts->words = escaped_words(place);
	return &texts->words;
}

static void print_key(FILE *file, const char *role, const char *key, const char *value)
{
	if (!value)
		return;
	fprintf(file, ",\"%s_%s\":", role, key);
	print_json(file, json_text(value));
}

const char *place_json(const struct rawpmu_place *place, enum place_role role)
{
	static const char *const roles[] = { "from", "to", "ip" };
	char **json = &texts_of(place)->json[role];
	struct place_words words;
	size_t size;
	FILE *file;

	if (*json)
		return *json;
	words = raw_words(place);
	file = allocated(open_memstream(json, &size));
	if (role == PLACE_FROM)
		fprintf(file, ",\"kind\":\"%s\"", rawpmu_kind_name(place->kind));
	print_key(file, roles[role], "sym", words.function);
	print_key(file, roles[role], "obj", words.file);
	print_key(file, roles[role], "line", words.line);
	free_words(&words);
	return allocated(fclose(file) ? NULL : *json);
}
