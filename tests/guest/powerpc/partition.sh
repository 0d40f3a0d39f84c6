#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Beneath a hypervisor, a history is never joined across a time when the CPU was away.
# QEMU's takes it away at every syscall.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

known=$BUILD/tests/fixtures/known

rawpmu trace --json -o trace.json -- "$known/known"
expect_status 0 "$known/check" --two-slots --gaps "$known/known.expect" trace.json
expect_match out '^1100 syscalls match; [1-9][0-9]{3} records flagged gap'

expect_status 0 rawpmu stat -x , -e instructions -- "$known/spin"
expect_match err '^[1-9][0-9]{7},'
expect_status 0 perf stat -x , -e instructions -- "$known/spin"
expect_match err '^[1-9][0-9]{7},'
expect_status 0 rawpmu stat -a -e cycles -- sleep 0.1

expect_status 0 rawpmu doctor
expect_match out '^lbr +yes .*hypervisor'
expect_status 0 rawpmu selftest
expect_match out 'history +not verified .*hypervisor'
