/* SPDX-License-Identifier: LGPL-2.1-or-later */
/**
 * DOC: Event names
 *
 * librawpmu-events turns event names into hardware encodings, and encodings
 * back into names. It takes the names of perf, libpfm4 and PAPI, for this
 * machine or for another CPU. It needs no module and no privilege.
 *
 * Open a catalog, which holds the names of one CPU, and parse names in it:
 *
 *	struct rawpmu_catalog *catalog = rawpmu_catalog_open(NULL, NULL);
 *	struct rawpmu_event event;
 *
 *	if (!catalog || rawpmu_event_parse(catalog, "cycles:u", &event))
 *		errx(1, "%s", rawpmu_error());
 *	printf("%" PRIx64 "\n", event.encodings[0].config);
 *	rawpmu_catalog_close(catalog);
 *
 * A call that fails returns -1 or NULL and sets errno, and rawpmu_error()
 * describes the cause. A catalog does not change once it is open, so threads
 * may share it.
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

/* These set the sizes of the callers' structs and arrays, so they never change. */
#define RAWPMU_EVENT_NAME_SIZE		256
#define RAWPMU_EVENT_FORMULA_SIZE	256
#define RAWPMU_EVENT_MAX_ENCODINGS	32
#define RAWPMU_EVENT_MAX_FIELDS		64

/* Core types, with the values of CPUID 0x1A. A CPU that is not hybrid has only ANY_CORE. */
#define RAWPMU_EVENT_ANY_CORE		0
#define RAWPMU_EVENT_CPU_ATOM		0x20
#define RAWPMU_EVENT_CPU_CORE		0x40
/* Arrow Lake-H's second kind of E-core, which CPUID calls an Atom too. */
#define RAWPMU_EVENT_CPU_LOWPOWER	0x21

/* As a mask of general counters: whichever the CPU has. */
#define RAWPMU_EVENT_ANY_COUNTER	UINT32_MAX

/* The USR, OS, INT and EN bits of an x86 event selector, which no config has. */
#define RAWPMU_EVENT_X86_CONTROL_BITS	0x530000ULL

/* The addresses of Intel's extra registers. The second offcore one follows the first. */
#define RAWPMU_EVENT_MSR_OFFCORE	0x1a6
#define RAWPMU_EVENT_MSR_LDLAT		0x3f6
#define RAWPMU_EVENT_MSR_FRONTEND	0x3f7

/**
 * enum rawpmu_event_extra - the extra register that takes an event's config1
 * @RAWPMU_EVENT_NO_EXTRA: none
 * @RAWPMU_EVENT_OFFCORE: an offcore response register, MSR 0x1A6 or 0x1A7
 * @RAWPMU_EVENT_FRONTEND: the front-end filter, MSR 0x3F7
 * @RAWPMU_EVENT_LDLAT: the load latency threshold, MSR 0x3F6, which works only
 *	with PEBS
 */
enum rawpmu_event_extra {
	RAWPMU_EVENT_NO_EXTRA,
	RAWPMU_EVENT_OFFCORE,
	RAWPMU_EVENT_FRONTEND,
	RAWPMU_EVENT_LDLAT,
};

/**
 * enum rawpmu_event_source - what counts an event
 * @RAWPMU_EVENT_CORE: a core's counter. Its config is an event selector
 * @RAWPMU_EVENT_FREE_RUNNING: a register that always counts, in both modes. Its
 *	config is an &enum rawpmu_free_running
 * @RAWPMU_EVENT_SOFTWARE: Linux. Its config is one of PERF_COUNT_SW_*
 * @RAWPMU_EVENT_TOOL: the program that counts. Its config is an
 *	&enum rawpmu_event_tool
 *
 * An event of any source but the first has one encoding, in which only config,
 * the modes and the source are not zero.
 */
enum rawpmu_event_source {
	RAWPMU_EVENT_CORE,
	RAWPMU_EVENT_FREE_RUNNING,
	RAWPMU_EVENT_SOFTWARE,
	RAWPMU_EVENT_TOOL,
};

/**
 * enum rawpmu_event_tool - the times that perf takes as events
 * @RAWPMU_EVENT_DURATION_TIME: duration_time, the elapsed time
 * @RAWPMU_EVENT_USER_TIME: user_time, the CPU time in user mode
 * @RAWPMU_EVENT_SYSTEM_TIME: system_time, the CPU time in kernel mode
 */
enum rawpmu_event_tool {
	RAWPMU_EVENT_DURATION_TIME,
	RAWPMU_EVENT_USER_TIME,
	RAWPMU_EVENT_SYSTEM_TIME,
};

/**
 * struct rawpmu_encoding - how to program one counter
 * @config: the event selector, as in perf_event_attr: without the mode, enable
 *	and interrupt bits. It means something else if @source is not 0
 * @config1: the value of the extra register, as in perf_event_attr
 * @second_config: the selector to use instead if @config1 goes in MSR 0x1A7; 0
 *	if none is known
 * @general: bit N allows general counter N, if the CPU has it. It is
 *	%RAWPMU_EVENT_ANY_COUNTER if all do, and 0 if only a fixed counter does
 * @fixed: bit N allows fixed counter N, if the CPU has it. For a field of the
 *	top-down metrics register, both @general and @fixed are 0
 * @extra: the &enum rawpmu_event_extra that takes @config1
 * @offcore: bit 0 allows MSR 0x1A6, and bit 1 allows MSR 0x1A7
 * @core_type: count only on cores of this RAWPMU_EVENT_CPU_* type;
 *	%RAWPMU_EVENT_ANY_CORE unless the CPU is hybrid
 * @operand: in a derived event, the number after N by which the formula refers
 *	to this count; otherwise 0
 * @user: count in user mode
 * @kernel: count in kernel mode
 * @source: the &enum rawpmu_event_source that counts it
 * @reserved: the library writes zeros
 *
 * Its size and layout are frozen, because it is part of &struct rawpmu_event. A
 * later version can only give a meaning to @reserved.
 */
struct rawpmu_encoding {
	uint64_t config;
	uint64_t config1;
	uint64_t second_config;
	uint32_t general;
	uint32_t fixed;
	uint8_t extra;
	uint8_t offcore;
	uint8_t core_type;
	uint8_t operand;
	bool user;
	bool kernel;
	uint8_t source;
	uint8_t reserved;
};

/**
 * struct rawpmu_event - a parsed event
 * @name: the text as it was given, or the value of its name= term
 * @formula: how a derived event is calculated, in postfix, as in "N0 N1 -";
 *	empty for any other event
 * @has_mode: the text chose user or kernel mode
 * @with_previous: in a list, it is in the same braces as the event before it,
 *	so the two must be counted at the same time
 * @reserved: the library writes zeros
 * @nr_encodings: the number of @encodings in use, at least 1
 * @encodings: one for each core type that has the event. A derived event has
 *	that many for each of its operands
 *
 * It holds no pointers, so it may be copied and outlives its catalog.
 *
 * Callers allocate it and keep arrays of it, so its size and layout are frozen.
 * A later version can give a meaning to @reserved. Anything larger will come
 * from a new call that takes the event.
 */
struct rawpmu_event {
	char name[RAWPMU_EVENT_NAME_SIZE];
	char formula[RAWPMU_EVENT_FORMULA_SIZE];
	bool has_mode;
	bool with_previous;
	uint8_t reserved[2];
	unsigned int nr_encodings;
	struct rawpmu_encoding encodings[RAWPMU_EVENT_MAX_ENCODINGS];
};

/* The event names of one CPU. It is opaque, and the library allocates it. */
struct rawpmu_catalog;

/**
 * rawpmu_catalog_open() - load the event names of a CPU
 * @cpu: NULL for this machine. Otherwise one of perf's CPU ids, such as
 *	"GenuineIntel-6-5E-3", an x86 model's name, such as "skylake", or an arm64
 *	MIDR or Power PVR after "0x". On a hybrid, "cpu_core", "cpu_atom" or
 *	"cpu_lowpower" is this machine as if it had only those cores, which suits
 *	%RAWPMU_COUNT_PINNED
 * @files: NULL, or a NULL-terminated list of event files and folders: perf's or
 *	Intel's JSON, a mapfile.csv, or PAPI's presets. "cpu_core:", "cpu_atom:"
 *	or "cpu_lowpower:" before a path says which cores its events are for
 *
 * Names from @files hide the installed ones, and a later file's names hide an
 * earlier one's. The files are read at once, and neither argument is kept.
 *
 * A CPU that no table lists is no error: see rawpmu_catalog_note().
 *
 * Return: a catalog for the caller to pass to rawpmu_catalog_close(), or NULL
 * with errno set:
 *
 * * %EINVAL: @cpu is no CPU id, a file is malformed or has no core events or
 *   presets, or the installed tables are damaged
 * * %ENOENT: a file does not exist, or a map file does not list the CPU
 * * %EFBIG or %E2BIG: a file is too large, or has too many rows
 * * %EOPNOTSUPP: @cpu is NULL, and this machine is not x86
 * * %ENOMEM, or any error of opening and reading a file
 */
struct rawpmu_catalog *rawpmu_catalog_open(const char *cpu, const char *const *files);

/**
 * rawpmu_catalog_close() - free a catalog
 * @catalog: the catalog, or NULL
 *
 * The strings that came from the catalog become invalid. Parsed events do not.
 */
void rawpmu_catalog_close(struct rawpmu_catalog *catalog);

/**
 * rawpmu_catalog_cpu() - get the id of a catalog's CPU
 * @catalog: an open catalog
 *
 * Return: the id as perf writes it, such as "GenuineIntel-6-5E-3". It is valid
 * until the catalog is closed.
 */
const char *rawpmu_catalog_cpu(const struct rawpmu_catalog *catalog);

/**
 * rawpmu_catalog_is_x86() - tell whether a catalog is for an x86 CPU
 * @catalog: an open catalog
 *
 * Return: true if its encodings are x86 event selectors. False if they are arm64
 * or Power event codes, for which the masks of counters mean nothing.
 */
bool rawpmu_catalog_is_x86(const struct rawpmu_catalog *catalog);

/**
 * rawpmu_catalog_is_hybrid() - tell whether a catalog's CPU has several core types
 * @catalog: an open catalog
 *
 * Return: true if it has. Each encoding then names the core type that it is for.
 */
bool rawpmu_catalog_is_hybrid(const struct rawpmu_catalog *catalog);

/**
 * rawpmu_catalog_has_tables() - tell whether perf's event tables are installed
 * @catalog: an open catalog
 *
 * Return: false if rawpmu was built without them. True does not mean that they
 * list the catalog's CPU.
 */
bool rawpmu_catalog_has_tables(const struct rawpmu_catalog *catalog);

/**
 * rawpmu_catalog_note() - get a warning about a catalog's names
 * @catalog: an open catalog
 *
 * There is one if no table lists the CPU, or if an event file seems to be for
 * another CPU. A program should show it to its user.
 *
 * Return: one line without a newline, valid until the catalog is closed, or NULL
 * if there is nothing to say.
 */
const char *rawpmu_catalog_note(const struct rawpmu_catalog *catalog);

/**
 * rawpmu_event_parse() - encode one event
 * @catalog: an open catalog
 * @text: a name, a PAPI preset, a raw code or perf's terms, with any modifiers:
 *	"cycles:u", "PAPI_BR_MSP", "r20c4" or "cpu/event=0xc4,umask=0x20/k".
 *	It may be no core event, as "task-clock" and "msr/tsc/" are. Letter case
 *	does not matter
 * @event: the caller's struct, to be filled in. After a failure its content is
 *	undefined
 *
 * The first name that no table has may load a private copy of libpfm4, which
 * stays loaded.
 *
 * Return: 0, or -1 with errno set:
 *
 * * %ENOENT: the CPU has no such event. rawpmu_error() suggests the nearest
 *   names
 * * %EINVAL: @text is malformed or too long, or a term or modifier does not fit
 *   the event
 * * %EOPNOTSUPP: the event needs an extra register that rawpmu does not know
 * * %E2BIG: a preset needs more than %RAWPMU_EVENT_MAX_ENCODINGS encodings
 * * %ELIBACC: the name is in libpfm4's spelling, and libpfm4 cannot be loaded
 */
int rawpmu_event_parse(const struct rawpmu_catalog *catalog, const char *text,
		       struct rawpmu_event *event);

/**
 * rawpmu_event_parse_list() - encode a list of events, and append them to an array
 * @catalog: an open catalog
 * @text: events with commas between them, as for perf's -e. Braces make a group,
 *	which may have modifiers: "{cycles,instructions}:u,branches"
 * @events: points to the array, which starts as NULL. The call reallocates it
 * @nr_events: points to the number of events in the array, which starts as 0
 *
 * A failure appends nothing, but may still allocate or move the array. The caller
 * passes it to free() in either case.
 *
 * Return: 0, or -1 with errno set as by rawpmu_event_parse(), or to:
 *
 * * %EINVAL: the list has an empty name or an unclosed brace
 * * %E2BIG: the array would have more than 4096 events
 * * %ENOMEM: there is no memory for the array
 */
int rawpmu_event_parse_list(const struct rawpmu_catalog *catalog, const char *text,
			    struct rawpmu_event **events, size_t *nr_events);

/**
 * rawpmu_event_parse_file() - append the events of one of nanoBench's configuration files
 * @catalog: an open catalog of an x86 CPU
 * @path: a file with lines such as "0E.01.CMSK=1.INV UOPS_ISSUED.STALL_CYCLES"
 * @events: as for rawpmu_event_parse_list()
 * @nr_events: as for rawpmu_event_parse_list()
 *
 * Each line gives one event, in the file's order, with the name that the line
 * has. It counts in both modes, and has_mode is false. An event is appended even
 * if rawpmu_set_add_event() will refuse it, as it does those of load latency.
 *
 * A file does not say which type of core it is for. So on a hybrid CPU an event
 * has an encoding for each type that can take its code, and the caller keeps the
 * one for the core that it runs on. "cpu_core:", "cpu_atom:" or "cpu_lowpower:"
 * before @path chooses one type.
 *
 * Return: 0, or -1 with errno set as by rawpmu_event_parse_list(), or to:
 *
 * * %EINVAL: a line is malformed or does not fit the CPU, or there is no event
 * * %EFBIG, or any error of opening and reading a file
 */
int rawpmu_event_parse_file(const struct rawpmu_catalog *catalog, const char *path,
			    struct rawpmu_event **events, size_t *nr_events);

/**
 * rawpmu_event_value() - calculate an event's value from a count for each encoding
 * @event: a parsed event
 * @counts: one count for each of the event's encodings, in their order
 *
 * It adds up the core types, and applies the formula of a derived event. A
 * division by zero gives 0. For counts that come from rawpmu's module, use
 * rawpmu_event_from_counts() instead.
 *
 * Return: the value, rounded towards zero and clamped to the range of int64_t. A
 * formula can make it negative.
 */
int64_t rawpmu_event_value(const struct rawpmu_event *event, const uint64_t *counts);

/**
 * rawpmu_core_type_name() - get perf's name for the PMU of a core type
 * @core_type: a RAWPMU_EVENT_CPU_* type, or %RAWPMU_EVENT_ANY_CORE
 *
 * Return: "cpu_core", "cpu_atom" or "cpu_lowpower", and "cpu" for any other
 * value. The string is static.
 */
const char *rawpmu_core_type_name(unsigned int core_type);

/**
 * struct rawpmu_event_info - a name in a catalog, with its description
 * @name: the name, which rawpmu_event_parse() takes
 * @summary: a short description; may be empty
 * @details: a longer description, or a preset's operands; may be empty
 * @source: "generic", "cache", "preset", "free-running", "software", "tool", or
 *	the name of an event table or file
 * @deprecated: its table says that it should no longer be used
 * @encoding: its encoding on one core type. For a preset only core_type is
 *	meaningful: parse the name for the rest
 *
 * The library allocates it, so it may grow at the end. It, @name and @summary
 * are valid only until the visitor returns. @details and @source are valid until
 * the catalog is closed.
 */
struct rawpmu_event_info {
	const char *name;
	const char *summary;
	const char *details;
	const char *source;
	bool deprecated;
	struct rawpmu_encoding encoding;
};

/* Returns 0 to go on. Any other value ends the walk, which then returns that value. */
typedef int rawpmu_event_visitor(const struct rawpmu_event_info *info, void *arg);

/**
 * rawpmu_catalog_walk() - visit every name in a catalog
 * @catalog: an open catalog
 * @visit: called with a &struct rawpmu_event_info and @arg for each name, once
 *	for each core type that has it. It returns 0 to go on
 * @arg: passed to @visit
 *
 * The order is generic names, cache names, the tables' names, presets, and the
 * events that are no core's. Those come once, with %RAWPMU_EVENT_ANY_CORE.
 * Aliases, and names that only libpfm4 knows, are left out.
 *
 * Return: the first nonzero result of @visit, which ends the walk, or 0. The walk
 * itself cannot fail.
 */
int rawpmu_catalog_walk(const struct rawpmu_catalog *catalog, rawpmu_event_visitor *visit,
			void *arg);

/**
 * rawpmu_catalog_find_code() - visit the names that have an event code and unit mask
 * @catalog: an open catalog
 * @core_type: the RAWPMU_EVENT_CPU_* type to search, or %RAWPMU_EVENT_ANY_CORE for
 *	all. It is ignored unless the CPU is hybrid
 * @config: an event selector. Only its event code and unit mask are compared
 * @visit: as for rawpmu_catalog_walk()
 * @arg: passed to @visit
 *
 * An offcore event is found by either of its two codes. Presets, and the events
 * that are no core's, are left out.
 *
 * Return: the first nonzero result of @visit, which ends the search, or 0. The
 * search itself cannot fail.
 */
int rawpmu_catalog_find_code(const struct rawpmu_catalog *catalog, unsigned int core_type,
			     uint64_t config, rawpmu_event_visitor *visit, void *arg);

/**
 * struct rawpmu_event_field - a nonzero field of a register's value
 * @name: a static string, or NULL for a single bit that is in no known field
 * @mask: the field's bits in the register, which need not be contiguous
 * @value: those bits, moved together and down to bit 0
 *
 * Callers allocate arrays of it, so its size and layout are frozen.
 */
struct rawpmu_event_field {
	const char *name;
	uint64_t mask;
	uint64_t value;
};

/**
 * rawpmu_catalog_fields() - split a register's value into named fields
 * @catalog: an open catalog
 * @core_type: on a hybrid CPU, the RAWPMU_EVENT_CPU_* type that the value is for
 * @reg: which extra register the value is for, or %RAWPMU_EVENT_NO_EXTRA for an
 *	event selector
 * @value: the register's value
 * @fields: the caller's array of %RAWPMU_EVENT_MAX_FIELDS, which is enough for
 *	any value. It gets the nonzero fields, from the lowest bit up
 *
 * Return: the number of fields. The call cannot fail.
 */
unsigned int rawpmu_catalog_fields(const struct rawpmu_catalog *catalog, unsigned int core_type,
				   enum rawpmu_event_extra reg, uint64_t value,
				   struct rawpmu_event_field fields[RAWPMU_EVENT_MAX_FIELDS]);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
