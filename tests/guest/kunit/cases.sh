#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every case of tests/guest/kunit runs and passes.

. "$ROOT/tests/support/lib.sh"

insmod "${RAWPMU_KO%/*}/rawpmu_kunit.ko"
cat /sys/kernel/debug/kunit/*/results >results
rmmod rawpmu_kunit
cat results

expect_no_match results '^\s*not ok|# SKIP'
expect_match results '^\s+ok [0-9]+ '
grep -hoP '\bKUNIT_CASE\w*\(\K\w+' "$ROOT"/tests/guest/kunit/*.c | sort >written
grep -oP '^ {4}ok \d+ \K\w+' results | sort >passed
expect_same written passed
