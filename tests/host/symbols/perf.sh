#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What perf makes of an export: counts, syscalls, build ids, call stacks and names.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

# export_run OPTION... -- CMD...
export_run()
{
	stepped record -o trace.rp "$@"
	rawpmu export --to perf -o perf.data trace.rp
}

# calls FROM TO: the branches between two functions, over all of perf's tables.
calls()
{
	perf report -b -n --stdio --sort symbol_from,symbol_to |
		awk -v from="$1" -v to="$2" '$4 == from && $6 == to { sum += $2 } END { print sum }'
}

events()
{
	perf script -F event -G | sed 's/^ *//; s/: *$//'
}

cp "$programs/counted" .
export_run -- ./counted
expect_equal "the calls of leaf" "$(calls middle leaf)" 27
expect_equal "the returns from leaf" "$(calls leaf middle)" 27
expect_equal "the calls of middle" "$(calls main middle)" 2
expect_equal "the samples of getppid" "$(events | grep -cx enter:getppid)" 27
expect_same <(events | grep ^enter:) \
	<(rawpmu report --json trace.rp | jq -r 'select(.type == "enter") | "enter:" + .name')
perf buildid-list >ids
expect_match ids "^$(readelf -n counted | sed -n 's/.*Build ID: //p') $PWD/counted\$"

export_run -j call_stack -- ./counted
perf report -g folded,0,caller,count --no-children -q --stdio --sort dso >stacks
expect_match stacks '^27 _start;.*;main;middle;leaf;[_a-zA-Z]*getppid$'
perf report -g --stdio >graph
expect_match graph '^ +middle$'

export_run -- "$known/i386"
events >names
expect_match names '^enter:i386:getppid$'

# Before the first mark two files had one address, and a sample can give it only one name.
export_run -e getppid -- ./remap
perf script -F brstacksym | grep + >named
expect_no_match <(sed -n 1p named) 'alpha|beta'
expect_match <(sed -n 2p named) ' enter\+0x[0-9a-f]+/beta\+0x0/'
