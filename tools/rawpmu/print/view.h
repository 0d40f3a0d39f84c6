/* SPDX-License-Identifier: GPL-2.0 */
/* The options of trace and report that say how much of each record to show. */
#ifndef VIEW_H
#define VIEW_H

#include "common/options.h"
#include "print/read-loop.h"
#include "print/times.h"

enum { OPTION_COLOR = OPTION_LONG_ONLY + 210, OPTION_FRESH, OPTION_TIME };

#define COLOR_OPTION { OPTION_COLOR, "color", "WHEN", "auto (on a terminal), always or never" }

#define VIEW_OPTIONS \
	{ OPTION_FRESH, "fresh", NULL, "only branches new since the thread's last record" }, \
	{ OPTION_TIME, "time", NULL, "add the time of day and each call's duration" }, \
	{ 'T', "durations", NULL, "add only each call's duration" }, \
	{ 'Y', "comm", NULL, "add the thread's name to each line, and its user" }, \
	{ 'c', "totals", NULL, "only a table of calls, errors and seconds" }, \
	COLOR_OPTION

struct view {
	unsigned int depth;	/* above RAWPMU_MAX_DEPTH to leave histories as they are */
	bool only_fresh;
	bool durations;
	bool totals;
	bool names_each_line;
	bool tells_identities;	/* when a thread is first seen, and at each change */
	enum time_style time_style;
	uint64_t epoch_ns;
};

extern struct view view;

/* Returns whether the key is one of VIEW_OPTIONS. */
bool take_view_option(int key);

void view_begin(const struct rawpmu_file_info *info);

/* What a printer shows of one record. */
struct shown {
	uint8_t nr_branches;
	uint8_t fresh;
	uint16_t flags;
	bool is_new_identity;	/* only with tells_identities */
	/* For an exit, with durations or totals. A loss in between leaves the duration unknown. */
	bool had_entry;
	bool has_duration;
	uint64_t duration_ns;
	const struct rawpmu_identity *identity;	/* or NULL; valid as long as the record */
};

void view_apply_options(struct shown *shown, const struct rawpmu_record *record);

/* A printer calls this once for each record that it shows. */
static inline void view_record(struct shown *shown, const struct rawpmu_record *record)
{
	*shown = (struct shown){
		.nr_branches = record->nr_branches,
		.fresh = record->fresh,
		.flags = record->flags,
		.identity = record->type == RAWPMU_RECORD_LOST ? NULL : read_identity(record),
	};
	if ((view.only_fresh | view.durations | view.totals | view.tells_identities) ||
	    view.depth <= RAWPMU_MAX_DEPTH)
		view_apply_options(shown, record);
}

/* A filter leaves this record out, so its fresh branches are still new in the next one. */
void view_skip(const struct rawpmu_record *record);

#endif /* VIEW_H */
