// SPDX-License-Identifier: GPL-2.0
/* What report makes of made-up trace files: arguments, names, times and trimmed histories. */
#include <stdlib.h>
#include <sys/param.h>

#include "harness.h"
#include "rawpmu-args.h"
#include "rawpmu-file.h"

#define SECOND	1000000000LL
/* 2001-09-09 01:46:40 UTC */
#define EPOCH	(1000000000 * SECOND)

enum { READ = 0, ACCEPT = 43, SENDMSG = 46, EXECVE = 59, RENAME = 82, SETUID = 105, GETPPID = 110 };

static struct {
	union {
		struct rawpmu_record head;
		char bytes[1024];
	} records[16];
	size_t count;
} trace;

static struct rawpmu_record *add(int type, uint32_t tid, int64_t us)
{
	struct rawpmu_record *record = &trace.records[trace.count].head;

	*record = (struct rawpmu_record){
		.size = sizeof(*record), .type = type, .seq = trace.count++, .time_ns = us * 1000,
		.pid = 90, .tid = tid,
	};
	return record;
}

static struct rawpmu_record *enter(uint32_t tid, int64_t us, int nr)
{
	struct rawpmu_record *record = add(RAWPMU_RECORD_ENTER, tid, us);

	record->syscall = (struct rawpmu_syscall){ .nr = nr, .args = { 3, 0x2000 } };
	return record;
}

static struct rawpmu_record *leave(uint32_t tid, int64_t us, int nr, int ret)
{
	struct rawpmu_record *record = enter(tid, us, nr);

	record->type = RAWPMU_RECORD_EXIT;
	record->syscall.ret = ret;
	return record;
}

static struct rawpmu_record *with_payload(struct rawpmu_record *record, int type, const void *data,
					  size_t size)
{
	struct rawpmu_payload *payload = (void *)((char *)record + record->size);

	*payload = (struct rawpmu_payload){ type, size };
	memcpy(payload + 1, data, size);
	record->size += sizeof(*payload) + roundup(size, 8);
	record->flags |= RAWPMU_FLAG_PAYLOAD;
	return record;
}

/* The literal starts with the argument's index and flags: 1 cut, 2 unread, 4 pending, 8 late. */
#define with(record, type, literal) \
	with_payload(record, RAWPMU_PAYLOAD_##type, literal, sizeof(literal) - 1)

#define named(record, ...) \
	with_payload(record, RAWPMU_PAYLOAD_IDENTITY, &(struct rawpmu_identity){ __VA_ARGS__ }, \
		     sizeof(struct rawpmu_identity))

/* The thread has taken the branches 1, 2 and so on up to the newest, and four are kept. */
static void with_history(struct rawpmu_record *record, int newest, int fresh)
{
	struct rawpmu_branch *branches = (void *)(record + 1);

	for (int i = 0; i < 4; i++)
		branches[i] = (struct rawpmu_branch){ newest - i, 0 };
	record->nr_branches = 4;
	record->fresh = fresh;
	record->size += 4 * sizeof(*branches);
}

static void save(void)
{
	struct rawpmu_symbols *symbols = rawpmu_symbols_open(NULL, 0);
	FILE *file = fopen("trace", "w");
	struct rawpmu_file_writer *writer =
		rawpmu_file_create(file, &(struct rawpmu_file_info){ .depth = 4, .epoch_ns = EPOCH });

	for (size_t i = 0; i < trace.count; i++) {
		const struct rawpmu_record *record = &trace.records[i].head;

		assert_int_equal(rawpmu_file_append(writer, record,
						    rawpmu_symbols_follow(symbols, NULL, record), 0), 0);
	}
	assert_int_equal(rawpmu_file_finish(writer, true), 0);
	fclose(file);
	rawpmu_symbols_close(symbols);
	memset(&trace, 0, sizeof(trace));
}

/* The words may go on into a pipeline. */
static void expect_report(const char *words, const char *expected)
{
	char command[512], got[4096] = {};
	FILE *pipe;

	if (trace.count)
		save();
	snprintf(command, sizeof(command), "TZ=XXX-2 rawpmu report --no-symbols trace %s", words);
	pipe = popen(command, "r");
	assert_true(fread(got, 1, sizeof(got) - 1, pipe) < sizeof(got) - 1);
	assert_int_equal(pclose(pipe), 0);
	assert_string_equal(got, expected);
}

#define ARGUMENT_KEYS \
	"--json | jq -ac 'with_entries(select(.key | test(\"^(path|argv|sock|cut|pend|late)\")))'"

static void strings_are_escaped_and_marked(void **state)
{
	with(with(enter(91, 0, RENAME), PATH, "\0\1a\n\033[\xff\0"), PATH2, "\1\2");
	with(with(enter(91, 0, EXECVE), PATH, "\0\0/\xc3\xa9\0"), ARGV, "\1\0\0ls\0\2\0\1lo\0");
	with(enter(91, 0, EXECVE), ARGV, "\1\1\0\x80\0");
	with(enter(91, 0, EXECVE), ARGV, "\1\0");
	expect_report("",
		      "[91] rename(\"a\\n\\x1b[\\xff\"..., 0x2000 /* unread */) <unfinished ...>\n"
		      "[91] execve(\"/\xc3\xa9\", [\"ls\", ???, \"lo\"...], 0) <unfinished ...>\n"
		      "[91] execve(0x3, [\"\\x80\", ...], 0) <unfinished ...>\n"
		      "[91] execve(0x3, [], 0) <unfinished ...>\n");
	expect_report(ARGUMENT_KEYS,
		      "{\"path\":\"a\\n\\u001b[\\\\xff\",\"path_hex\":\"610a1b5bff\",\"path2\":null,\"cut\":[\"path\"]}\n"
		      "{\"path\":\"/\\u00e9\",\"argv\":[\"ls\",null,\"lo\"],\"cut\":[\"argv\"]}\n"
		      "{\"argv\":[\"\\\\x80\"],\"argv_hex\":[\"80\"],\"cut\":[\"argv\"]}\n"
		      "{\"argv\":[]}\n");
}

static void late_arguments_come_where_they_can(void **state)
{
	with(enter(91, 0, RENAME), PATH, "\0\6");
	with(leave(91, 0, RENAME, 0), PATH, "\0\10a\0");
	enter(92, 0, ACCEPT);
	with(enter(91, 0, EXECVE), PATH, "\0\6");
	with(add(RAWPMU_RECORD_EXEC, 91, 0), PATH, "\0\10/b\0")->exec = (struct rawpmu_exec){ 91, "b" };
	with(leave(92, 0, ACCEPT, 4), SOCKADDR, "\1\0\1\0");
	with(add(RAWPMU_RECORD_EXEC, 93, 0), PATH, "\0\10/c\0")->exec = (struct rawpmu_exec){ 93, "c" };
	expect_report("",
		      "[91] rename(\"a\", 0x2000) = 0\n"
		      "[92] accept(3, 0x2000, NULL) <unfinished ...>\n"
		      "[91] execve(\"/b\", 0x2000, 0) <unfinished ...>\n"
		      "[91] --- exec \"b\" ---\n"
		      "[92] <... accept resumed> (3, {sa_family=AF_UNIX}, NULL) = 4\n"
		      "[93] --- exec \"c\" ---\n[93] --- path=\"/c\" ---\n");
	expect_report("-t 91 -e rename " ARGUMENT_KEYS,
		      "{\"path\":null,\"pending\":[\"path\"]}\n{\"path\":\"a\",\"late\":[\"path\"]}\n"
		      "{\"path\":\"/b\",\"late\":[\"path\"]}\n");
}

static void a_script_keeps_the_argv_that_was_passed(void **state)
{
	with(enter(91, 0, EXECVE), ARGV, "\1\4\0s\0\2\0");
	with(add(RAWPMU_RECORD_EXEC, 91, 0), ARGV, "\1\30\0sh\0\0./s\0\0x\0")->exec =
		(struct rawpmu_exec){ 91, "s" };
	expect_report("", "[91] execve(0x3, [\"s\", ???], 0) <unfinished ...>\n"
			  "[91] --- exec \"s\" ---\n[91] --- interpreter=[\"sh\", \"./s\", \"x\"] ---\n");
	expect_report("--json | jq .script", "null\ntrue\n");
}

static void socket_addresses_in_json(void **state)
{
	with(enter(91, 0, SENDMSG), SOCKADDR, "\1\0\1\0\0a\0b");
	with(enter(92, 0, SENDMSG), SOCKADDR, "\1\0\2\0\0\x50\x7f\0\0\1");
	with(enter(92, 0, SENDMSG), SOCKADDR, "\1\0\12\0\1\xbb\0\0\0\0\xfe\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\1\2\0\0\0");
	with(enter(92, 0, SENDMSG), SOCKADDR, "\1\0\1\0@x\0y");
	with(enter(92, 0, SENDMSG), SOCKADDR, "\1\0\20\0\0\0\7\0\0\0\3\0\0\0");
	with(enter(92, 0, SENDMSG), SOCKADDR, "\1\0\2\0\0\x50");
	with(enter(92, 0, SENDMSG), SOCKADDR, "\1\0\xff\0");
	with(enter(92, 0, SENDMSG), SOCKADDR, "\1\0\2");
	with(enter(92, 0, SENDMSG), SOCKADDR, "\1\2");
	expect_report("--json | jq -c .sockaddr",
		      "{\"family\":\"unix\",\"addr\":\"@a\\\\x00b\",\"abstract\":true,\"hex\":\"00610062\"}\n"
		      "{\"family\":\"inet\",\"addr\":\"127.0.0.1\",\"port\":80}\n"
		      "{\"family\":\"inet6\",\"addr\":\"fe80::1\",\"port\":443,\"scope_id\":2}\n"
		      "{\"family\":\"unix\",\"addr\":\"@x\"}\n"
		      "{\"family\":\"netlink\",\"addr\":\"7\",\"groups\":3}\n"
		      "{\"family\":\"inet\",\"hex\":\"0050\"}\n"
		      "{\"family\":\"255\"}\n{\"family\":null}\nnull\n");
	expect_report("-t 91", "[91] sendmsg(3, {msg_name={sa_family=AF_UNIX, sun_path=@\"a\\x00b\"}, ...}, 0) <unfinished ...>\n");
}

static void names_and_users_outlast_a_filter(void **state)
{
	named(enter(91, 0, SETUID), 0, 0, "a>]\n");
	named(leave(91, 0, SETUID, 0), 33, 0, "a>]\n");
	enter(91, 0, GETPPID);
	named(add(RAWPMU_RECORD_EXEC, 91, 0), 33, 0, "b")->exec = (struct rawpmu_exec){ 91, "b" };
	expect_report("",
		      "[91] --- \"a>]\\n\", pid 90, uid 0 ---\n"
		      "[91] setuid(3) = 0\n"
		      "[91] --- \"a>]\\n\", pid 90, uid 33, euid 0 ---\n"
		      "[91] getppid() <unfinished ...>\n"
		      "[91] --- exec \"b\" ---\n");
	expect_report("-Y -e getppid",
		      "[91<a\\x3e\\x5d\\n>] --- \"a>]\\n\", pid 90, uid 33, euid 0 ---\n"
		      "[91<a\\x3e\\x5d\\n>] getppid() <unfinished ...>\n"
		      "[91<b>] --- exec \"b\" ---\n");
	expect_report("--json | jq -c '[.comm, .uid, .euid]'",
		      "[\"a>]\\n\",0,null]\n[\"a>]\\n\",33,0]\n[\"a>]\\n\",33,0]\n[\"b\",33,0]\n");
	expect_report("--json | grep -o '\"comm\"' | wc -l", "4\n");
}

static void add_timed_calls(void)
{
	enter(91, 5, READ);
	enter(92, 10, EXECVE);
	leave(91, 3000005, READ, -EINTR);
	add(RAWPMU_RECORD_EXEC, 90, 3000006)->exec = (struct rawpmu_exec){ 92, "b" };
	leave(90, 4000010, EXECVE, 0);
	enter(90, 5000000, READ);
	add(RAWPMU_RECORD_LOST, 0, 5000001)->lost.count = 2;
	leave(90, 5000002, READ, 1);
	leave(93, 5000003, GETPPID, 1);
}

static void durations_span_other_records_but_no_loss(void **state)
{
	add_timed_calls();
	expect_report("--time -e read -t 91,93",
		      "[91] 03:46:40.000005 read(3, 0x2000, 0) = -1 EINTR (Interrupted system call) <3.000000>\n"
		      "!!! lost 2 records !!!\n");
	expect_report("-T | grep resumed",
		      "[91] <... read resumed> = -1 EINTR (Interrupted system call) <3.000000>\n"
		      "[90] <... execve resumed> = 0 <4.000000>\n"
		      "[90] <... read resumed> = 1\n[93] <... getppid resumed> = 1\n");
	expect_report("-ttt | tail -n 1", "[93] 1000000005.000003 <... getppid resumed> = 1\n");
	expect_report("--time --json -t 91 -e read | jq -c '[.time, .duration_ns]'",
		      "[\"2001-09-09T01:46:40.000005000Z\",null]\n"
		      "[\"2001-09-09T01:46:43.000005000Z\",3000000000]\n"
		      "[\"2001-09-09T01:46:45.000001000Z\",null]\n");
}

static void totals_count_each_call_once(void **state)
{
	add_timed_calls();
	expect_report("-c",
		      "% time     seconds  usecs/call     calls    errors syscall\n"
		      "------ ----------- ----------- --------- --------- ----------------\n"
		      " 57.14    4.000000     4000000         1           execve\n"
		      " 42.86    3.000000     3000000         2         1 read\n"
		      "  0.00    0.000000           0         1           getppid\n"
		      "------ ----------- ----------- --------- --------- ----------------\n"
		      "100.00    7.000000     3500000         4         1 total\n"
		      "!!! lost 2 records !!!\n");
	expect_report("-c --json -e read",
		      "{\"type\":\"totals\",\"nr\":0,\"name\":\"read\",\"abi\":\"x86_64\",\"calls\":2,\"errors\":1,\"duration_ns\":3000000000}\n"
		      "{\"type\":\"lost\",\"count\":2}\n");
}

#define HISTORIES	" --json | jq -c '[.fresh, .flags[], .branches[].from]'"

static void histories_are_trimmed(void **state)
{
	with_history(enter(91, 0, READ), 5, 1);
	with_history(enter(91, 0, GETPPID), 7, 2);
	with_history(enter(91, 0, READ), 8, 1);
	with_history(enter(91, 0, GETPPID), 11, 3);
	with_history(enter(91, 0, READ), 13, 2);
	expect_report("--fresh -e read" HISTORIES,
		      "[1,\"0x5\"]\n[3,\"0x8\",\"0x7\",\"0x6\"]\n"
		      "[4,\"overrun\",\"0xd\",\"0xc\",\"0xb\",\"0xa\"]\n");
	expect_report("--depth 2 -e read" HISTORIES,
		      "[1,\"0x5\",\"0x4\"]\n[1,\"0x8\",\"0x7\"]\n[2,\"overrun\",\"0xd\",\"0xc\"]\n");
	expect_report("--depth 0 -e getppid" HISTORIES, "[0]\n[0]\n");
	expect_report("--fresh | head -n 3",
		      "[91] read(3, 0x2000, 0) <unfinished ...>\n    > 0x5 -> 0x0\n"
		      "[91] getppid() <unfinished ...>\n");
}

int main(int argc, char **argv)
{
	static const struct CMUnitTest cases[] = {
		cmocka_unit_test(strings_are_escaped_and_marked),
		cmocka_unit_test(late_arguments_come_where_they_can),
		cmocka_unit_test(a_script_keeps_the_argv_that_was_passed),
		cmocka_unit_test(socket_addresses_in_json),
		cmocka_unit_test(names_and_users_outlast_a_filter),
		cmocka_unit_test(durations_span_other_records_but_no_loss),
		cmocka_unit_test(totals_count_each_call_once),
		cmocka_unit_test(histories_are_trimmed),
	};

	return run_cases(cases, argc, argv);
}
