#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names and map records, where another thread or process changes the code.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

check_sharing rawpmu trace
check_race race 300 rawpmu trace -e getppid,mmap
check_race race 300 rawpmu trace -e getppid
check_race race-two 300 rawpmu trace -e getppid --ring-size 4K
check_race race-fork 20 rawpmu trace -e getppid

# Four threads each map and unmap 500 pages of code, above 1 << 40.
rawpmu trace --json -e getppid -o churn.json -- "$programs/sharer" churn 500
for gone in false true; do
	expect_equal "the records with gone $gone" \
		"$(grep -cE "\"start\":\"0x[1-4]0000[0-9a-f]{6}\".*\"gone\":$gone" churn.json)" 2000
done

rawpmu record -e getppid -o rewrite.rp -- "$programs/sharer" rewrite
rawpmu report --json rewrite.rp >rewrite.json
rewritten rewrite.json
