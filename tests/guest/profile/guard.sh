#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# guard --profile stops a swapped pointer, names a changed program, and obeys an allow line.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

programs=$BUILD/tests/fixtures/profile

cp "$programs/swap-64" swap
expect_status 0 rawpmu learn -o profile -- ./swap log job
expect_status 0 rawpmu guard --profile profile -- ./swap job tail job
expect_equal 'the output' "$(cat out err)" $'reached\necho reached\nreached'

expect_status 137 rawpmu guard --profile profile --record stopped.rp -- ./swap log-to-system
expect_match err "killed at clone3?, rule 'profile': .*: ind_call write_log\+0x[0-9a-f]+ -> system\+0x0$"
expect_no_match out reached
cp profile allowing
grep -oE 'allow [0-9a-f]+\+0x.*' err >>allowing
expect_status 1 rawpmu report --profile profile stopped.rp
expect_equal 'departures in the recording' "$(grep -c 'departs at clone.*write_log' out)" 1

expect_status 0 rawpmu guard --profile allowing -- ./swap log-to-system
expect_equal 'the output with an allow line' "$(cat out err)" reached
expect_error 125 'not learnt with -e openat' rawpmu guard -e openat --profile profile -- ./swap log

rm swap
cp "$programs/swap-rebuilt" swap
expect_status 0 rawpmu guard --profile profile -- ./swap job
expect_match err "denied at clone3?, rule 'changed': $PWD/swap has changed"
expect_no_match out reached
