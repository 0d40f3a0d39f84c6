#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --passes keeps a group in one run, and each output names the pass. Skylake has four counters.
# shellcheck disable=SC2016

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

# The group does not fit beside the first three. The last event does.
three=r00c4:u,r00c5:u,r20c4:u
events="$three,{r01ee,r02ee}:u,r11c4:u"

# Each run is longer than the one before, so counts from two runs would be out of step.
expect_status 0 rawpmu stat --passes --json -e "$events" -- \
	sh -c 'echo >>runs; while read -r _; do "$0"; done <runs' "$known/small"
expect_equal runs "$(wc -l <runs)" 2
expect_equal passes "$(jq .pass err | xargs)" "1 1 1 2 2 1"
expect_equal "the group's ratio" $(($(count_of err r01ee) * 262144)) $(($(count_of err r02ee) * 13))

small=$(expected small instructions)
expect_status 0 rawpmu stat --passes -e "$events" -- "$known/small"
expect_match err "^ +$((13 * small)) +r01ee  \(pass 2\)$"
expect_status 0 rawpmu stat --passes -x , -r 2 -e "$events" -- "$known/small"
expect_match err "^$((13 * small)),,r01ee,0.00%,[0-9]+,100.00,2,pass$"

# Neighbouring groups are not one.
expect_status 0 rawpmu stat --passes --json -e "{$three},{$three}" -e r01ee -- true
expect_equal "passes of two groups" "$(jq .pass err | xargs)" "1 1 1 2 2 2 1"

expect_error 125 "group from 'r00c4:u' to 'r02ee' must count in one pass, but only 4 of the 5" \
	rawpmu stat --passes --json -e "cycles,{$three,r01ee,r02ee}" -- touch ran
[ ! -e ran ] || fail "the command ran after a refusal"
