// SPDX-License-Identifier: GPL-2.0
/* rawpmu doctor: what this machine can do, why not, and what to do about it. */
#include "common/command.h"
#include "common/escape.h"
#include "doctor/diagnosis.h"
#include "doctor/intel-pt.h"

enum { OPTION_JSON = OPTION_LONG_ONLY, OPTION_FACTS, OPTION_FROM };

static bool can_have_module(const json_t *facts, struct diagnosis *diagnosis)
{
	return confirm(diagnosis, "loaded, and this user may open it");
}

static bool module_is_of_use(const json_t *facts, struct diagnosis *diagnosis)
{
	struct diagnosis unused;

	if (is_x86(facts) && !fact_is(facts, "module_loaded") && !has_counters(facts, &unused) &&
	    !has_recorder(facts, &unused))
		return refuse(diagnosis, NULL,
			      "the module is not loaded, and would give only raw MSRs");
	return may_use_module(facts, diagnosis);
}

static const struct feature module_feature = { "module", can_have_module, module_is_of_use };

static const struct feature x86_features[] = {
	{ "lbr", has_recorder, may_record },
	{ "counters", has_counters, may_count },
	{ "offcore", has_offcore, may_count },
	{ "rdpmc", has_counters, may_count },
	{ "msr", has_msrs, may_use_msrs },
	{ "perf", has_counters, may_use_perf },
	{ "mem", has_memory_sampling, may_sample_memory },
	{}
};

static void print_diagnosis_json(const char *name, const struct diagnosis *diagnosis)
{
	print_json_line(stdout, json_pack("{s:s, s:b, s:b, s:o, s:o}", "feature", name,
					  "available", diagnosis->available,
					  "hardware", diagnosis->hardware,
					  "reason", json_text(diagnosis->reason),
					  "fix", json_text(diagnosis->fix)));
}

static void print_diagnosis_text(const char *name, const struct diagnosis *diagnosis)
{
	printf("%-9s %-4s", name, diagnosis->available ? "yes" : "no");
	print_text(stdout, diagnosis->reason);
	if (diagnosis->fix[0]) {
		printf("\n%14sfix: ", "");
		print_text(stdout, diagnosis->fix);
	}
	putchar('\n');
}

static void diagnose_one(const struct feature *feature, const json_t *facts, bool json)
{
	struct diagnosis diagnosis = {};

	diagnosis.hardware = feature->exists(facts, &diagnosis);
	diagnosis.available = diagnosis.hardware && feature->allowed(facts, &diagnosis);
	(json ? print_diagnosis_json : print_diagnosis_text)(feature->name, &diagnosis);
}

static void diagnose(const json_t *facts, bool json)
{
	diagnose_one(&module_feature, facts, json);
	for (const struct feature *next = is_x86(facts) ? x86_features : other_features; next->name; next++)
		diagnose_one(next, facts, json);
}

static int run_doctor(int argc, char **argv)
{
	bool json = false, only_facts = false;
	const char *from = NULL;
	json_t *facts;
	int key;

	while ((key = next_option(&doctor_command, argc, argv)) != -1) {
		json |= key == OPTION_JSON;
		only_facts |= key == OPTION_FACTS;
		if (key == OPTION_FROM)
			from = optarg;
	}
	refuse_operands(argc, argv);

	facts = from ? load_facts(from) : gather_facts();
	if (only_facts) {
		print_json_line(stdout, facts);
	} else {
		diagnose(facts, json);
		json_decref(facts);
	}
	return 0;
}

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "[--json] [--facts] [--from FILE]",
	.summary = "Say what this machine can do, why not, and what to do",
	.options = (const struct option_spec[]){
		JSON_OPTION(OPTION_JSON),
		{ OPTION_FACTS, "facts", NULL, "write what was found, to be judged elsewhere" },
		{ OPTION_FROM, "from", "FILE", "judge the facts in FILE, not this machine" },
		{}
	},
	.notes = "It needs neither the module nor root. 'mem' is what perf mem and perf c2c need.",
	.run = run_doctor,
};
