// SPDX-License-Identifier: GPL-2.0
/* Made-up records, and the text that docs/trace-output.md promises for them. */
#include <jansson.h>
#include <stdlib.h>

#include "harness.h"
#include "tools/rawpmu/print/printer.h"

#define BRANCHES	"    > 0xffffffffffffffff -> 0x0\n      0x401000 -> 0x40100f\n"

struct sample {
	struct rawpmu_record record;
	struct rawpmu_branch branches[2];
	struct rawpmu_timing timings[2];
};

#define expect(printer, text, ...) \
	expect_text(&(printer), text, (const struct sample[]){ __VA_ARGS__, {} })

static char *printed(const struct printer *printer, const struct sample *samples)
{
	size_t size;
	char *text;
	FILE *file = open_memstream(&text, &size);

	for (; samples->record.type; samples++)
		printer->print(file, &samples->record, NULL);
	if (printer->idle)
		printer->idle(file);
	fclose(file);
	return text;
}

static void expect_text(const struct printer *printer, const char *expected,
			const struct sample *samples)
{
	char *text = printed(printer, samples);

	assert_string_equal(text, expected);
	free(text);
}

/* The keys are those beyond every record's, written with ' for each double quote. */
static void expect_json(struct sample sample, const char *keys)
{
	char *text = printed(&json_printer, (const struct sample[]){ sample, {} });
	json_t *got = json_loads(text, JSON_REJECT_DUPLICATES, NULL), *wanted;
	char whole[1024];

	snprintf(whole, sizeof(whole), "{'seq':7, 'pid':90, 'tid':91, 'cpu':1, 'time_ns':123, %s}",
		 keys);
	for (char *quote = whole; (quote = strchr(quote, '\''));)
		*quote = '"';
	wanted = json_loads(whole, 0, NULL);
	if (!json_equal(got, wanted))
		fail_msg("%s is not %s", text, whole);
	assert_string_equal(strchr(text, '\n'), "\n");
	json_decref(got);
	json_decref(wanted);
	free(text);
}

static struct sample bare(unsigned int type)
{
	return (struct sample){ .record = {
		.size = sizeof(struct sample), .type = type, .seq = 7, .time_ns = 123,
		.pid = 90, .tid = 91, .cpu = 1, .ip = 0x401234,
	} };
}

static struct sample with_history(unsigned int type, int fresh)
{
	struct sample sample = bare(type);

	sample.record.nr_branches = 2;
	sample.record.fresh = fresh;
	sample.branches[0] = (struct rawpmu_branch){ UINT64_MAX, 0 };
	sample.branches[1] = (struct rawpmu_branch){ 0x401000, 0x40100f };
	return sample;
}

static struct sample openat_entry(void)
{
	struct sample sample = with_history(RAWPMU_RECORD_ENTER, 1);

	sample.record.syscall = (struct rawpmu_syscall){
		.nr = 257, .args = { 0xffffff9c, 0x5000, 0x41, 0644, 5, 6 },
	};
	return sample;
}

static struct sample openat_exit(int64_t ret)
{
	struct sample sample = openat_entry();

	sample.record.type = RAWPMU_RECORD_EXIT;
	sample.record.fresh = 0;
	sample.record.syscall.ret = ret;
	return sample;
}

#define OPENAT	"[91] openat(AT_FDCWD, 0x5000, O_WRONLY|O_CREAT, 0644)"

static void a_call_takes_one_line(void **state)
{
	expect(text_printer, OPENAT " = 3\n" BRANCHES, openat_entry(), openat_exit(3));
	expect(text_printer, OPENAT " = -1 ENOENT (No such file or directory)\n" BRANCHES,
	       openat_entry(), openat_exit(-2));
	expect(text_printer, OPENAT " = ? ERESTARTSYS (interrupted)\n" BRANCHES,
	       openat_entry(), openat_exit(-512));
	expect(text_printer, OPENAT " = -4000\n" BRANCHES, openat_entry(), openat_exit(-4000));
	expect(text_printer, OPENAT " = ?\n" BRANCHES "[91] +++ exited with 0 +++\n",
	       openat_entry(), bare(RAWPMU_RECORD_END));
	expect(entry_text_printer, OPENAT "\n" BRANCHES, openat_entry());
}

static void a_call_is_split_when_it_must_be(void **state)
{
	struct sample others = openat_exit(4), kernel = openat_exit(3), gap = openat_exit(3);

	others.record.tid = 92;
	kernel.record.fresh = 1;
	kernel.branches[0].to = 0x10;
	gap.record.flags = RAWPMU_FLAG_GAP;

	expect(text_printer, OPENAT " <unfinished ...>\n" BRANCHES, openat_entry());
	expect(text_printer, OPENAT " <unfinished ...>\n" BRANCHES
	       "[92] <... openat resumed> = 4\n[91] <... openat resumed> = 3\n",
	       openat_entry(), others, openat_exit(3));
	expect(text_printer, OPENAT " <unfinished ...>\n" BRANCHES
	       "[91] <... openat resumed> = 3\n    > 0xffffffffffffffff -> 0x10\n",
	       openat_entry(), kernel);
	expect(text_printer, OPENAT " <unfinished ...>\n" BRANCHES
	       "[91] <... openat resumed> = 3\n      (gap: what came before this is not known)\n",
	       openat_entry(), gap);
}

static void exit_in_json(void **state)
{
	struct sample sample = openat_exit(-2);

	sample.record.flags = RAWPMU_FLAG_OVERRUN | RAWPMU_FLAG_GAP;
	expect_json(sample, "'type':'exit', 'nr':257, 'name':'openat', 'abi':'x86_64',\n"
		    "'args':['0xffffff9c', '0x5000', '0x41', '0x1a4', '0x5', '0x6'],\n"
		    "'ret':-2, 'error':'ENOENT', 'ip':'0x401234', 'fresh':0,\n"
		    "'flags':['overrun', 'gap'],\n"
		    "'branches':[{'from':'0xffffffffffffffff', 'to':'0x0'},\n"
		    "            {'from':'0x401000', 'to':'0x40100f'}]");
}

/* Each record differs from the one before in one field. */
static void json_repeats_nothing_stale(void **state)
{
	static const char *const changes[] = {
		"\"pid\":90,", "\"pid\":4000000000,", "\"tid\":12,", "\"cpu\":0,", "\"nr\":3,",
		"\"abi\":\"i386\"", "\"0x7\"]",
	};
	struct sample samples[ARRAY_SIZE(changes) + 1] = { openat_entry() };
	char *text, *rest;

	for (size_t i = 1; i < ARRAY_SIZE(changes); i++) {
		struct rawpmu_record *record = &samples[i].record;

		samples[i] = openat_entry();
		record->pid = 4000000000;
		record->tid = i < 2 ? 91 : 12;
		record->cpu = i < 3;
		record->syscall.nr = i < 4 ? 257 : 3;
		record->syscall.abi = i < 5 ? RAWPMU_ABI_X86_64 : RAWPMU_ABI_I386;
		record->syscall.args[5] = i < 6 ? 6 : 7;
	}
	rest = text = printed(&json_printer, samples);
	for (size_t i = 0; i < ARRAY_SIZE(changes); i++)
		assert_non_null(strstr(strsep(&rest, "\n"), changes[i]));
	free(text);
}

/* The upper digits of a time are cached, and so are the names of syscalls, in a small table. */
static void json_caches_nothing_wrong(void **state)
{
	static const uint64_t times[] = { 99999999, 100000000, 100000001, 200000000, 5, UINT64_MAX };
	struct sample sample = openat_entry();

	for (int nr = 0; nr < 600; nr++) {
		char *text, wanted[80];

		sample.record.time_ns = times[nr % ARRAY_SIZE(times)];
		sample.record.syscall.nr = nr;
		text = printed(&json_printer, (const struct sample[]){ sample, {} });
		snprintf(wanted, sizeof(wanted), "\"time_ns\":%llu,\"nr\":%d,", sample.record.time_ns, nr);
		assert_non_null(strstr(text, wanted));
		free(text);
	}
}

static void timing(void **state)
{
	struct sample sample = with_history(RAWPMU_RECORD_SNAPSHOT, 2);

	sample.record.flags = RAWPMU_FLAG_TIMING | RAWPMU_FLAG_OVERRUN;
	sample.timings[0] = (struct rawpmu_timing){ RAWPMU_TIMING_MISPREDICTED, 12 };
	expect(text_printer, "[91] --- snapshot ---\n"
	       "    > 0xffffffffffffffff -> 0x0  12 cycles  mispredicted\n"
	       "    > 0x401000 -> 0x40100f\n      ...\n", sample);
	expect_json(sample, "'type':'snapshot', 'fresh':2, 'flags':['overrun'], 'branches':[\n"
		    "{'from':'0xffffffffffffffff', 'to':'0x0', 'mispredicted':true, 'cycles':12},\n"
		    "{'from':'0x401000', 'to':'0x40100f'}]");
}

static void other_records(void **state)
{
	struct sample child = bare(RAWPMU_RECORD_FORK), exec = bare(RAWPMU_RECORD_EXEC);
	struct sample crash = bare(RAWPMU_RECORD_SIGNAL), end = bare(RAWPMU_RECORD_END);
	struct sample lost = bare(RAWPMU_RECORD_LOST);

	child.record.fork = (struct rawpmu_fork){ 92, RAWPMU_FORK_THREAD };
	exec.record.exec = (struct rawpmu_exec){ 92, "\"\n\xffz456789abcdef" };
	crash.record.signal = (struct rawpmu_signal){ 11, 1, 8 };
	end.record.end = (struct rawpmu_end){ RAWPMU_END_KILLED, 34 };
	lost.record.lost.count = 5;

	expect(text_printer, "[91] --- new thread 92 ---\n"
	       "[91] --- exec \"\\\"\\n\\xffz456789abcdef\" by thread 92 ---\n"
	       "[91] --- SIGSEGV {code=1, addr=0x8, ip=0x401234} ---\n"
	       "[91] +++ killed by SIGRT_2 +++\n"
	       "!!! lost 5 records !!!\n", child, exec, crash, bare(999), end, lost);
	expect_json(child, "'type':'fork', 'child':92, 'thread':true, 'followed':true,\n"
		    "'ip':'0x401234', 'fresh':0, 'flags':[], 'branches':[]");
	expect_json(exec, "'type':'exec', 'old_tid':92, 'comm':'\\\"\\n\\\\xffz456789abcdef',\n"
		    "'ip':'0x401234', 'fresh':0, 'flags':[], 'branches':[]");
	expect_json(crash, "'type':'signal', 'signo':11, 'signal':'SIGSEGV', 'code':1,\n"
		    "'addr':'0x8', 'ip':'0x401234', 'fresh':0, 'flags':[], 'branches':[]");
	expect_json(end, "'type':'end', 'reason':'killed', 'status':34,\n"
		    "'fresh':0, 'flags':[], 'branches':[]");
	expect_json(lost, "'type':'lost', 'count':5");
	expect(json_printer, "", bare(999));
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		cmocka_unit_test(a_call_takes_one_line),
		cmocka_unit_test(a_call_is_split_when_it_must_be),
		cmocka_unit_test(exit_in_json),
		cmocka_unit_test(json_repeats_nothing_stale),
		cmocka_unit_test(json_caches_nothing_wrong),
		cmocka_unit_test(timing),
		cmocka_unit_test(other_records),
	};

	return run_cases(cases, argc, argv);
}
