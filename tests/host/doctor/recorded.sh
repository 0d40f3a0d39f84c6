#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The doctor's verdicts on other machines' facts.
. "$ROOT/tests/host/doctor/lib.sh"

# judge MACHINE [JQ]: with the facts changed by JQ.
judge()
{
	jq "${2:-.}" "$ROOT/tests/fixtures/doctor/$1.json" >facts.json
	expect_status 0 rawpmu doctor --json --from facts.json
}

judge wsl2-ryzen-4500u
expect_verdict mem '^false false .*need IBS on AMD, and WSL2 does not pass it.*; run Linux on the hardware'
expect_verdict lbr '^false false AMD CPUs before Zen 4 .*--step'
expect_verdict offcore '^false false only Intel'
expect_verdict counters '^false true the module needs Linux 6.1 or later, and this is 5.15.*wsl --update'
expect_verdict perf '^true true'

judge wsl2-ryzen-4500u '.files["/proc/sys/kernel/osrelease"] = "6.6.87.2-microsoft-standard-WSL2"'
expect_verdict counters "^false true .*headers.*missing; build Microsoft's WSL2 kernel"

judge wsl2-ryzen-4500u 'del(.cpuid["0x80000001"], .files["/sys/bus/event_source/devices/cpu/type"])'
expect_verdict counters '^false false WSL2 gives this guest no PMU; .*hardwarePerformanceCounters'

judge kvm-no-pmu '.module_installed = true | .module_loaded = false'
expect_verdict module '^false true .*would give only raw MSRs; $'

judge kvm-no-pmu
for feature in counters rdpmc perf; do
	expect_verdict $feature '^false false KVM gives this guest no PMU; .*-cpu host'
done
expect_verdict lbr '^false false KVM gives this guest no branch recorder; .*--step'
expect_verdict mem '^false false .*KVM does not pass it'

# Signatures as their makers document them, twelve letters in three registers.
while read -r ebx ecx edx name fix; do
	judge kvm-no-pmu ".cpuid[\"0x40000000\"] = [\"0x1\", \"$ebx\", \"$ecx\", \"$edx\"]"
	expect_verdict counters "^false false $name gives this guest no PMU; .*$fix"
done <<-EOF
	0x7263694d 0x666f736f 0x76482074 Hyper-V Set-VMProcessor
	0x61774d56 0x4d566572 0x65726177 VMware vpmc.enable
	0x566e6558 0x65584d4d 0x4d4d566e Xen vpmu=on
EOF
judge wsl2-ryzen-4500u '.cpuid["0x40000100"] = ["0x1", "0x4b4d564b", "0x564b4d56", "0x4d"]'
expect_verdict mem 'KVM does not pass it'

judge secure-boot
for feature in module lbr counters offcore rdpmc msr; do
	expect_verdict $feature '^false true .*Secure Boot .*only signed modules; sign .*mokutil'
done
expect_verdict mem '^true true PEBS'

signed='. + {module_loaded: true, module_counters: 4, module_recorder_depth: 32}'
judge secure-boot "$signed"
expect_verdict lbr '^true true 32 branches'
expect_verdict msr '^false true Secure Boot .* read but not written; turn Secure Boot off'

judge secure-boot '.capabilities = "0x0"'
expect_verdict mem '^false true kernel.perf_event_paranoid is 3; .*perf_event_paranoid=2'

judge secure-boot '.files["/sys/kernel/security/lockdown"] = "[none] integrity" |
	del(.kernel_headers, .module_installed)'
expect_verdict module '^false true .*headers.*missing; .*linux-headers-6.1.0-18-amd64'

expect_status 0 rawpmu doctor --from facts.json
expect_match out '^mem +yes PEBS'
expect_match out '^ +fix: install them'

# This machine's facts, saved, are judged as the machine is.
expect_status 0 rawpmu doctor --facts
sed '1s/^/\xef\xbb\xbf/; s/$/\r/' out >saved.json
rawpmu doctor --json | jq -c 'del(.reason)' >live
rawpmu doctor --json --from saved.json | jq -c 'del(.reason)' >replayed
expect_match live '"feature":"lbr"'
expect_same live replayed

echo '{}' >empty.json
expect_error 1 'empty.json has no CPUID values' rawpmu doctor --from empty.json
printf '{\n"cpuid": }\n' >broken.json
expect_error 1 'broken.json:2: ' rawpmu doctor --from broken.json
expect_error 1 'missing.json: No such file' rawpmu doctor --from missing.json
