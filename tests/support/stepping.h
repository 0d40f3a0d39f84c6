/* SPDX-License-Identifier: GPL-2.0 */
/* Stepping through librawpmu-trace. A case has one context, and needs no module. */
#ifndef SUPPORT_STEPPING_H
#define SUPPORT_STEPPING_H

#include <rawpmu-step.h>

#include "tracing.h"

extern struct rawpmu_step *stepper;
extern struct rawpmu_trace_config stepper_config;

/* The syscall that cases use to ask for a record. */
#define SYS_mark	SYS_getppid

/* Before opening: of all syscalls, record only the entries of SYS_mark. */
void choose_marks(void);
void open_stepper(void);

/* A child that anyone may attach to. */
pid_t start_attachable_child(void (*body)(void));

/* A child that is stepped from a little before @body. It dumps no core. */
pid_t start_stepped_child(void (*body)(void));

/* NULL at the end. Fails at a hole in seq. */
const struct rawpmu_record *next_stepped(void);
const struct rawpmu_record *expect_stepped(int type);
const struct rawpmu_record *skip_to_stepped(int type);

/* As expect_hops(), for stepping's depth. */
void expect_stepped_hops(const struct rawpmu_record *record, unsigned int newer, const char *end);

/* Reads to the end, where @pid must have exited with 0. Returns the records with a gap. */
unsigned int finish_stepping(pid_t pid);

/* Runs @body, which checks itself, first alone and then stepped with no gap. */
void expect_undisturbed(void (*body)(void));

#endif
