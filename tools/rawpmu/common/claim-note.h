/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the user what claiming the PMU has turned off. */
#ifndef CLAIM_NOTE_H
#define CLAIM_NOTE_H

#include "rawpmu.h"

/* If this context has paused the NMI watchdog, says so, once in a run. */
void note_claim(struct rawpmu *pmu);

/* For a run whose standard error a program will parse. */
void skip_claim_note(void);

#endif /* CLAIM_NOTE_H */
