// SPDX-License-Identifier: GPL-2.0
/* peak CMD...: runs CMD, and prints the most memory that it had, in KiB. */
#include <err.h>
#include <rawpmu.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;

	/* CMD inherits this. In a long run, khugepaged would add 2 MiB that CMD never used. */
	if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0))
		err(125, "prctl");
	if (argc < 2 || rawpmu_spawn(NULL, argv + 1, NULL, NULL) < 0)
		errx(125, "%s", rawpmu_error());
	if (wait3(&status, 0, &usage) < 0 || status)
		errx(1, "%s failed", argv[1]);
	printf("%ld\n", usage.ru_maxrss);
	return 0;
}
