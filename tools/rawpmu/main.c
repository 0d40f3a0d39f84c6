// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "rawpmu.h"

int main(void)
{
	puts("rawpmu " RAWPMU_VERSION);
	return 0;
}
