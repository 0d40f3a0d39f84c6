// SPDX-License-Identifier: GPL-2.0
/* Linux recognizes the emulated PMU, and its NMI watchdog runs on it. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/klog.h>
#include <time.h>

#include "chips.h"

#define SYSLOG_READ_ALL	3
#define WATCHDOG_THRESH	"/proc/sys/kernel/watchdog_thresh"

static void driver_names_the_chip(void)
{
	static char log[1 << 20];
	char *line;

	must(klogctl(SYSLOG_READ_ALL, log, sizeof(log) - 1));
	line = strstr(log, "Performance Events: ");
	require(line, "perf's driver printed nothing");
	*strchrnul(line, '\n') = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(chip->banner); i++)
		require(strstr(line, chip->banner[i]), "no \"%s\" in: %s", chip->banner[i], line);
}

static long nmis(void)
{
	FILE *file = fopen("/proc/interrupts", "re");
	char line[256], *at = NULL;
	long count = 0;

	require(file, "/proc/interrupts: %s", strerror(errno));
	while (!at && fgets(line, sizeof(line), file))
		at = strstr(line, "NMI:");
	require(at, "/proc/interrupts has no NMI line");
	at += strlen("NMI:");
	for (int cpu = 0; cpu <= chip->cpu; cpu++)
		count = strtol(at, &at, 10);
	fclose(file);
	return count;
}

/* A second NMI shows that the first was acknowledged and the LVT unmasked. */
static void watchdog_fires(void)
{
	long before = nmis(), threshold = read_number(WATCHDOG_THRESH);
	time_t end = time(NULL) + PATIENCE_SECONDS / 2;
	char text[32];

	expect_equal("nmi_watchdog", read_number("/proc/sys/kernel/nmi_watchdog"), 1);
	write_text(WATCHDOG_THRESH, "1");
	while (nmis() < before + 2 && time(NULL) < end) {
		for (int i = 0; i < 10000000; i++)
			asm volatile(".rept 20; nop; .endr");
	}
	snprintf(text, sizeof(text), "%ld", threshold);
	write_text(WATCHDOG_THRESH, text);
	require(nmis() >= before + 2, "%s: only %ld NMIs", chip->name, nmis() - before);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest cases[] = {
		core_test(driver_names_the_chip),
		core_test(watchdog_fires),
	};

	return run_cases(cases, argc, argv);
}
