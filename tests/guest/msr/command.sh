#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rawpmu msr and status on an Intel model, checked with msr-tools.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

modprobe msr
selector=$(rdmsr -a 0x187)
trap 'rawpmu msr restore' EXIT

expect_clean()
{
	expect_equal "the selectors" "$(rdmsr -a 0x187)" "$selector"
	expect_equal "the prefetchers" "$(rdmsr -a 0x1a4 | xargs)" '0 0'
	expect_equal "the watchdog" "$(</proc/sys/kernel/nmi_watchdog)" 1
}

# A write lasts as long as its command, whose streams and status are its own.
expect_status 3 rawpmu msr write -p1 perfevtsel1 0x4100c0 -- sh -c 'rdmsr -p1 0x187; exit 3'
expect_equal "the selector" "$(<out)" 4100c0
expect_equal "the note" "$(<err)" 'rawpmu: the NMI watchdog is paused while the PMU is claimed'
expect_status 0 rawpmu msr write 0x1a4.no_l1 1 -a --user nobody -- id -u
expect_equal "the output" "$(cat out err)" 65534
expect_status 127 rawpmu msr write 0x1a4 1 -- nonesuch

# A command may run on any CPU, so all are written unless -p chooses.
expect_equal "the values" "$(rawpmu msr write 0x1a4 5 -- rdmsr -a 0x1a4 | xargs)" '5 5'
expect_equal "the values" "$(rawpmu msr write -p1 0x1a4 5 -- rdmsr -a 0x1a4 | sort | xargs)" '0 5'
echo 0 >/sys/devices/system/cpu/cpu1/online
expect_status 0 rawpmu msr write 0x1a4 5 -- sh -c \
	'echo 1 >/sys/devices/system/cpu/cpu1/online; grep Cpus_allowed_list /proc/self/status'
expect_match out ':\s0$'
selector=$(rdmsr -a 0x187)

expect_status 3 rawpmu msr write 0x1a4 5 -- sh -c 'wrmsr -p1 0x1a4 4; exit 3'
expect_match err 'did not last.*0x1a4. of CPU 1 went from 0x5 to 0x4$'
expect_error 125 'no MSR 0x195' rawpmu msr write 0x1a4 1 0x195 0 -- touch ran
[ ! -e ran ] || fail "the command ran after a refusal"
expect_clean

# Without one it stays, and status says what that costs.
expect_status 0 rawpmu msr write -a IA32_PERFEVTSEL1 0x814101c2 0x1a4 5
expect_match err "paused until 'rawpmu msr restore'"
expect_status 0 rawpmu msr write -p1 -f 1:0 0x1a4 2
expect_no_match err .
expect_equal "the prefetchers" "$(rdmsr -p0 0x1a4) $(rdmsr -p1 0x1a4)" '5 6'
expect_status 0 rawpmu status
expect_match out '^claim +held by context [0-9]+, which keeps perf.* and the NMI watchdog off$'
expect_match out ' 1 MSR_MISC_FEATURE_CONTROL \(0x1a4\) +0x6 +0 restore$'
expect_match out "keep perf.* and the NMI watchdog off until 'rawpmu msr restore'"
rawpmu status --json | jq -se '.[0].claimed and .[0].watchdog_paused and
	(map(select(.type == "register" and .kept)) | length == 4)'
wrmsr -p1 0x1a4 1
expect_status 0 rawpmu status
expect_match out ' 1 MSR_MISC_FEATURE_CONTROL \(0x1a4\) +0x1 +0 restore \(overwritten; was 0x6\)$'
rawpmu status --json | jq -se 'map(select(.overwritten) | [.cpu, .value, .written]) ==
	[[1, "0x1", "0x6"]]'
expect_error 125 "'rawpmu msr restore' frees it" rawpmu msr write pmc1 0 -- true

expect_status 0 rawpmu msr read msr_ia32_perfevtsel1
expect_match out '^CPU 0  IA32_PERFEVTSEL1 \(0x187\) = 0x814101c2$'
expect_match out '^ +7:0  event +0xc2$'
expect_match out '^ +31:24  cmask +0x81$'
expect_match out '^ +17  os +0$'
expect_match out '^ +22  en +1$'
expect_equal "a field" "$(rawpmu msr read 391.CMASK)" 81
rawpmu msr read -p1 --json 0x187 |
	jq -e '.cpu == 1 and .value == "0x814101c2" and .fields.umask == "0x1"'

expect_equal "both CPUs' values" "$(rawpmu msr read -a -X0c 0x187)" "$(rdmsr -a -X0c 0x187)"

rawpmu msr restore
expect_clean

# On a hybrid, perf has an event for each type of core. Unscaled, they add up.
perf stat --no-scale -x, -e instructions:u -o counts -- "$BUILD/tests/fixtures/known/small"
expect_equal "perf's count" "$(awk -F, '/instructions/ { sum += $1 } END { print sum }' counts)" \
	"$(awk '/^total/ { print $2 }' "$BUILD/tests/fixtures/known/small.expect")"

# The line in a refusal is the one that permits the write.
expect_error 1 'bits 0x1000 of MSR 0x20c|MSR 0x20c is not' rawpmu msr write -f 12:12 0x20c 1
sed 's/.*permit the write: //' err >allowlist
rawpmu msr allow allowlist
expect_equal "the register" "$(rawpmu msr write -f 12:12 0x20c 1 -- rdmsr -f 12:12 0x20c)" 1
rawpmu msr allowed >rules
expect_match rules '^0x0000020C 0x0000000000001000$'
expect_match rules '^0x000001A4 0x00000000000000[023]F # MSR_MISC_FEATURE_CONTROL$'
rawpmu msr allow - <rules
rawpmu msr allowed | expect_same rules -

printf '0x20e 0x1000\nbroken\n' >broken
expect_error 1 'broken:2: ' rawpmu msr allow broken
rawpmu msr allowed | expect_same rules -
rawpmu msr allow /dev/null
expect_error 1 'not in the allowlist' rawpmu msr write -f 12:12 0x20c 1
expect_error 1 'there is no CPU 7' rawpmu msr write -p 0,7 0x1a4 1
expect_clean
