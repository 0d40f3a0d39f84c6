#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On AMD, whose recorder has no call-stack mode and is 16 deep.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

expect_error 125 "lacks the filter 'call_stack'" rawpmu trace -j u,call_stack -- true
rawpmu status --json |
	jq -e '.depth == 16 and (.filters | index("any_ret") and (index("call_stack") | not))'
