/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists whose items are separated by commas. */
#ifndef RAWPMU_UTIL_COMMA_LIST_H
#define RAWPMU_UTIL_COMMA_LIST_H

/*
 * Cuts the next item off *rest, as strsep() does, and returns it without the
 * blanks around it. An item may be empty. Returns NULL after the last.
 */
char *comma_list_next(char **rest);

#endif /* RAWPMU_UTIL_COMMA_LIST_H */
