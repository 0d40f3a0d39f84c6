// SPDX-License-Identifier: GPL-2.0
/* Built twice, into libraries that differ in nothing but one function's name. */
#include "raw-syscall.h"

#ifndef NAME
#define NAME	unnamed
#endif

void enter(int with_mark);

static void NAME(int with_mark)
{
	if (with_mark)
		mark();
}

void enter(int with_mark)
{
	NAME(with_mark);
}
