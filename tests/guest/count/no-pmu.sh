#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Without counters, root and others hear just that.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

expect_error 125 'no performance counters' rawpmu stat -e r00c0 -- true
expect_error 125 'no performance counters' rawpmu stat -r 2 -a -- true
expect_error 125 'no performance counters' as_nobody rawpmu stat -- true
expect_status 0 rawpmu events
expect_no_match out '^counters '
