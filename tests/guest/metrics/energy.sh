#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Energy is exact across wraps, and equals perf's. The watts are those of docs/pmu-model.md.

# shellcheck source=tests/guest/metrics/lib.sh
. "$ROOT/tests/guest/metrics/lib.sh"

energy=$BUILD/tests/fixtures/energy/energy
trap '"$energy" run' EXIT

case $RAWPMU_VM_CPU in
haswell) domains=(pkg=41 cores=23 gpu=3 ram=7) lacking=psys ;;
skylake) domains=(pkg=41 cores=23 gpu=3 ram=7 psys=67) lacking=core ;;
icelake) domains=(pkg=41 ram=7) lacking=cores ;;
sapphirerapids) domains=(pkg=41 ram=7 psys=67) lacking=gpu ;;
zen*) domains=(pkg=41) lacking=ram ;;
*) domains=(pkg=41 cores=23 gpu=3 psys=67) lacking=ram ;;
esac
events=$(printf 'power/energy-%s/,' "${domains[@]%=*}")
events=${events%,}

# Each register wraps in the first step.
"$energy" stop
rawpmu stat --json -o ours.json -e "$events" -- "$energy" 700
# Linux does not know that model, and the debug kernel has no driver for energy.
if [ "$RAWPMU_VM_CPU" != future ] && [ "$RAWPMU_VM_KERNEL" != debug ]; then
	modprobe rapl
	"$energy" stop
	perf stat -a -x , -o perf.csv -e "$events" -- "$energy" 700
fi
for domain in "${domains[@]}"; do
	event=power/energy-${domain%=*}/
	expect_near "$event" "$(count_of ours.json "$event")" "700 * ${domain#*=}" 0
	[ ! -e perf.csv ] || expect_near "perf's $event" "$(grep -F "$event" perf.csv | cut -d , -f 1)" \
		"$(count_of ours.json "$event")" 0
done
expect_refusal 'does not count|has no counter|knows no' rawpmu stat -e "power/energy-$lacking/" -- true

echo "more than a register holds, and a package's energy once"
"$energy" stop
rawpmu stat --json -o ours.json -a -A -e power/energy-pkg/ -- \
	"$energy" 1500 pause 1500 pause 1500 pause 1500 pause 1500
expect_equal "the CPUs and joules" "$(jq -c '[.cpu, .count, .unit]' ours.json)" '[0,307500,"Joules"]'
rawpmu stat --json -o ours.json -C 1 -e power/energy-pkg/ -- "$energy" 10
expect_near "the energy from CPU 1" "$(jq .count ours.json)" 410 0
if [[ $RAWPMU_VM_CPU == zen* ]]; then
	rawpmu stat --json -o ours.json -e power_core/energy-core/ -- "$energy" 10
	expect_near "the energy of two cores" "$(jq .count ours.json)" "110 + 120" 0
fi

echo "another CPU takes over from one that goes offline"
if [ "$(nproc)" = 3 ]; then
	rawpmu stat --json -o ours.json -C 1,2 -e power/energy-pkg/ -- sh -c \
		"$energy 10; chcpu -d 1; $energy 20; chcpu -e 1; $energy 30"
	expect_equal "the energy" "$(jq -c '[.count, .partial]' ours.json)" '[2460,null]'
fi

echo "watts, with no claim"
"$energy" run
perf stat -a -o /dev/null -e cycles -- \
	rawpmu stat --json -o ours.json -e power/energy-pkg/,msr/tsc/ -- sleep 2
expect_near "the power" "$(value_of ours.json watts)" 41 4
expect_status 0 rawpmu stat -e power/energy-pkg/ -- true
expect_match err '^ +[0-9]+\.[0-9]{3} Joules power/energy-pkg/ +# +[0-9.]+ watts$'
expect_no_match err watchdog
expect_refusal CAP_PERFMON setpriv --bounding-set=-perfmon,-sys_admin \
	rawpmu stat -e power/energy-pkg/ -- true
