// SPDX-License-Identifier: GPL-2.0
/*
 * Top-down on Arm cores, for made-up counts. The expected shares are worked out from the
 * formulas in Arm's and HiSilicon's tables, for a core that is 8 slots wide.
 */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <strings.h>

#include <cmocka.h>

#include "array-size.h"
#include "rawpmu-metrics.h"
#include "rawpmu.h"

static const struct {
	const char *event;
	double value;
} counts[] = {
	{ "cpu_cycles", 1000 }, { "br_mis_pred", 10 }, { "op_spec", 1000 }, { "op_retired", 900 },
	{ "stall_slot", 4000 }, { "stall_slot_frontend", 1600 }, { "stall_slot_backend", 2400 },
	{ "fetch_bubble", 800 }, { "inst_spec", 2200 }, { "inst_retired", 1800 },
};

static const struct chip {
	const char *name, *midr;
	double retiring, bad_speculation, frontend_bound, backend_bound;
} chips[] = {
	{ "Neoverse V1", "0x411fd402", 45, 9, 16, 30 },
	{ "Neoverse V2", "0x410fd4f0", 45, 9, 19, 27 },
	/* Before r0p3, it counts one stalled slot too many in each cycle. */
	{ "Neoverse N2 r0p2", "0x410fd492", 56.25, 10.25, 6.5, 27 },
	{ "Neoverse N2 r0p3", "0x410fd493", 45, 9, 19, 27 },
	{ "Neoverse N2 r1p0", "0x411fd490", 45, 9, 19, 27 },
	{ "Kunpeng 920", "0x481fd010", 45, 10, 20, 25 },
	{ "a core with no table", "0x410fdff0", 45, 5, 20, 30 },
};

/* The library looks for the kernel's caps/slots, and finds ours. */
__attribute__((visibility("default")))
int glob(const char *pattern, int flags, int (*errfunc)(const char *, int), glob_t *pglob)
{
	static char *path = (char *)"slots";

	*pglob = (glob_t){ .gl_pathc = 1, .gl_pathv = &path };
	return 0;
}

__attribute__((visibility("default"))) void globfree(glob_t *pglob)
{
}

static double count_of(const char *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		if (!strcasecmp(event, counts[i].event))
			return counts[i].value;
	fail_msg("no count for %s", event);
	return 0;
}

static void expect_share(const struct rawpmu_catalog *catalog, const char *name, double percent)
{
	double values[ARRAY_SIZE(counts)];
	struct rawpmu_metric **metrics = NULL;
	size_t nr_metrics = 0;

	if (rawpmu_metric_parse_list(catalog, name, 0, &metrics, &nr_metrics))
		fail_msg("%s", rawpmu_error());
	assert_int_equal(nr_metrics, 1);
	assert_in_range(metrics[0]->nr_events, 1, ARRAY_SIZE(values));
	for (unsigned int i = 0; i < metrics[0]->nr_events; i++)
		values[i] = count_of(metrics[0]->events[i].name);
	assert_float_equal(rawpmu_metric_value(metrics[0], values), percent, 1e-4);
	rawpmu_metrics_free(metrics, nr_metrics);
}

static void shares_follow_the_tables(void **state)
{
	FILE *slots = fopen("slots", "w");

	assert_non_null(slots);
	fputs("0x00000008\n", slots);
	assert_int_equal(fclose(slots), 0);
	for (const struct chip *chip = chips; chip < chips + ARRAY_SIZE(chips); chip++) {
		struct rawpmu_catalog *catalog = rawpmu_catalog_open(chip->midr, NULL);

		print_message("%s\n", chip->name);
		assert_non_null(catalog);
		expect_share(catalog, "tma_retiring", chip->retiring);
		expect_share(catalog, "tma_bad_speculation", chip->bad_speculation);
		expect_share(catalog, "tma_frontend_bound", chip->frontend_bound);
		expect_share(catalog, "tma_backend_bound", chip->backend_bound);
		rawpmu_catalog_close(catalog);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(shares_follow_the_tables) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
