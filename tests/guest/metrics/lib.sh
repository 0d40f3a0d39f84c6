# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of metrics and energy share.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

# value_of FILE METRIC
value_of()
{
	jq --arg name "$2" 'select(.metric == $name) | .value' "$1"
}

# expect_near WHAT ACTUAL EXPECTED TOLERANCE: the last three are jq's expressions.
expect_near()
{
	jq -en "($2) - ($3) | fabs <= ($4)" >/dev/null || fail "$1 is '$2' instead of $3 = $(jq -n "$3")"
}
