/* SPDX-License-Identifier: GPL-2.0 */
/* A profile, as guard and report use it: the normal ways in which programs reach sensitive calls. */
#ifndef PROFILE_H
#define PROFILE_H

#include <stdio.h>

#include "rawpmu-file.h"

/* What guard and learn record. Direct branches cannot be diverted, and would only push these out. */
#define GUARD_FILTER	(RAWPMU_BRANCH_RETURN | RAWPMU_BRANCH_IND_CALL | RAWPMU_BRANCH_IND_JUMP)

struct profile;

/* Dies with the file, the line and the cause. Makes the syscalls that it covers sensitive. */
struct profile *profile_load(const char *path);
void profile_free(struct profile *profile);

/* Adds the lines of an open file in the same way. */
void profile_add_file(struct profile *profile, FILE *file, const char *path);

/* Whether a line allows any branch to this place, whatever guard's rules say of it. */
bool profile_allows(const struct profile *profile, const struct rawpmu_place *target);

/* Whether the learnt runs had generated code, or a line allows it. */
bool profile_allows_unbacked(const struct profile *profile);

/* The line that would allow the place, escaped for a terminal and without its newline. The caller frees it. */
char *profile_allow_line(const struct rawpmu_place *target);

enum departure_type {
	DEPARTURE_PATH,		/* a way to the call that the profile lacks */
	DEPARTURE_CHANGED,	/* the profile is of another build of a file on the way, so it cannot tell */
};

struct departure {
	enum departure_type type;
	const char *cause;	/* a phrase for the verdict's line, not yet escaped */
	const struct rawpmu_object *object;	/* for DEPARTURE_CHANGED */
	bool has_branch;	/* otherwise it is about the call itself */
	struct rawpmu_branch branch;
	struct rawpmu_branch_places places;
};

/* Compares one source's calls with a profile. It remembers what it needs of each thread. */
struct departures;

/* Dies if such a trace cannot be compared with the profile. */
struct departures *departures_open(const struct profile *profile, const struct rawpmu_file_info *info);
void departures_close(struct departures *departures);

/*
 * For the ENTER record of a sensitive call, before that is followed. @nr is from sensitive_number().
 * It changes nothing: at the gate, the record is followed only if the call was allowed. NULL if the
 * call keeps to the profile. Otherwise the result is valid until the next call of either function.
 */
const struct departure *departures_check(struct departures *departures, const struct rawpmu_record *call,
					 const struct rawpmu_places *places, int nr);

/* For every record of the source, in order. */
void departures_follow(struct departures *departures, const struct rawpmu_record *record,
		       const struct rawpmu_places *places);

/* Whether a record that has not been followed is the EXIT of a call without an ENTER. */
bool departures_lacks_entry(struct departures *departures, const struct rawpmu_record *record);

#endif /* PROFILE_H */
