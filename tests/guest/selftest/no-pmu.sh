#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# With nothing to test or scan, neither command may seem to have succeeded.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

expect_error 1 'no counters and no branch recorder' rawpmu selftest
expect_error 125 'no performance counters' rawpmu scan -- true
