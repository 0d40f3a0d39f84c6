#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A profile that is learnt on this CPU, with no module, is enforced by the module on the emulator.
. "$ROOT/tests/support/lib.sh"

cp "$BUILD/tests/fixtures/profile/swap-64" swap
cat >enforce <<-'END'
	rawpmu guard "$@" --profile profile -- ./swap job tail job
	echo "status $?"
	rawpmu guard "$@" --profile profile -- ./swap log-to-system
	echo "status $?"
END
expect_status 0 rawpmu learn --step -o profile -- ./swap log job

check()
{
	expect_equal 'the output' "$(<out)" $'reached\necho reached\nreached\nstatus 0\nstatus 137'
	expect_equal 'the verdicts' "$(grep -c 'rawpmu guard:' err)" 1
	expect_match err "killed at clone3?, rule 'profile': .*: ind_call write_log\+0x[0-9a-f]+ -> system\+0x0$"
}

expect_status 0 sh enforce --step
check

# The two CPUs get different string functions from the C library.
echo 'ls / | sort | gzip | wc -c' >pipeline
expect_status 0 rawpmu learn --step -o real.profile -- sh pipeline
echo 'rawpmu guard --profile real.profile -- sh pipeline >/dev/null || echo stopped' >>enforce
expect_status 0 "$ROOT/tests/vm/run" -- sh enforce
check
