#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Another vendor's CPU with Intel's counters and with Broadwell's model number
# has the architectural events, and nothing else of Broadwell's.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

rawpmu stat --json -o stat.json -e instructions:u -- "$known/small"
expect_equal instructions "$(count_of stat.json instructions:u)" "$(expected small instructions)"
expect_equal "the offcore bits" \
	"$(rawpmu events --json | jq -r 'select(.type == "counters").offcore_bits[0]')" 0x0
expect_refusal 'LLC-loads' rawpmu stat -e LLC-loads -- true
