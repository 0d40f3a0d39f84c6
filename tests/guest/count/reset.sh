#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# After a killed tool, doctor and stat name the cure, and it works. On skylake.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"
# shellcheck source=tests/host/doctor/lib.sh
. "$ROOT/tests/host/doctor/lib.sh"

# wrmsr CPU ADDRESS BYTES: the three lowest, through Linux's msr device
wrmsr()
{
	printf '%b\0\0\0\0\0' "$3" |
		dd of="/dev/cpu/$1/msr" bs=8 iflag=fullblock seek=$(($2)) oflag=seek_bytes status=none
}

leave_counters()
{
	for selector in 0x186 0x187 0x188 0x189; do
		wrmsr 1 $selector '\xc0\x00\x41'
	done
	wrmsr 1 0x38d '\x03\x00\x00'
}

# Such tools have the watchdog turned off, since it rewrites the fixed counters' control.
trap 'echo 1 >/proc/sys/kernel/nmi_watchdog' EXIT
echo 0 >/proc/sys/kernel/nmi_watchdog
modprobe msr
leave_counters
which='general counters 0,1,2,3 and fixed counter 0 on CPU 1'

expect_status 0 rawpmu doctor --json
for feature in counters offcore rdpmc; do
	expect_verdict $feature "^false true .* left $which enabled; .*'rawpmu stat --reset'"
done
expect_error 125 'nonesuch' rawpmu stat --reset -e nonesuch -- true
expect_error 125 "'rawpmu stat --reset'" rawpmu stat -e instructions:u -- true

expect_error 0 "cleared $which$" rawpmu stat --reset
expect_status 0 rawpmu doctor --json
expect_verdict counters '^true true'
expect_error 0 'no counter was left enabled' rawpmu stat --reset

leave_counters
expect_status 0 rawpmu stat --reset --json -e instructions:u -- "$known/small"
expect_equal instructions "$(jq .count err)" "$(expected small instructions)"
