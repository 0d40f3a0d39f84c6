#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Lockdown refuses kernel branches, even to root. It lasts until the guest ends.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known

expect_status 0 rawpmu trace -j k -e exit_group -- "$known/small"
expect_match err '\[kernel\] -> .*\[kernel\]'

mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
echo confidentiality >/sys/kernel/security/lockdown
expect_error 125 'lock(ed )?down' rawpmu trace -j k -- "$known/small"

rawpmu trace --json -e close -o trace.json -- "$known/small"
"$known/check" -e close "$known/small.expect" trace.json
