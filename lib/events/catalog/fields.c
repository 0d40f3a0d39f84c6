// SPDX-License-Identifier: LGPL-2.1-or-later
/* Splits register values into named fields. */
#include "array-size.h"
#include "events/catalog/catalog.h"
#include "events/cpu/selector.h"

#define BIT(n)		(1ULL << (n))
#define BITS(high, low)	((BIT(high) - BIT(low)) | BIT(high))
#define LOWEST(mask)	((mask) & -(mask))

#define NHM	(1U << OFFCORE_NEHALEM)
#define SNB	(1U << OFFCORE_SANDY_BRIDGE)
#define HSW	(1U << OFFCORE_HASWELL)
#define SKL	(1U << OFFCORE_SKYLAKE)
#define LATER	(1U << OFFCORE_LATER)
#define EVERY	(~0U)

struct field {
	const char *name;
	uint64_t mask;
	unsigned int layouts;	/* a bit for each enum offcore_layout that has it */
};

/*
 * Client and server parts of one design use many bits differently. Those have
 * only their group's name here, and the event tables tell the rest.
 */
static const struct field offcore[] = {
	{ "demand_data_read", BIT(0), NHM | SNB | HSW | SKL | LATER },
	{ "demand_rfo", BIT(1), NHM | SNB | HSW | SKL | LATER },
	{ "demand_code_read", BIT(2), NHM | SNB | HSW | SKL | LATER },
	{ "writeback", BIT(3), NHM | SNB | HSW },
	{ "l2_prefetch_data_read", BIT(4), NHM | SNB | HSW | SKL },
	{ "l2_prefetch_rfo", BIT(5), NHM | SNB | HSW | SKL },
	{ "l2_prefetch_code_read", BIT(6), NHM | SNB | HSW },
	{ "other_request", BIT(7), NHM },
	{ "uncore_hit", BIT(8), NHM },
	{ "other_core_hit", BIT(9), NHM },
	{ "other_core_hitm", BIT(10), NHM },
	{ "remote_cache_hitm", BIT(11), NHM },
	{ "remote_cache_forward", BIT(12), NHM },
	{ "dram", BITS(14, 13), NHM },
	{ "non_dram", BIT(15), NHM },
	{ "l3_prefetch_data_read", BIT(7), SNB | HSW | SKL },
	{ "l3_prefetch_rfo", BIT(8), SNB | HSW | SKL },
	{ "l3_prefetch_code_read", BIT(9), SNB | HSW },
	{ "bus_lock", BIT(10), SNB },
	{ "streaming_store", BIT(11), SNB },
	{ "other_request", BIT(15), SNB | HSW | SKL },
	{ "any_response", BIT(16), SNB | HSW | SKL | LATER },
	{ "no_supplier", BIT(17), SNB | HSW | SKL },
	{ "l3_hit_modified", BIT(18), SNB | HSW | SKL },
	{ "l3_hit_exclusive", BIT(19), SNB | HSW | SKL },
	{ "l3_hit_shared", BIT(20), SNB | HSW | SKL },
	{ "l3_hit_forward", BIT(21), SNB | HSW },
	{ "local_dram", BIT(22), SNB | HSW },
	{ "remote", BITS(30, 23), SNB },
	{ "local_dram", BIT(26), SKL },
	{ "remote_hop0", BIT(27), HSW | SKL },
	{ "remote_hop1", BIT(28), HSW | SKL },
	{ "remote_hop2", BIT(29), HSW | SKL },
	{ "spl_hit", BIT(30), SKL },
	{ "snoop_none", BIT(31), SNB | HSW | SKL },
	{ "snoop_not_needed", BIT(32), SNB | HSW | SKL },
	{ "snoop_miss", BIT(33), SNB | HSW | SKL },
	{ "snoop_hit_no_forward", BIT(34), SNB | HSW | SKL },
	{ "snoop_hit_forward", BIT(35), SNB | HSW | SKL },
	{ "snoop_hitm", BIT(36), SNB | HSW | SKL },
	{ "non_dram", BIT(37), SNB | HSW | SKL },
	{ "request", BITS(15, 3), LATER },
	{ "response", BITS(43, 17), LATER },
};

static const struct field frontend[] = {
	{ "event_select", BITS(7, 0), EVERY },
	{ "bubble_cycles", BITS(19, 8), EVERY },
	{ "bubble_slots", BITS(22, 20), EVERY },
};

static const struct field load_latency[] = {
	{ "threshold_cycles", BITS(15, 0), EVERY },
};

static const struct field control[] = {
	{ "usr", SELECTOR_USER, EVERY },
	{ "os", SELECTOR_KERNEL, EVERY },
	{ "int", SELECTOR_INTERRUPT, EVERY },
	{ "en", SELECTOR_ENABLE, EVERY },
};

struct split {
	uint64_t rest;		/* the bits that are in no field yet */
	struct rawpmu_event_field *fields;
	unsigned int count;
};

/* Moves a nonzero field from split->rest to the list, which is sorted by lowest bit. */
static void take(struct split *split, const char *name, uint64_t mask)
{
	unsigned int slot = split->count;

	if (!(split->rest & mask))
		return;
	for (split->count++; slot && LOWEST(split->fields[slot - 1].mask) > LOWEST(mask); slot--)
		split->fields[slot] = split->fields[slot - 1];
	split->fields[slot] = (struct rawpmu_event_field){
		.name = name,
		.mask = mask,
		.value = selector_get(split->rest, mask),
	};
	split->rest &= ~mask;
}

static void take_all(struct split *split, const struct field *rows, size_t nr_rows,
		     enum offcore_layout layout)
{
	for (size_t i = 0; i < nr_rows; i++)
		if (rows[i].layouts >> layout & 1)
			take(split, rows[i].name, rows[i].mask);
}

unsigned int rawpmu_catalog_fields(const struct rawpmu_catalog *catalog, unsigned int core_type,
				   enum rawpmu_event_extra reg, uint64_t value,
				   struct rawpmu_event_field fields[RAWPMU_EVENT_MAX_FIELDS])
{
	enum offcore_layout layout = catalog_core(catalog, core_type)->uarch->offcore_layout;
	struct split split = { .rest = value, .fields = fields };
	const struct selector_field *field = NULL;

	switch (reg) {
	case RAWPMU_EVENT_NO_EXTRA:
		while ((field = selector_next(catalog->cpu.vendor, field)))
			take(&split, field->name, field->mask);
		if (catalog->cpu.arch == ARCH_X86)
			take_all(&split, control, ARRAY_SIZE(control), layout);
		break;
	case RAWPMU_EVENT_OFFCORE:
		take_all(&split, offcore, ARRAY_SIZE(offcore), layout);
		break;
	case RAWPMU_EVENT_FRONTEND:
		take_all(&split, frontend, ARRAY_SIZE(frontend), layout);
		break;
	case RAWPMU_EVENT_LDLAT:
		take_all(&split, load_latency, ARRAY_SIZE(load_latency), layout);
		break;
	}
	while (split.rest)
		take(&split, NULL, LOWEST(split.rest));
	return split.count;
}
