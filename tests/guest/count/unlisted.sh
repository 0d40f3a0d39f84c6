#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A Skylake whose model number no table has: module parameters supply the rest.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

offcore=cpu/event=0xb7,umask=1,offcore_rsp=0x10001/u
wanted=$(($(expected small instructions) * (1 + 0x10001 % 251)))

expect_status 125 rawpmu stat -e "$offcore" -- true
expect_match err 'offcore_events and offcore_mask'
rawpmu stat --json -o stat.json --unchecked -e "$offcore" -- "$known/small"
expect_equal "unchecked offcore" "$(count_of stat.json "$offcore")" "$wanted"

wait_until rmmod rawpmu
insmod "$RAWPMU_KO" lbr_depth=32 offcore_events=0x01b7,0x01bb offcore_mask=0x3fffff8fff \
	frontend_mask=0x7fff17
rawpmu stat --json -o stat.json -e "$offcore" -- "$known/small"
expect_equal offcore "$(count_of stat.json "$offcore")" "$wanted"
for test in exact rdpmc cores offcore; do
	"$BUILD/tests/guest/count/$test"
done
"$ROOT/tests/guest/count/command.sh"
