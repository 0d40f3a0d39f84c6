#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In each ABI, the arguments that rawpmu takes for paths are those that strace does.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
set -o pipefail

gcc -O2 -static -o every-call "$ROOT/tests/fixtures/args/every-call.c"

# Lines of "NUMBER NAME STRING". The name tells i386's numbers from the others.
rawpmu trace --step --depth 0 --no-symbols --json -o trace.json -- ./every-call
jq -r 'select(.type == "enter") | "\(.nr) \(.name) \(.path, .path2 | strings)"' trace.json |
	grep ' arg.$' | sort -u >ours

# strace_lines: the same for each of those strings that strace shows.
strace_lines()
{
	awk -F '[][(]' '{
		for (rest = $0; match(rest, /"arg."/); rest = substr(rest, RSTART + RLENGTH))
			print $2 + 0, substr($3, 2), substr(rest, RSTART + 1, 4)
	}'
}

for i in {0..5}; do
	strace -qqq -n -P "arg$i" ./every-call 2>&1 | strace_lines | { grep "arg$i$" || :; }
done | sort -u >paths
strace -qqq -n ./every-call 2>&1 | strace_lines | sort -u >quoted
[ "$(wc -l <paths)" -gt 200 ] || fail "strace found too few paths: $(cat paths)"

comm -13 ours paths >missing
# Calls from 452 on are newer than this strace.
comm -23 ours quoted | awk '$1 % 1024 < 452' >extra
expect_equal "what is not captured" "$(cat missing)" ""
expect_equal "what is no string" "$(cat extra)" ""
