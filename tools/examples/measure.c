// SPDX-License-Identifier: GPL-2.0
/* What one call of getppid() counts, for each event named on the command line. */
#include <err.h>
#include <inttypes.h>
#include <rawpmu-events-count.h>
#include <stdio.h>
#include <unistd.h>

static void call_getppid(void *unused)
{
	getppid();
}

int main(int argc, char **argv)
{
	struct rawpmu_catalog *catalog = rawpmu_catalog_open(NULL, NULL);
	struct rawpmu_measurement results[RAWPMU_MAX_COUNTS];
	struct rawpmu_counter_set set = {};
	struct rawpmu_reader reader;
	struct rawpmu_event event;
	struct rawpmu *pmu;

	for (int i = 1; i < argc; i++) {
		if (!catalog || rawpmu_event_parse(catalog, argv[i], &event) ||
		    rawpmu_set_add_event(&set, &event) < 0)
			errx(1, "%s", rawpmu_error());
		if (rawpmu_event_nr_counts(&event) > 1)
			errx(1, "%s is derived from several counts", argv[i]);
	}
	rawpmu_catalog_close(catalog);

	pmu = rawpmu_open();
	if (!pmu || rawpmu_count_self(pmu, &set, 0, &reader) ||
	    rawpmu_measure(&reader, call_getppid, NULL, 1000, results))
		errx(1, "%s", rawpmu_error());
	for (int i = 1; i < argc; i++) {
		if (results[i - 1].minimum == RAWPMU_NOT_COUNTED)
			printf("%s: not counted\n", argv[i]);
		else
			printf("%s: minimum %" PRIu64 ", median %" PRIu64 "\n", argv[i],
			       results[i - 1].minimum, results[i - 1].median);
	}
	rawpmu_close(pmu);
	return 0;
}
