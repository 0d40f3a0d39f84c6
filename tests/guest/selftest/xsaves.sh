#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On an Architectural LBR, the log, status and selftest all say whether XSAVES is in use.
# Where it is absent, spoilt or turned off, histories are right without it.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# expect_readout NAME END_OF_LOG_LINE VERDICT STATUS
expect_readout()
{
	dmesg | grep 'deep branch recorder' | tail -n 1 >log
	expect_match log "rawpmu: 32-deep branch recorder$2\$"
	expect_status 0 rawpmu status
	expect_match out "^readout +$1\$"
	expect_status 0 rawpmu status --json
	expect_match out "\"readout\": ?\"$1\""
	expect_status "$4" rawpmu selftest history xsaves
	expect_match out '^  history +ok '
	expect_match out "^  xsaves +$3 "
}

case $RAWPMU_VM_CPU_FULL in
*pmu-xsaves=off*) expect_readout msr '' n/a 0 ;;
*pmu-fault=xsaves-*) expect_readout xsaves-failed ', read singly: XSAVES failed its trial' FAILED 1 ;;
*) expect_readout xsaves ', read with XSAVES' ok 0 ;;
esac

rmmod rawpmu
insmod "$RAWPMU_KO" xsaves=0
expect_readout msr '' n/a 0
rmmod rawpmu
