#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The doctor on a live machine that has a PMU: with and without the module, root and perf.
. "$ROOT/tests/host/doctor/lib.sh"

expect_status 0 rawpmu doctor --json
expect_verdict lbr '^true true 32 branches'
expect_verdict counters '^true true 4 general counters'
for feature in module offcore rdpmc msr; do
	expect_verdict $feature '^true true'
done
expect_verdict perf '^true true .*NMI watchdog holds a counter'
expect_verdict mem '^false false .*PEBS'

expect_status 0 as_nobody rawpmu doctor --json
expect_verdict lbr '^false true .*may not open /dev/rawpmu; .*group rawpmu'
expect_verdict perf '^false true kernel.perf_event_paranoid is 3'

perf stat -a -e instructions -o /dev/null -- \
	sh -c ': >started; until [ -e finished ]; do sleep 1; done' &
wait_until test -e started
expect_status 0 rawpmu doctor --json
expect_verdict counters "^false true .*perf by process $! \\(perf\\)"

rmmod rawpmu
expect_status 0 rawpmu doctor --json
expect_verdict lbr '^false true the module is not'
expect_verdict perf "^true true .*open in process $! \\(perf\\)"
: >finished
wait
