#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The commands on arm64: counts, metrics, the ID registers' events and raw registers.

# shellcheck source=tests/guest/count/lib.sh
. "$ROOT/tests/guest/count/lib.sh"

instructions=$(expected small instructions)

echo "stat"
expect_status 0 rawpmu stat --json -e instructions:u,INST_RETIRED:u,armv8_pmuv3/event=8/u -- "$known/small"
for event in instructions:u INST_RETIRED:u armv8_pmuv3/event=8/u; do
	expect_equal "$event" "$(count_of err "$event")" "$instructions"
done
expect_status 0 rawpmu stat -- "$known/small"
expect_match err ' instructions +#'
# With -icount shift=0, a cycle is an instruction.
expect_status 0 rawpmu stat --all-user -M ipc -- "$known/small"
expect_match err ' 1\.00 .*ipc$'
expect_error 125 'ID registers do not list it' rawpmu stat -e branch-misses -- true
expect_error 125 'only 6 of the 7' rawpmu stat -e r8,r8,r8,r8,r8,r8,r8 -- true

echo "the events that perf's driver also finds in the ID registers"
rawpmu events --json | jq -r 'select(.type == "common") | .config' | while read -r code; do
	echo $((code))
done | grep -vx 0 | sort >ours
sed 's/event=//' /sys/bus/event_source/devices/armv8*/events/* | while read -r code; do
	echo $((code))
done | sort >theirs
expect_match theirs '^8$'
expect_same ours theirs

echo "records say why they have no branches"
rawpmu trace --count instructions:u --json -o trace.json -- "$known/small"
expect_equal flags "$(jq -c 'select(.type == "enter") | .flags' trace.json | sort -u)" '["no_recorder"]'
expect_status 0 rawpmu trace --count instructions:u -- "$known/small"
expect_match err 'all histories are empty: .*no branch recorder'
expect_error 125 'no branch recorder.*--count' rawpmu trace -- true

echo "raw registers"
value_of()
{
	rawpmu msr read --json "$1" | jq -r .value
}

expect_status 0 rawpmu msr read PMCR_EL0
expect_match out ' n +0x6$'
registers()
{
	for name in PMCR_EL0 PMCNTENSET_EL0 PMINTENSET_EL1 PMUSERENR_EL0 PMEVTYPER2_EL0 PMEVCNTR2_EL0; do
		value_of "$name"
	done
}
registers >before
# Counter 2 counts instructions, but not the kernel's.
cat >program <<EOF
#!/bin/sh
rawpmu msr read --json PMEVCNTR2_EL0 PMCNTENCLR_EL0 >during.json
exec sleep 1000
EOF
chmod +x program
rawpmu msr write PMEVCNTR2_EL0 1 PMEVTYPER2_EL0 0x80000008 PMCNTENSET_EL0 4 -- ./program &
writer=$!
wait_until pgrep -x sleep >pid
(($(jq -r .value during.json | head -n 1) > 1000)) || fail "the counter did not count: $(cat during.json)"
(($(jq -r .value during.json | tail -n 1) & 4)) || fail "the counter is not enabled: $(cat during.json)"
kill -KILL "$writer" "$(cat pid)"
wait "$writer" || true
wait_until eval 'rawpmu status | grep -q "^contexts  none"'
registers >after
expect_same before after
expect_error 1 'allowlist' rawpmu msr write PMINTENSET_EL1 1
expect_error 1 '0xc000' rawpmu msr read 0xc000
expect_error 1 'no permission for raw MSRs' as_nobody rawpmu msr read PMCR_EL0
perf stat -x , -e instructions:u -o perf.csv -- "$known/small"
expect_equal "perf's count" "$(grep instructions perf.csv | cut -d , -f 1)" "$instructions"

echo "no grant lets a group open the counters to every process"
trap 'rawpmu msr allow /dev/null' EXIT
echo "0xdcf0 0xf @4343" | rawpmu msr allow -
member=(setpriv --reuid=4242 --regid=4242 --groups=4343)
expect_status 0 "${member[@]}" rawpmu msr read PMUSERENR_EL0
for bit in 1 2 4 8; do
	expect_error 1 CAP_SYS_RAWIO "${member[@]}" rawpmu msr write PMUSERENR_EL0 "$bit"
done
