/* SPDX-License-Identifier: GPL-2.0 */
/* report --summary: the distinct paths to each syscall. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "print/printer.h"

/* A path is the newest branches of an entry, at most depth of them. */
const struct printer *summary_printer(bool json, unsigned int depth);

#endif /* REPORT_SUMMARY_H */
