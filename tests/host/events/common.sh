# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of event names share.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
set -o pipefail

PATH=$BUILD/bin:$PATH
export FIXTURES=$ROOT/tests/fixtures/events

# The options of each command below.
on=()

# shows EVENT JQ EXPECTED: JQ of each of the event's encodings, joined by spaces.
shows()
{
	expect_status 0 rawpmu encode --json "${on[@]}" -- "$1"
	expect_equal "$2 of $1 with ${on[*]}" "$(jq -rc "$2" out | paste -sd ' ')" "$3"
}

# encodes EVENT EXPECTED: each encoding as [PMU/]CONFIG[:CONFIG1].
encodes()
{
	shows "$1" '(if .pmu == "cpu" then "" else .pmu + "/" end) + .config +
		(if .config1 == "0x0" then "" else ":" + .config1 end)' "$2"
}

# refuses EVENT REGEX
refuses()
{
	expect_status 1 rawpmu encode "${on[@]}" -- "$1"
	expect_match err "$2"
	expect_no_match out .
}
