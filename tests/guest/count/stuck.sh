#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A counter that never advances, here counter 1 of four, is not used.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

expect_status 0 rawpmu stat -x , -e r1ee:u,r1ee:u,r1ee:u -- "$known/small"
expect_equal "right counts" "$(grep -c "^$((13 * $(expected small instructions)))," err)" 3
expect_error 125 'only 3 of the 4.*0x2 do not advance' rawpmu stat -e r1ee,r1ee,r1ee,r1ee -- true
