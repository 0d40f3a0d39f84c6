#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The commands on Power: names, filters, snapshots, exports and counts.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known

echo "status"
expect_status 0 rawpmu status
expect_match out '^recorder +power-bhrb, 32 deep'
expect_match out '^filters +any,any_call,cond,u$'

echo "kinds and names"
rawpmu record -o small.rp -- "$known/small"
rawpmu report --json small.rp >small.json
jq -r '.branches[]? | "branch \(.kind) \(.from) \(.to)"' small.json | sed 's/ind_jmp/ind_jump/' | sort -u >seen
grep '^branch' "$known/small.expect" | sort -u >taken
expect_equal "branches that it never took" "$(comm -23 seen taken)" ''
expect_equal kinds "$(cut -d ' ' -f 2 seen | sort -u | xargs)" 'call cond ind_call ind_jump jump ret'
rawpmu report small.rp >small.txt
expect_match small.txt 'call +_start\+0x[0-9a-f]+ -> level1\+0x4$'

echo "filters"
for filter in any_ret ind_call ind_jmp call call_stack k; do
	expect_error 125 "lacks the filter '$filter'" rawpmu trace -j "$filter" -- true
done
expect_error 125 "lacks the filter '.*' together with another" rawpmu trace -j any_call,cond -- true
expect_error 125 'perf' rawpmu trace --exclusive -- true

echo "a snapshot"
rawpmu trace -o /dev/null -- sleep 1000 &
wait_until pgrep -x sleep >pid
wait_until grep -q nanosleep "/proc/$(cat pid)/wchan"
expect_status 0 rawpmu snapshot "$(cat pid)"
expect_match out 'clock_nanosleep'
kill "$(cat pid)"
wait

echo "perf reads the export"
rawpmu export --to perf -o small.data small.rp
perf script -f -i small.data -F brstack | tr ' ' '\n' | awk -F / 'NF > 1 { print $1, $2 }' | sort -u >exported
cut -d ' ' -f 3,4 taken | sort -u >pairs
[ "$(wc -l <exported)" -gt 500 ] || fail "only $(wc -l <exported) branches"
expect_equal "exported branches that it never took" "$(comm -23 exported pairs)" ''

# QEMU's counts are neither exact nor by mode, so perf's are the only reference.
echo "counts"
count_with()
{
	"$1" stat -x , -e "$event" -- "$known/spin" 2>&1 | cut -d , -f 1 >>"$1.$event"
}

for event in instructions r100fe; do
	# A busy host adds timer interrupts to a count, so the two take turns.
	for _ in 1 2 3 4 5; do
		count_with rawpmu
		count_with perf
	done
	ours=$(sort -n "rawpmu.$event" | head -n 1) theirs=$(sort -n "perf.$event" | head -n 1)
	((ours > 10000000 && ours > theirs * 9 / 10 && ours < theirs * 11 / 10)) ||
		fail "$event is $ours, and $theirs for perf"
done
expect_status 0 rawpmu stat -a -A -e cycles -- sleep 0.1
expect_match err '^CPU1 +[1-9][0-9]+ +cycles'
expect_status 0 rawpmu trace --count instructions -e exit_group -- "$known/small"
expect_match err '\+ [1-9][0-9]+ instructions'
expect_error 1 'only x86 and arm64' rawpmu msr read 0x10
