# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
. "$ROOT/tests/support/lib.sh"

# expect_verdict FEATURE REGEX: of the JSON in "out", as "AVAILABLE HARDWARE REASON; FIX".
expect_verdict()
{
	jq -r --arg feature "$1" 'select(.feature == $feature) |
		"\(.available) \(.hardware) \(.reason); \(.fix)"' out >verdict
	expect_match verdict "$2"
}
