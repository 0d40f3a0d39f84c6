#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a CPU with no branch recorder, and then with no module.

# shellcheck source=tests/lib.sh
. "$ROOT/tests/lib.sh"

expect_error 125 'no branch recorder.*--step for a small.*tests/vm/run.* large' \
	rawpmu trace -- touch ran
expect_error 125 'no branch recorder' as_nobody rawpmu trace -- true
expect_status 0 rawpmu status
expect_match out '^recorder +none: .'
rawpmu status --json | jq -e '.recorder == "none" and .filters == [] and .reason != ""'

rmmod rawpmu
expect_error 125 'not loaded.*modprobe rawpmu.*--step' rawpmu trace -- touch ran
expect_error 1 'not loaded.*modprobe rawpmu' rawpmu status
expect_error 1 'not loaded.*modprobe rawpmu' rawpmu snapshot 1
[ ! -e ran ] || fail "the command ran although it could not be traced"
