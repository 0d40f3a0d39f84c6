#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Timelines and flame graphs, and the arguments and identities in the other exports.
# What is expected follows from the sources of nested.c and story.c.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
ODD='a;b\n\"\\\x1b\xff 7'
ODD_FRAME=${ODD/;/\\x3b}

# expect_lines FILE LINE...
expect_lines()
{
	expect_same "$1" <(printf '%s\n' "${@:2}")
}

folded()
{
	rawpmu export --to folded -o - "$@" 2>notes
}

# boxes TRACE OPTION...: each box that flamegraph.pl draws, with its weight.
boxes()
{
	folded "$@" | perl "$FLAMEGRAPH" --minwidth 0 2>complaints | python3 -c '
import sys, xml.etree.ElementTree as tree
for title in tree.parse(sys.stdin.buffer).findall(".//{*}title"):
    print(title.text.rsplit(" samples", 1)[0].replace(",", ""))' | LC_ALL=C sort
	cat complaints
}

# events EXPRESSION TRACE OPTION...: jq's, on each event of the timeline.
events()
{
	rawpmu export --to perfetto -o - "${@:2}" 2>notes | jq -r ".traceEvents[] | $1"
}

SLICES='select(.cat == "syscall") | "\(.tid) \(.name) \(.ph) \(.ts) \(.dur) \(.args.result)"'

echo "stacks"
stepped record -j call_stack -o stack.rp -- "$programs/nested"
expect_lines <(folded stack.rp) 'nested;start;inner;getpid 1' 'nested;start;outer;inner;getppid 2' \
	'nested;start;catches;inner;getuid 1' 'nested;start;exit_group 1'
expect_lines <(boxes stack.rp -e '!getpid,getuid') 'all (3' 'exit_group (1' 'getppid (2' 'inner (2' \
	'nested (3' 'outer (2' 'start (3'
stepped record -j call_stack --depth 1 -o shallow.rp -- "$programs/nested"
expect_lines <(folded -e getppid shallow.rp) 'nested;[...];outer;inner;getppid 2'

# An ordinary history shows neither calls that have returned, nor those that longjmp has left.
stepped record -o any.rp -- "$programs/nested"
expect_lines <(folded any.rp) 'nested;[...];start;inner;getpid 1' \
	'nested;[...];start;outer;inner;getppid 2' 'nested;[...];catches;inner;getuid 1' \
	'nested;[...];start;exit_group 1'
for options in '-j any_call' '--depth 0'; do
	# shellcheck disable=SC2086
	stepped record $options -o few.rp -- "$programs/nested"
	expect_lines <(folded -e getppid few.rp) 'nested;[...];inner;getppid 2'
	expect_lines <(events .args.stack -e getppid few.rp | grep inner) '[...];inner' '[...];inner'
done

echo "the timeline has the report's times and branches"
for trace in any.rp "$ROOT"/tests/fixtures/trace-files/version-[12].rp; do
	rawpmu report --json "$trace" >report.json 2>/dev/null
	expect_same <(events 'select(.cat == "syscall" and .args.resumed != true) |
		"\(.args.seq) \(.tid) \(.name) \(.ts * 1000 | round) \(.args.branches // "" | split("\n") | length)"' \
		"$trace" | sort -n) <(jq -r 'select(.type == "enter") |
		"\(.seq) \(.tid) \(.name) \(.time_ns) \(.branches | length)"' report.json)
	expect_equal "the calls in $trace" "$(folded "$trace" | awk '{ sum += $NF } END { print sum }')" \
		"$(grep -c '"type":"enter"' report.json)"
done
expect_lines <(events 'select(.name == "getpid").args.branches' --depth 2 any.rp | sed 's/+0x[0-9a-f]*//g') \
	'ret      returns_too -> inner' 'ret      returns -> returns_too'
# The command's own execve has no entry.
expect_lines <(events 'select(.name == "exec").args | .path, .argv' any.rp) "$programs/nested" \
	"[\"$programs/nested\"]"

echo "calls that do not pair up"
"$programs/story" >story.rp
expect_lines <(events "$SLICES" story.rp | sed 's/ (.*//') '10 pause i 1.005 null -1 EINTR' \
	'10 openat X 10.005 3 -1 ENOENT' '10 openat X 20.005 4 3' '10 rename X 30.005 1 -1 ENOENT' \
	'11 connect X 50.005 5 0' '10 pause X 41.005 20 null' '11 execve X 60.005 7 0' \
	'20 close i 70.005 null null' '20 close i 79.005 null 0' '10 pause X 80.005 11 null'
expect_lines <(events 'select(.ph == "i" and .cat != "syscall") | "\(.tid) \(.name) \(.s) \(.ts)"' story.rp) \
	'10 fork t 40.005' '10 end t 61.005' '10 exec t 62.005' '0 lost g 71.005' '20 SIGSEGV t 90.005' \
	'20 end t 91.005'
expect_lines <(events 'select(.ph == "M") | "\(.name) \(.tid) \(.args.name)"' story.rp) \
	'thread_name 10 server' 'thread_name 11 # w;\n 1' 'thread_name 10 # n;\n 2' 'process_name 10 # n;\n 2'
expect_lines <(events '.args | select(.path or .sockaddr) | "\(.uid) \(.path // .sockaddr) \(.cut)"' story.rp) \
	"33 $ODD null" '33 /late true' '33 - null' '34 127.0.0.1:80 null' '34 /bin/new true'
events 'select(.name == "execve").args.call' story.rp >call
expect_match call '^execve\("/bin/new", \["new", "lo"\.\.\., '
expect_lines <(events '"\(.tid) \(.name)"' -t 11 -e %network story.rp) '11 connect' '11 thread_name' \
	'0 lost' '10 process_name'

"$programs/story" no-exit >entries.rp
expect_equal "the kinds of event without exits" "$(events .ph entries.rp | sort -u | xargs)" 'M i'
expect_error 1 'made with --no-exit' rawpmu export --to folded --weight time -o out entries.rp

head -c -20 story.rp >cut.rp
expect_error 1 'cut short' rawpmu export --to perfetto -o cut.json cut.rp
expect_equal "the last call of a cut file" \
	"$(jq -r ".traceEvents[] | $SLICES" cut.json | tail -n 1)" '10 pause X 80.005 10 null'
expect_status 1 rawpmu export --to folded -o cut.folded cut.rp
expect_same cut.folded <(folded story.rp)

echo "no name forges a frame or a weight"
expect_lines <(boxes -e openat,pause --weight time --args story.rp) '[...] (11000' '[...] (27000' \
	'\x23 n\x3b\n 2 (11000' "$ODD_FRAME (11000" "$ODD_FRAME (27000" 'all (38000' 'main (11000' \
	'main (27000' 'openat (7000' 'path="/late"... (4000' "path=\"$ODD_FRAME\" (3000" 'pause (11000' \
	'pause (20000' 'server (27000'
expect_match notes 'lost 2 records'
expect_lines <(folded -p 20 story.rp) "[pid 20];[...];main;$ODD_FRAME;close 1"

echo "the other exports"
for format in perf ctf dot; do
	rawpmu export --to "$format" -o "out.$format" story.rp
done
perf script -i out.perf -F trace:comm,tid,event,trace -F raw:comm,tid,event 2>/dev/null |
	sed -E 's/ +/ /g; s/^ | $//g' >perf.txt
expect_lines perf.txt "server 10 enter:openat: path=\"$ODD\"" 'server 10 enter:openat: path=???' \
	'server 10 exit:openat: path="/late"...' 'server 10 enter:rename: path="-" path2=""' \
	'server 10 enter:pause:' '# w;\n 1 11 enter:connect: sockaddr="127.0.0.1:80"' \
	'# w;\n 1 11 enter:execve: path="/bin/new" argv=???' '# n;\n 2 10 exec: argv=["new", "lo"..., ???]' \
	':20 20 enter:close:' '# n;\n 2 10 enter:pause:' ':20 20 signal:'
rawpmu export --to perf -o only.perf -e connect -t 11 story.rp
perf report -b --stdio -i only.perf >branches 2>/dev/null
expect_match branches '0x0*1110 .*0x0*1200'

babeltrace2 out.ctf >ctf.txt
expect_match ctf.txt 'seq = 3,.* comm = "server", uid = 33 .* path = "-", .* cut = 0, unread = 1,'
expect_match ctf.txt 'seq = 4,.* ret = 3, path = "/late\.\.\.", .* cut = 1, unread = 0,'
expect_match ctf.txt 'seq = 5,.* path = "\\\\x2d", path2 = "\\"\\"", argc = 0,'
expect_match ctf.txt 'seq = 9,.* comm = "# w;\\\\n 1", uid = 34 .* sockaddr = "127.0.0.1:80",'
expect_match ctf.txt 'seq = 13,.* argv = \[ \[0\] = "new", \[1\] = "lo\.\.\.", \[2\] = "-" \],'
expect_match ctf.txt 'seq = 15,.* comm = "-", uid = -1 '

dot -Tjson out.dot | jq -r '.objects[] | select(.shape == "note")._ldraw_[].text // empty' >drawn
expect_lines drawn '1 sockaddr="127.0.0.1:80"' '1 path="/bin/new" argv=???' '1 path="-" path2=""' \
	"1 path=\"$ODD\"" '1 path=???'

expect_error 2 'only with --to folded' rawpmu export --to dot --args -o out story.rp
expect_error 2 'only with --to perfetto' rawpmu export --to folded --depth 1 -o out story.rp
expect_error 2 "not 'bytes'" rawpmu export --to folded --weight bytes -o out story.rp
for format in perfetto folded; do
	expect_error 1 'No space' rawpmu export --to "$format" -o /dev/full any.rp
done
