#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a model that misbehaves, selftest fails, and blames the right part.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

case $RAWPMU_VM_CPU_FULL in
*=lbr-reads-zero | *=lbr-ignores-writes | *=lbr-drops-branches)
	failing=(recorder) sound=instructions
	;;
*=lbr-ignores-filter) failing=(filters) sound=instructions ;;
*=counter-stuck) failing=(instructions) sound=history ;;
*=counter-miscounts) failing=(instructions branch-kinds count-switches rdpmc) sound=history ;;
# It passes for silicon, so its invented cache counts are judged.
*,hypervisor=off)
	failing=(cache-level-1 cache-level-2 cache-memory offcore mispredicts) sound=instructions
	;;
*) fail "$RAWPMU_VM_CPU_FULL has no known fault" ;;
esac

expect_status 1 rawpmu selftest --time-limit 280
cat out
for check in "${failing[@]}"; do
	expect_match out "^  $check +FAILED +[a-z]"
done
expect_match out "^  $sound +ok "
expect_match out '^  restored +ok '
expect_match out '^result +FAILED: '
expect_no_match out '[0-9a-f]{12}'
