/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KNOWN_MACROS_H
#define KNOWN_MACROS_H

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))
#endif
#define PRINTF_LIKE(...) __attribute__((__format__(__printf__, __VA_ARGS__)))

#endif
