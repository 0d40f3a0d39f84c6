#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a CPU with no branch recorder, and then with no module.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

expect_error 125 'no branch recorder.*--step needs neither' \
	rawpmu trace -- touch ran
expect_error 125 'no branch recorder' as_nobody rawpmu trace -- true
expect_status 0 rawpmu status
expect_match out '^recorder +none: .'
rawpmu status --json | jq -e '.recorder == "none" and .filters == [] and .reason != ""'

# no_advice STATUS REGEX ARG...
no_advice()
{
	expect_error "$1" "$2" rawpmu "${@:3}"
	expect_no_match err modprobe
}

rmmod rawpmu
no_advice 125 'not loaded.*no branch recorder.*--step' trace -- touch ran
no_advice 125 'not loaded.*no branch recorder.*--step' record -o trace -- touch ran
no_advice 125 'not loaded.*no branch recorder' guard -- touch ran
no_advice 1 'not loaded.*no branch recorder' snapshot 1

# Where there are counters, the module is still worth loading for them.
for command in '1 status' '1 monitor' '1 selftest' '1 msr read 0x10' '125 scan -- touch ran' \
	'125 stat -e r00c0 -- touch ran'; do
	read -ra words <<<"$command"
	if [ "$RAWPMU_VM_CPU" = nopmu ]; then
		no_advice "${words[0]}" 'no performance counters' "${words[@]:1}"
	else
		expect_error "${words[0]}" 'not loaded.*modprobe rawpmu' rawpmu "${words[@]:1}"
	fi
done
[ ! -e ran ] || fail "the command ran although it could not be traced"
