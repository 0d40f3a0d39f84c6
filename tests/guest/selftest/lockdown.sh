#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# What lockdown forbids is not verified, and no fault. It lasts until the guest ends.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

echo confidentiality >/sys/kernel/security/lockdown
expect_status 0 rawpmu selftest instructions modes narrow-writes aliases restored
for check in modes narrow-writes aliases; do
	expect_match out "^  $check +not verified +.*lock"
done
expect_match out '^result +passed: 2 ok, 0 failed, 3 not verified'
