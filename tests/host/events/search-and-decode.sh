#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rawpmu events and rawpmu decode.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

# lists EXPECTED PATTERN...
lists()
{
	expect_status 0 rawpmu events --json --cpu skylake "${@:2}"
	expect_equal "the events for ${*:2}" "$(jq -r '.event // empty' out | paste -sd ' ')" "$1"
}

lists 'br_inst_retired.near_taken br_misp_retired.near_taken' NEAR_TAKEN
lists br_misp_retired.near_taken near_taken 'Mispredicted AND taken'
lists 'LLC-load-misses LLC-store-misses' 'llc-*-misses'
expect_error 1 'nearest: LLC-loads' rawpmu events --cpu skylake LLC-laods

# Whatever is listed, encode takes.
for cpu in skylake alderlake zen3 core2 0x410fd400; do
	rawpmu events --json --cpu $cpu | jq -r '.event // empty' | sort -u >listed
	xargs rawpmu encode --json --cpu $cpu <listed | jq -r .event | sort -u >encoded
	expect_same listed encoded
done

# decodes JQ EXPECTED ARGUMENT...
decodes()
{
	expect_status 0 rawpmu decode --json "${@:3}"
	expect_equal "$1 of ${*:3}" "$(jq -rc "$1" out | paste -sd ' ')" "$2"
}

decodes '[.config, .names, .fields]' \
	'["0x20c4",["br_inst_retired.near_taken"],{"event":"0xc4","umask":"0x20","usr":"0x1","en":"0x1"}]' \
	--cpu skylake 0x4120c4
decodes '[.names, .similar]' '[[],["br_inst_retired.near_taken"]]' --cpu skylake r50020c4
decodes .names '["LLC-load-misses"] ["LLC-load-misses"]' --cpu skylake 1b7:3ffc020001 1bb:3ffc020001
decodes '[.names, .fields.bit40]' '[[],"0x1"]' --cpu zen4 100000000ee
decodes '.fields.event, .names' '0x1d0 ["ex_ret_fused_instr"]' --cpu zen4 1000000d0
decodes '[.pmu, .names]' '["cpu_core",[]] ["cpu_atom",["br_inst_retired.near_taken"]]' \
	--cpu alderlake c0c4
decodes .names '["mem_stall_anystore"]' --cpu 0x480fd010 7005
decodes '.names, (.extra_fields | keys)' \
	'["offcore_response.demand_rfo.any_response"] ["any_response","demand_rfo"]' \
	--cpu skylake --offcore 0x10002
decodes .extra_fields.bit13 0x1 --cpu skylake --offcore 2000
decodes '.names, .extra_fields.bubble_cycles' '["frontend_retired.latency_ge_16"] 0x10' \
	--cpu skylake --frontend 401006

# The words are built from the shifts of <linux/perf_event.h>.
decodes .fields \
	'{"operation":["load"],"level":["hit","L1"],"snoop":["none"],"tlb":["hit","L1","L2"]}' \
	--data-src "$(printf %x $((2 | (2 | 8) << 5 | 2 << 19 | (2 | 8 | 16) << 26)))"
decodes '.fields | .source[], .distance[], .snoop[], .lock[]' \
	'L3 remote another socket of this board hit a modified line (HITM) locked' \
	--data-src "$(printf %x $((3 << 33 | 1 << 37 | 3 << 43 | 16 << 19 | 2 << 24)))"

expect_status 0 rawpmu decode --cpu skylake 4120c4
expect_match out '^  selector +0x4120c4  event=0xc4 umask=0x20 usr en$'
for value in '' 0x zz 1b7: 1:2:3 ' 1' 10000000000000000; do
	expect_error 2 'not a hexadecimal value' rawpmu decode "$value"
done
expect_error 2 'only one of' rawpmu decode --offcore --data-src 1
