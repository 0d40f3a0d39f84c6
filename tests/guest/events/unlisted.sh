#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A running CPU that no table lists gets what its CPUID shows, and a line that says so.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

case $RAWPMU_VM_CPU in
future)
	encodes cycles,branches,topdown-retiring '0x3c 0xc4 0x2c2'
	expect_match err 'no table lists GenuineIntel-6-FD.*only architectural'
	refuses br_inst_retired.near_taken 'no such name'
	refuses topdown-be-bound 'no event for this generic name'
	refuses LLC-loads 'no event for this generic name'
	;;
zen4)
	encodes ex_ret_ucode_instr 0x1000000c1
	expect_match err "no table lists AuthenticAMD-27-.*using Zen 5's events"
	;;
*)
	fail "no expectation for $RAWPMU_VM_CPU"
	;;
esac
