#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A Golden Cove under another model number, listed or not: no event lands on a
# counter that cannot take it. On that core, loads count only on the first four.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

n=$(expected small instructions)

rawpmu stat --json -o stat.json -e r00c4:u,r00c5:u,r20c4:u,r11c4:u,r01d1:u,r0148:u,r04a4:u \
	-- "$known/small"
expect_equal "taken branches" "$(count_of stat.json r20c4:u)" "$(expected small taken)"
expect_equal loads "$(count_of stat.json r01d1:u)" $((7 * n))
expect_equal "pending misses" "$(count_of stat.json r0148:u)" $((11 * n))
expect_equal "bad speculation" "$(count_of stat.json r04a4:u)" $((4 * n))

five()
{
	rawpmu stat -x , -o five.csv -e "$1,$1,$1,$1,$1" "${@:2}" -- "$known/small"
}

expect_refusal 'only 4 of the 5 events fit' five r01d1:u
five cache-misses:u
expect_equal "an architectural event" "$(grep -c "^$((2 * n))," five.csv)" 5

# Only a table can say that an event counts on the other counters too.
[[ $RAWPMU_VM_CPU_FULL == *model=215* ]] ||
	expect_refusal 'only 4 of the 5 events fit.*unlisted core' five r01ee:u
echo '[{"EventName": "mine", "EventCode": "0xee", "UMask": "1", "Counter": "0,1,2,3,4,5,6,7"}]' \
	>mine.json
five mine:u --events-file mine.json
expect_equal "an event from a file" "$(grep -c "^$((13 * n))," five.csv)" 5
