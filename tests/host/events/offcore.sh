#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# LLC-* and node-* from Ice Lake and Tremont on. The values are those of
# OCR.DEMAND_DATA_RD and OCR.DEMAND_RFO in Intel's tables, as Linux 7.3 has them.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

# has MODEL PMU CONFIG CACHE LOADS LOAD-MISSES STORES STORE-MISSES, where - is refused
has()
{
	local pmu=$2 config=$3 cache=$4 count

	on=(--cpu "GenuineIntel-6-$1")
	shift 4
	for count in loads load-misses stores store-misses; do
		if [ "$1" = - ]; then
			refuses "$pmu/$cache-$count/" 'no event for this generic name'
		else
			shows "$pmu/$cache-$count/" '.config + ":" + .config1' "$config:$1"
		fi
		shift
	done
}

for model in 7E 8C A7; do
	has $model cpu 0x1b7 LLC 0x10001 0x3fffc00001 0x10002 0x3fffc00002
	has $model cpu 0x1b7 node 0x184000001 - 0x184000002 -
done
has 6A cpu 0x1b7 LLC 0x10001 0x3fbfc00001 0x3f3ffc0002 0x3f3fc00002
has 6A cpu 0x1b7 node 0x104000001 0x730000001 0x104000002 0x730000002
for model in 8F CF AD; do
	has $model cpu 0x12a LLC 0x10001 0x3fbfc00001 0x3f3ffc0002 0x3f3fc00002
	has $model cpu 0x12a node 0x104000001 0x730000001 0x104000002 -
done

has 97 cpu_core 0x12a LLC 0x10001 0x3fbfc00001 0x10002 0x3fbfc00002
has 97 cpu_atom 0x1b7 LLC 0x10001 0x3f84400001 0x10002 0x3f84400002
has 97 cpu 0 node - - - -
has AA cpu_core 0x12a LLC 0x10001 0x3fbfc00001 0x10002 0x3fbfc00002
has AA cpu_atom 0x1b7 LLC 0x10001 0x3fbfc00001 0x10002 0x3fbfc00002
has BD cpu_core 0x12a LLC 0x10001 0x9e7fa000001 0x10002 0x9e7fa000002
has BD cpu_atom 0x1b7 LLC 0x10001 0x13fbfc00001 0x10002 0x13fbfc00002
has C6 cpu_core 0x12a LLC 0x10001 0xfe7f8000001 0x10002 0xfe7f8000002
has C6 cpu_atom 0x1b7 LLC 0x10001 0x13fbfc00001 0x10002 0x13fbfc00002
has C5 cpu_core 0x12a LLC 0x10001 0xfe7f8000001 0x10002 0xfe7f8000002
has C5 cpu_atom 0x1b7 LLC 0x10001 0x13fbfc00001 0x10002 0x13fbfc00002
has C5 cpu_lowpower 0x1b7 LLC 0x10001 0x3fbfc00001 0x10002 0x3fbfc00002
has D7 cpu 0x12a LLC 0x10001 0x3fbfc00001 0x10002 0x3fbfc00002
has CC cpu_core 0x12a LLC 0x10001 0x9e7fa000001 0x10002 0x9e7fa000002
has CC cpu_atom 0x1b7 LLC 0x10001 0x13fbfc00001 0x10002 0x13fbfc00002

for model in 86 96; do
	has $model cpu 0x1b7 LLC 0x10001 0x2184000001 0x10002 0x2184000002
	has $model cpu 0x1b7 node 0x184000001 - 0x184000002 -
done
has BE cpu 0x1b7 LLC 0x10001 0x3f84400001 0x10002 0x3f84400002
has B6 cpu 0x1b7 LLC 0x10001 0x3fbfc00001 0x10002 0x3fbfc00002
has AF cpu 0x1b7 LLC 0x10001 0x3fbfc00001 0x10002 0x3fbfc00002
has AF cpu 0x1b7 node 0x184000001 0x730000001 - -
has DD cpu 0x1b7 LLC 0x10001 0x33fbfc00001 0x10002 0x33fbfc00002
has DD cpu 0x1b7 node 0x784000001 0x730000001 - -

# Nova Lake has other registers in place of the offcore ones.
on=(--cpu GenuineIntel-18-1)
refuses LLC-loads 'no event for this generic name'

# A model that rawpmu does not know needs only its table.
cat >later.json <<'END'
[{"EventName": "OCR.DEMAND_DATA_RD.L3_MISS", "EventCode": "0x2a,0x2b", "UMask": "1",
  "MSRIndex": "0x1a6,0x1a7", "MSRValue": "0x123400001"}]
END
on=(--cpu GenuineIntel-6-FD --events-file later.json)
encodes LLC-load-misses 0x12a:0x123400001
refuses LLC-loads 'no event for this generic name'
