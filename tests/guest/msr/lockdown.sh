#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Lockdown refuses writes, even to root. It lasts until the guest ends.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

rawpmu msr write 0x1a4 1
echo integrity >/sys/kernel/security/lockdown

expect_error 1 'lockdown forbids' rawpmu msr write 0x1a4 2
expect_error 125 'lockdown forbids' rawpmu msr write 0x187 0 -- true
echo '0x20c 0x1000' >allowlist
expect_error 1 'lockdown forbids' rawpmu msr allow allowlist
expect_equal "the register" "$(rawpmu msr read -x 0x1a4)" 1

rawpmu msr restore
expect_equal "the register" "$(rawpmu msr read -x 0x1a4)" 0
