/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a trace file for report and export. There is one at a time. */
#ifndef REPLAY_H
#define REPLAY_H

#include "print/printer.h"
#include "rawpmu-file.h"

#define REPLAY_OPTIONS \
	{ 'e', "syscalls", "LIST", "only these syscalls: names, numbers, %classes, !NAME" }, \
	{ 'p', "pid", "LIST", "only these processes" }, \
	{ 't', "tid", "LIST", "only these threads" }, \
	LINES_OPTION

void take_replay_option(int key);

/* Opens the one operand, or dies. It must not be the output, which may be NULL. */
const struct rawpmu_file_info *replay_open(int argc, char **argv, const char *output);

/* Of ordinary programs on the machine that recorded the open file. */
enum rawpmu_abi replay_abi(void);

/* Returns false after a failure, which it has reported. */
typedef bool replay_visit(const struct rawpmu_record *record, const struct rawpmu_places *places,
			  bool is_chosen);

/* Visits every whole record, chosen or not. False if a visit failed. */
bool replay_run(replay_visit *visit);

/* Frees the places. If the file was cut short or damaged, says so and returns false. */
bool replay_close(void);

#endif /* REPLAY_H */
