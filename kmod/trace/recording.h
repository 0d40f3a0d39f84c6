/* SPDX-License-Identifier: GPL-2.0 */
/* The traced thread that this CPU is running, and its use of the recorder. Interrupts are off. */
#ifndef RAWPMU_TRACE_RECORDING_H
#define RAWPMU_TRACE_RECORDING_H

#include <linux/percpu.h>

#include "trace.h"

DECLARE_PER_CPU(struct rawpmu_traced *, rawpmu_current_traced);

/* The hooks of struct rawpmu_feature. */
void rawpmu_recording_load(struct rawpmu_thread *thread);
void rawpmu_recording_unload(void);

/* The rest take this CPU's rawpmu_current_traced. */

/* Brings its history up to date. */
static inline void rawpmu_recording_drain(struct rawpmu_traced *traced)
{
	if (!traced->paused)
		rawpmu_arch_recorder_drain(&traced->trace->mode, &traced->history);
}

/* Keeps its user registers for a snapshot, since a module cannot pin another task's stack. */
void rawpmu_recording_note_registers(struct rawpmu_traced *traced);

/* Gives up the recorder across kernel work that would upset it. */
void rawpmu_recording_pause(struct rawpmu_traced *traced);

static inline void rawpmu_recording_resume(struct rawpmu_traced *traced)
{
	if (!traced->paused || !rawpmu_trace_has_branches(traced->trace))
		return;
	traced->paused = false;
	rawpmu_arch_recorder_start(&traced->trace->mode, &traced->history);
}

/* Adds an emulated call to a call stack. NULL stands for the kernel's call of a handler. */
void rawpmu_recording_push_call(struct rawpmu_traced *traced, const struct rawpmu_branch *call);

/* Drains while the program's memory is still there. No later drain will need it. */
void rawpmu_recording_drain_last(struct rawpmu_traced *traced);

/* Whether current is in KVM_RUN. KVM may then give the recorder to its guest. */
bool rawpmu_in_guest_run(void);

#endif
