/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * librawpmu-events: from event names to hardware encodings, and back. It needs
 * no module and no privilege.
 *
 * A call that fails returns -1 or NULL and sets errno, and rawpmu_error() says
 * why. Threads may share a catalog.
 */
#ifndef RAWPMU_EVENTS_H
#define RAWPMU_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define RAWPMU_EVENT_NAME_SIZE		256
#define RAWPMU_EVENT_FORMULA_SIZE	256
#define RAWPMU_EVENT_MAX_ENCODINGS	32

/* The values are those of CPUID 0x1A. A CPU that is no hybrid has only ANY. */
#define RAWPMU_EVENT_ANY_CORE		0
#define RAWPMU_EVENT_CPU_ATOM		0x20
#define RAWPMU_EVENT_CPU_CORE		0x40
/* Arrow Lake-H's second kind of E-core, which CPUID calls an Atom too. */
#define RAWPMU_EVENT_CPU_LOWPOWER	0x21

/* As a set of general counters: whichever the CPU has. */
#define RAWPMU_EVENT_ANY_COUNTER	UINT32_MAX

/* The register that takes config1. */
enum rawpmu_event_extra {
	RAWPMU_EVENT_NO_EXTRA,
	RAWPMU_EVENT_OFFCORE,	/* 0x1A6, or 0x1A7 with second_config */
	RAWPMU_EVENT_FRONTEND,	/* 0x3F7 */
	RAWPMU_EVENT_LDLAT,	/* 0x3F6, which works only with PEBS */
};

/* What one counter needs. */
struct rawpmu_encoding {
	/* As perf_event_attr has them: no mode, enable or interrupt bits. */
	uint64_t config;
	uint64_t config1;
	/* The selector that reads 0x1A7; 0 if none is known. */
	uint64_t second_config;
	/* Bit N allows counter N, if the CPU has it. Either set may be empty. */
	uint32_t general;
	uint32_t fixed;
	uint8_t extra;		/* enum rawpmu_event_extra */
	uint8_t offcore;	/* bit 0 allows 0x1A6, and bit 1 0x1A7 */
	uint8_t core_type;	/* count it only on cores of this type */
	uint8_t operand;	/* its N in the event's formula */
	bool user;
	bool kernel;
};

/*
 * What one name needs: an encoding for each core type that has the event, and
 * that for each operand if the event is derived from several.
 */
struct rawpmu_event {
	char name[RAWPMU_EVENT_NAME_SIZE];	/* as typed, or from name= */
	/* Postfix, as in "N0 N1 -". Empty if the event is not derived. */
	char formula[RAWPMU_EVENT_FORMULA_SIZE];
	bool has_mode;		/* the text chose user or kernel mode */
	bool with_previous;	/* in a list, it shares braces with the event before it */
	unsigned int nr_encodings;
	struct rawpmu_encoding encodings[RAWPMU_EVENT_MAX_ENCODINGS];
};

/* The names of one CPU. */
struct rawpmu_catalog;

/*
 * cpu is perf's id, such as "GenuineIntel-6-5E-3", or NULL for this machine.
 * files is NULL, or a NULL-terminated list of event files and folders. Their
 * names hide the installed ones, and a later file's hide an earlier one's.
 */
struct rawpmu_catalog *rawpmu_catalog_open(const char *cpu, const char *const *files);

/* Accepts NULL. Strings that came from the catalog end with it. */
void rawpmu_catalog_close(struct rawpmu_catalog *catalog);

const char *rawpmu_catalog_cpu(const struct rawpmu_catalog *catalog);

/* Whether encodings are x86 selectors, rather than arm64 or Power codes. */
bool rawpmu_catalog_is_x86(const struct rawpmu_catalog *catalog);

bool rawpmu_catalog_is_hybrid(const struct rawpmu_catalog *catalog);

/* False if rawpmu was built without perf's tables. */
bool rawpmu_catalog_has_tables(const struct rawpmu_catalog *catalog);

/* A line to show the user if no table lists this very CPU; otherwise NULL. */
const char *rawpmu_catalog_note(const struct rawpmu_catalog *catalog);

/* Resolves one event, such as "cycles:u" or "cpu/event=0xc4,umask=0x20/k". */
int rawpmu_event_parse(const struct rawpmu_catalog *catalog, const char *text,
		       struct rawpmu_event *event);

/*
 * Resolves a list with commas, and appends it to *events, which starts as NULL
 * and which the caller frees. A failure appends nothing.
 */
int rawpmu_event_parse_list(const struct rawpmu_catalog *catalog, const char *text,
			    struct rawpmu_event **events, size_t *nr_events);

/*
 * The event's value, from a count for each of its encodings. It adds up core
 * types and applies the formula, in which a division by zero gives 0.
 */
int64_t rawpmu_event_value(const struct rawpmu_event *event, const uint64_t *counts);

/* "cpu", "cpu_core", "cpu_atom" or "cpu_lowpower" */
const char *rawpmu_core_type_name(unsigned int core_type);

/* A documented name. */
struct rawpmu_event_info {
	const char *name;
	const char *summary;
	const char *details;	/* may be empty */
	const char *source;	/* "generic", "cache", "preset" or a table's name */
	bool deprecated;
	/* Only core_type is set for a preset: resolve its name for the rest. */
	struct rawpmu_encoding encoding;
};

/* A nonzero result ends the walk, which then returns it. */
typedef int rawpmu_event_visitor(const struct rawpmu_event_info *info, void *arg);

/* Visits every name, once for each core type that has it. */
int rawpmu_catalog_walk(const struct rawpmu_catalog *catalog, rawpmu_event_visitor *visit,
			void *arg);

/*
 * Visits the names that have config's event code and unit mask, whatever their
 * other fields. RAWPMU_EVENT_ANY_CORE means every core type.
 */
int rawpmu_catalog_find_code(const struct rawpmu_catalog *catalog, unsigned int core_type,
			     uint64_t config, rawpmu_event_visitor *visit, void *arg);

/* A field that is not zero. */
struct rawpmu_event_field {
	const char *name;	/* NULL if no layout that we know has the bit */
	uint64_t mask;		/* may have a hole */
	uint64_t value;
};

#define RAWPMU_EVENT_MAX_FIELDS		64

/*
 * Splits a selector (RAWPMU_EVENT_NO_EXTRA) or an extra register's value, and
 * returns the number of fields.
 */
unsigned int rawpmu_catalog_fields(const struct rawpmu_catalog *catalog, unsigned int core_type,
				   enum rawpmu_event_extra reg, uint64_t value,
				   struct rawpmu_event_field fields[RAWPMU_EVENT_MAX_FIELDS]);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
