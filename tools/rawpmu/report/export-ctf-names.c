// SPDX-License-Identifier: GPL-2.0
/* Chooses the dictionary of places for a history. Only the newest one takes more places. */
#include <stdlib.h>

#include "array-size.h"
#include "common/message.h"
#include "report/export-ctf.h"

/* User space rarely has more. */
#define FEW_ADDRESS_BITS	48

static struct ctf_dictionary strings = { .address_bits = 64 };
static struct ctf_dictionary *all[CTF_MOST_DICTIONARIES + 1] = { [CTF_STRINGS] = &strings };
static unsigned int newest;

struct ctf_dictionary *ctf_dictionary(unsigned int number)
{
	return number <= newest ? all[number] : NULL;
}

/* The slot with the place's value, or the free one where that belongs. */
static inline uint8_t *slot_of(struct ctf_dictionary *dictionary, enum place_role end,
			       const struct rawpmu_place *place)
{
	uint8_t *slots = dictionary->slots[end];
	/* Places that are met together have ids in a row, which would fill slots in a row. */
	size_t at = place->id * 633UL % ARRAY_SIZE(*dictionary->slots);

	while (slots[at] && dictionary->places[end][slots[at]] != place)
		at = (at + 1) % ARRAY_SIZE(*dictionary->slots);
	return &slots[at];
}

/* It starts from the oldest branch, since most dictionaries have the C library's newest ones. */
static bool find_values(struct ctf_dictionary *dictionary, const struct rawpmu_places *places,
			int count, uint8_t values[][CTF_NR_ENDS])
{
	while (count--) {
		values[count][PLACE_FROM] = *slot_of(dictionary, PLACE_FROM, places->branches[count].from);
		if (!values[count][PLACE_FROM])
			return false;
		values[count][PLACE_TO] = *slot_of(dictionary, PLACE_TO, places->branches[count].to);
		if (!values[count][PLACE_TO])
			return false;
	}
	return true;
}

static uint8_t add_place(struct ctf_dictionary *dictionary, enum place_role end,
			 const struct rawpmu_place *place)
{
	uint8_t *slot = slot_of(dictionary, end, place);

	if (!*slot) {
		*slot = ++dictionary->counts[end];
		dictionary->places[end][*slot] = place;
	}
	return *slot;
}

static bool has_room(const struct ctf_dictionary *dictionary, int count)
{
	return dictionary->counts[PLACE_FROM] + count < CTF_NR_VALUES &&
	       dictionary->counts[PLACE_TO] + count < CTF_NR_VALUES;
}

static unsigned int address_bits_of(const struct rawpmu_record *record)
{
	const struct rawpmu_branch *branches = rawpmu_branches(record);
	uint64_t bits = 0;

	for (int i = 0; i < record->nr_branches; i++)
		bits |= branches[i].from | branches[i].to;
	return bits >> FEW_ADDRESS_BITS ? 64 : FEW_ADDRESS_BITS;
}

struct ctf_dictionary *ctf_dictionary_for(const struct rawpmu_record *record,
					  const struct rawpmu_places *places,
					  uint8_t values[][CTF_NR_ENDS])
{
	const unsigned int address_bits = address_bits_of(record);
	const int count = record->nr_branches;

	if (!count)
		return &strings;
	for (unsigned int i = newest; i != CTF_STRINGS; i--) {
		if (all[i]->address_bits >= address_bits && find_values(all[i], places, count, values))
			return all[i];
	}
	if (newest == CTF_STRINGS || all[newest]->address_bits < address_bits ||
	    !has_room(all[newest], count)) {
		if (newest == CTF_MOST_DICTIONARIES)
			return &strings;
		all[++newest] = allocated(calloc(1, sizeof(**all)));
		all[newest]->number = newest;
		all[newest]->address_bits = address_bits;
	}
	for (int i = 0; i < count; i++) {
		values[i][PLACE_FROM] = add_place(all[newest], PLACE_FROM, places->branches[i].from);
		values[i][PLACE_TO] = add_place(all[newest], PLACE_TO, places->branches[i].to);
	}
	return all[newest];
}

void ctf_free_dictionaries(void)
{
	for (; newest != CTF_STRINGS; newest--)
		free(all[newest]);
	strings.types = 0;
}
