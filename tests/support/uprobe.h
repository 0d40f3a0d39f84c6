/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SUPPORT_UPROBE_H
#define SUPPORT_UPROBE_H

#include <stdbool.h>

/* Probes this program's own code, for the calling thread. Reading the event gives its hits. */
int open_uprobe(const void *address, bool on_return);

#endif
