/* SPDX-License-Identifier: GPL-2.0 */
/* Where and why the code stopped. Its process notes that, and the parent explains it. */
#ifndef MEASURE_FAULT_H
#define MEASURE_FAULT_H

#include "measure/harness.h"

struct fault {
	int signal;		/* 0 if none was caught */
	int code;		/* si_code */
	uintptr_t address;	/* si_addr */
	uintptr_t ip;
};

/* From now on a fault or SIGALRM fills in *fault, and ends the process. */
void fault_catch(struct fault *fault);

/* Both give a phrase, to be free()d: "SIGFPE, a division by zero", and "at 'div %rcx', ...". */
char *fault_cause(const struct fault *fault, const struct harness *harness);
char *fault_place(const struct fault *fault, const struct harness *harness);

#endif /* MEASURE_FAULT_H */
