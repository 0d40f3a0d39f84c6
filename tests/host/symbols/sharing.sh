#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names under --step, where another thread or process changes the code.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

UNTRACED_MAY_BE_UNKNOWN=yes check_sharing stepped trace
check_race race 300 stepped trace
check_race race 300 stepped trace -e getppid
check_race race-two 300 stepped trace -e getppid
check_race race-fork 20 stepped trace -e getppid

stepped trace --json -e getppid -o rewrite.json -- "$programs/sharer" rewrite
rewritten rewrite.json
