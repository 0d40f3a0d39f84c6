/* SPDX-License-Identifier: GPL-2.0 */
/* The command under the names rdmsr and wrmsr. */
#ifndef MSR_DROP_IN_H
#define MSR_DROP_IN_H

#include <stdbool.h>

bool is_msr_tools_name(const char *program);

/* Returns the exit status. */
int run_as_msr_tools(int argc, char **argv);

#endif /* MSR_DROP_IN_H */
