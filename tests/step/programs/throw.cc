// SPDX-License-Identifier: GPL-2.0
/* Calls getppid after catching an exception from three calls down. */
#include <unistd.h>

extern "C" {

static void fall(int levels)
{
	if (!levels)
		throw 1;
	fall(levels - 1);
}

static void survive()
{
	try {
		fall(2);
	} catch (int) {
		getppid();
	}
}

}

int main()
{
	survive();
}
