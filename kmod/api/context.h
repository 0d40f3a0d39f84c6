/* SPDX-License-Identifier: GPL-2.0 */
/* Opening and closing a context, for the device and for netlink. */
#ifndef RAWPMU_API_CONTEXT_H
#define RAWPMU_API_CONTEXT_H

#include "core/context.h"

/* Returns an ERR_PTR() on failure. */
struct rawpmu_context *rawpmu_context_open(void);

/* Undoes all that the context has set up, and puts it. */
void rawpmu_context_close(struct rawpmu_context *ctx);

#endif
