// SPDX-License-Identifier: GPL-2.0
/* Formats places as text and JSON, and caches the results. */
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/message.h"
#include "print/places.h"

#define KIND_WIDTH	9
#define NR_LINES	4096
#define CUT_MARK	"..."

/* Each is NULL until it is needed. */
struct texts {
	const struct rawpmu_place *place;
	struct place_text *plain;
	struct place_text *json[NR_PLACE_ROLES];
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

/* Room to build any text of the place in. */
static char *scratch_for(const struct rawpmu_place *place)
{
	static char *scratch;
	static size_t room;
	size_t names = 2 * strlen(place->object->path) + strlen(place->symbol ?: "") +
		       strlen(place->source ?: "");
	/* The rest is for numbers and keys. */
	size_t size = names * LONGEST_ESCAPE + 256;

	if (size > room) {
		room = 2 * size;
		scratch = allocated(realloc(scratch, room));
	}
	return scratch;
}

static struct place_text *keep(const char *start, const char *end)
{
	struct place_text *kept = allocated(malloc(sizeof(*kept) + (end - start) + 1));

	kept->length = end - start;
	*(char *)mempcpy(kept->text, start, kept->length) = '\0';
	return kept;
}

static char *put_word(char *text, const struct rawpmu_place *place, enum rawpmu_place_word word,
		      char *(*escape)(char *end, const char *text))
{
	char suffix[RAWPMU_PLACE_SUFFIX_SIZE];

	text = escape(text, rawpmu_place_name(place, word, suffix));
	return stpcpy(text, suffix);
}

static __attribute__((noinline)) struct texts *new_texts(const struct rawpmu_place *place)
{
	struct texts *texts;

	if (place->id >= nr_texts) {
		size_t count = place->id + place->id / 2UL + 1;

		all_texts = allocated(reallocarray(all_texts, count, sizeof(*all_texts)));
		memset(all_texts + nr_texts, 0, (count - nr_texts) * sizeof(*all_texts));
		nr_texts = count;
	}
	texts = &all_texts[place->id];
	/* The id was last seen from another handle. */
	if (texts->place) {
		free(texts->plain);
		for (int role = 0; role < NR_PLACE_ROLES; role++)
			free(texts->json[role]);
	}
	*texts = (struct texts){ .place = place };
	return texts;
}

static inline struct texts *texts_of(const struct rawpmu_place *place)
{
	if (place->id < nr_texts && all_texts[place->id].place == place)
		return &all_texts[place->id];
	return new_texts(place);
}

static __attribute__((noinline)) struct place_text *make_plain(const struct rawpmu_place *place)
{
	size_t cut = PLACE_TEXT_SIZE - HEX_SIZE - sizeof(CUT_MARK);
	char *text = scratch_for(place);
	char *end = put_word(text, place, RAWPMU_PLACE_FUNCTION, put_escaped);

	if (place->source) {
		end = put_word(stpcpy(end, " ("), place, RAWPMU_PLACE_LINE, put_escaped);
		end = stpcpy(end, ")");
	}
	if ((size_t)(end - text) >= cut + sizeof(CUT_MARK)) {
		/* Not within a character. */
		while ((text[cut] & 0xc0) == 0x80)
			cut--;
		end = stpcpy(text + cut, CUT_MARK);
	}
	/* A program can call its generated code "main". This takes the room of the address. */
	if (place->symbol && place->object->type != RAWPMU_OBJECT_FILE)
		end = stpcpy(end, place->object->path);
	return keep(text, end);
}

char *put_place(char *text, const struct rawpmu_place *place, uint64_t address)
{
	struct texts *texts = texts_of(place);

	if (!texts->plain)
		texts->plain = make_plain(place);
	if (place->object->type != RAWPMU_OBJECT_FILE && !place->symbol)
		text = put_hex(text, address);
	return mempcpy(text, texts->plain->text, texts->plain->length);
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
	const char *kind = rawpmu_kind_name(places->from->kind);
	char *end;

	memset(text, ' ', KIND_WIDTH);
	memcpy(text, kind, strnlen(kind, KIND_WIDTH));
	end = put_place(text + KIND_WIDTH, places->from, branch->from);
	end = put_place(stpcpy(end, " -> "), places->to, branch->to);
	if ((size_t)(end - text) <= sizeof(line->text) &&
	    places->from->object->type == RAWPMU_OBJECT_FILE &&
	    places->to->object->type == RAWPMU_OBJECT_FILE) {
		line->places = *places;
		line->length = end - text;
		memcpy(line->text, text, sizeof(line->text));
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

const char *place_word(const struct rawpmu_place *place, enum rawpmu_place_word word)
{
	char *text;

	if (word == RAWPMU_PLACE_LINE && !place->source)
		return NULL;
	text = scratch_for(place);
	*put_word(text, place, word, put_escaped) = '\0';
	return text;
}

static __attribute__((noinline)) struct place_text *make_json(const struct rawpmu_place *place,
							      enum place_role role)
{
	static const char *const keys[NR_PLACE_ROLES][NR_PLACE_WORDS] = {
		[PLACE_FROM] = { "from_sym", "from_obj", "from_line" },
		[PLACE_TO] = { "to_sym", "to_obj", "to_line" },
		[PLACE_IP] = { "ip_sym", "ip_obj", "ip_line" },
	};
	char *text = scratch_for(place), *end = text;

	if (role == PLACE_FROM)
		end = stpcpy(stpcpy(stpcpy(end, ",\"kind\":\""), rawpmu_kind_name(place->kind)), "\"");
	for (int word = 0; word < (place->source ? NR_PLACE_WORDS : RAWPMU_PLACE_LINE); word++) {
		end = stpcpy(stpcpy(stpcpy(end, ",\""), keys[role][word]), "\":\"");
		end = stpcpy(put_word(end, place, word, put_json_escaped), "\"");
	}
	return keep(text, end);
}

const struct place_text *place_json(const struct rawpmu_place *place, enum place_role role)
{
	struct place_text **json = &texts_of(place)->json[role];

	if (!*json)
		*json = make_json(place, role);
	return *json;
}
