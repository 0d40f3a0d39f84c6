#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Lockdown refuses unchecked events, and then kernel mode. It lasts until the guest ends.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

echo integrity >/sys/kernel/security/lockdown
expect_error 125 'lockdown' rawpmu stat --unchecked -e instructions:u -- true
expect_status 0 rawpmu stat -e instructions:k -- true

echo confidentiality >/sys/kernel/security/lockdown
expect_error 125 'lockdown.*user mode' rawpmu stat -e instructions -- true
expect_status 0 rawpmu stat --json -e instructions:u -- "$known/small"
expect_equal instructions "$(count_of err instructions:u)" "$(expected small instructions)"
