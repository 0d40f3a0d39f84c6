/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lists that users type, such as those of -e and -j. */
#ifndef TRACE_COMMON_LIST_H
#define TRACE_COMMON_LIST_H

/* Visits each item until a visit returns -1. An empty item fails with EINVAL. */
int visit_list(const char *list, int (*visit)(const char *item, void *arg), void *arg);

#endif /* TRACE_COMMON_LIST_H */
