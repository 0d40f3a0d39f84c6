/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What to say when the module is not loaded. Not for applications. */
#ifndef RAWPMU_NO_MODULE_H
#define RAWPMU_NO_MODULE_H

#include "rawpmu.h"

/* Fails with ENOENT. It advises loading the module only if that could help. */
int rawpmu_fail_no_module(void);

/* Replaces the error's text if the module is not loaded and could not trace here. */
void explain_if_no_recorder(void);

/* rawpmu_open() for librawpmu-trace. Its error also says if the machine could never trace. */
__attribute__((__visibility__("default")))
struct rawpmu *rawpmu_open_to_trace(void);

#endif
