/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the export to CTF. There is one trace at a time. */
#ifndef EXPORT_CTF_H
#define EXPORT_CTF_H

#include <stdio.h>

#include "print/places.h"
#include "rawpmu-file.h"

/*
 * export-ctf-names.c. Names of code are labels of enumerations, so an event has only
 * a byte for each. babeltrace2 goes through all labels to show one. So there are many
 * small dictionaries of places, each with its own enumerations and classes of event.
 */
#define CTF_NR_ENDS		(PLACE_TO + 1)
#define CTF_NR_VALUES		256
#define CTF_MOST_DICTIONARIES	1024

struct ctf_dictionary {
	uint16_t number;
	uint16_t types;		/* a bit for each type of record that has used it */
	uint8_t address_bits;
	/* For each end of a branch, the places by their values, which count from 1. */
	unsigned int counts[CTF_NR_ENDS];
	const struct rawpmu_place *places[CTF_NR_ENDS][CTF_NR_VALUES];
	/* A hash table of those values, with 0 for a free slot. */
	uint8_t slots[CTF_NR_ENDS][4 * CTF_NR_VALUES];
};

/* Number 0 stays empty. Its events have their names as strings. */
#define CTF_STRINGS	0

/* NULL past the last. */
struct ctf_dictionary *ctf_dictionary(unsigned int number);

/* Finds or makes one with all of the record's places, and gives their values. */
struct ctf_dictionary *ctf_dictionary_for(const struct rawpmu_record *record,
					  const struct rawpmu_places *places,
					  uint8_t values[][CTF_NR_ENDS]);

void ctf_free_dictionaries(void);

/* export-ctf-metadata.c */
bool ctf_has_event(unsigned int type);

static inline bool ctf_has_history(unsigned int type)
{
	return type != RAWPMU_RECORD_LOST && type != RAWPMU_RECORD_MAP;
}

static inline bool ctf_has_arguments(const struct rawpmu_file_info *info, unsigned int type)
{
	return info->flags & RAWPMU_TRACE_ARGS &&
	       (type == RAWPMU_RECORD_ENTER || type == RAWPMU_RECORD_EXIT || type == RAWPMU_RECORD_EXEC);
}

static inline uint16_t ctf_event_id(unsigned int type, const struct ctf_dictionary *dictionary)
{
	return dictionary->number << 4 | type;
}

/* A kind of branch is one bit, and its value is that bit's number from 1. It is 0 if unknown. */
static inline uint8_t ctf_kind_value(uint32_t kind)
{
	return kind & (kind - 1) ? 0 : __builtin_ffs((int)(kind & RAWPMU_BRANCH_ANY));
}

/* babeltrace2 2.0 shows an empty string as what the field held before. */
#define CTF_NONE	"-"

void ctf_declare(FILE *file, const struct rawpmu_file_info *info);

#endif /* EXPORT_CTF_H */
