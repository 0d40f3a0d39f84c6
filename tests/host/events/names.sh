#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names of each kind, on the CPUs where other tools lack them.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

# llc CPU CONFIG LOADS LOAD-MISSES STORES STORE-MISSES, from Linux's Intel driver
llc()
{
	on=(--cpu "$1")
	encodes LLC-loads,LLC-load-misses,LLC-stores,LLC-store-misses "$2:$3 $2:$4 $2:$5 $2:$6"
}

llc GenuineIntel-6-2A 0x1b7 0x10081 0x3fffc00081 0x10102 0x3fffc00102
llc GenuineIntel-6-3C 0x1b7 0x10001 0x3fb8400001 0x10002 0x3fb8400002
llc GenuineIntel-6-3D 0x1b7 0x10001 0x1fbc000001 0x10002 0x1fbc000002
llc GenuineIntel-6-5E-3 0x1b7 0x3fc0010001 0x3ffc020001 0x3fc0010002 0x3ffc020002
on=(--cpu GenuineIntel-6-8F)
encodes llc-misses,LLC-read-miss,l1d-load-refs '0x12a:0x3fbfc00001 0x12a:0x3fbfc00001 0x81d0'
refuses L1-icache-loads 'no event for this generic name'

# Placement
shows L1-dcache-loads,r81d0,r0155 .general '[0,1,2,3] [0,1,2,3] [0,1,2,3]'
shows r20c4,topdown.bad_spec_slots .general '[0,1,2,3,4,5,6,7] [0]'
shows instructions,cycles,ref-cycles,slots '[.general, .fixed]' \
	'["any",[0]] ["any",[1]] [[],[2]] [[],[3]]'
shows cpu/cycles,cmask=1/ .fixed '[]'
shows ocr.demand_rfo.any_response '[.msrs, .second_config]' '[["0x1a6","0x1a7"],"0x12b"]'
shows frontend_retired.dsb_miss '[.extra, .msrs, .config1]' '["frontend",["0x3f7"],"0x11"]'
on=(--cpu GenuineIntel-6-1A)
shows cpu_clk_unhalted.ref,inst_retired.any .fixed '[2] [0]'
shows LLC-loads .msrs '["0x1a6"]'
on=(--cpu GenuineIntel-6-5C)
shows offcore_response.demand_rfo.l2_hit .second_config 0x2b7

on=(--cpu GenuineIntel-6-55-7)
encodes cpu_clk_unhalted.thread,CPU_CLK_UNHALTED.THREAD_P,unhalted_core_cycles '0x3c 0x3c 0x3c'
refuses cpu_clk_unhalted.thred 'nearest: cpu_clk_unhalted.thread,'

# Uncore names, as perf and libpfm4 write them
for name in unc_m_cas_count.rd UNC_M_CAS_COUNT:RD llc_misses.pcie_read LLC_MISSES:MEM_READ \
	skx_unc_imc0::UNC_M_CAS_COUNT:RD uncore_imc_0/event=4,umask=3/; do
	refuses "$name" 'an uncore event'
done
on=(--cpu zen4)
for name in l3_lookup_state.l3_miss amd_l3/event=4/ amd64_fam19h_zen3_l3::UNC_L3_REQUESTS; do
	refuses "$name" 'an uncore event'
done
refuses ix86arch::LLC_MISSES "Intel's"

# perf gives these names one code everywhere. The vendor's tables have these.
on=(--cpu goldmont)
encodes cpu_clk_unhalted.ref,cpu_clk_unhalted.core '0x13c 0x3c'
on=(--cpu nehalemep)
encodes inst_retired.any_p,cpu_clk_unhalted.ref '0x1c0 0x300'
on=(--cpu bonnell)
encodes inst_retired.any,cpu_clk_unhalted.core,cpu_clk_unhalted.ref '0xc0 0x3c 0x300'

# libpfm4's spelling
on=(--cpu GenuineIntel-6-55-7)
encodes ix86arch::LLC_MISSES,IX86ARCH::UNHALTED_REFERENCE_CYCLES:u '0x412e 0x13c'
refuses ix86arch::BR_INST_RETIRED:NEAR_TAKEN 'no such name'
LIBPFM_FORCE_PMU=hsw LIBPFM_VERBOSE=1 encodes UOPS_RETIRED:ALL 0x1c2
expect_no_match err .
encodes UOPS_RETIRED:ALL:c=1:i=1,clx::BR_INST_RETIRED:NEAR_TAKEN '0x18001c2 0x20c4'
encodes offcore_response_1:dmnd_rfo:any_response 0x1bb:0x10002
shows INST_RETIRED:ANY_P:k=0,INST_RETIRED:k=1:ANY_P '[.user, .kernel]' '[true,false] [false,true]'
encodes perf::PERF_COUNT_HW_CACHE_L1D:READ:MISS,PERF_COUNT_HW_CACHE_MISSES '0x151 0x412e'
refuses hsw::UOPS_RETIRED:ALL "another model's"
on=(--cpu GenuineIntel-6-17)
encodes MEM_LOAD_RETIRED:L2_MISS 0x4cb
on=(--cpu GenuineIntel-6-B7)
encodes BR_INST_RETIRED:NEAR_TAKEN 'cpu_core/0x20c4 cpu_atom/0xc0c4'

# Presets
on=(--cpu skylake)
encodes papi_tot_ins,PAPI_L3_TCM '0xc0 0x412e'
shows PAPI_L2_DCM:u '[.operand, .config, .formula, .kernel]' \
	'[0,"0x4f2e","N0 N1 -",false] [1,"0x2424","N0 N1 -",false]'
shows PAPI_DP_OPS .config '0x1c7 0x4c7 0x10c7 0x40c7'
on=(--cpu AuthenticAMD-26-2)
encodes PAPI_TOT_CYC 0x76
on=(--cpu alderlake)
refuses PAPI_L3_TCM 'no presets are known for GenuineIntel-6-97.*--events-file'

# table_of CPU NAME TABLE
table_of()
{
	expect_status 0 rawpmu events --json --cpu "$1" "$2"
	expect_equal "the table of $1" "$(jq -r .source out | sort -u)" "$3"
	expect_no_match err .
}

for model in 1 21 50; do
	table_of "AuthenticAMD-25-$model" ex_ret_brn_tkn amdzen3
done
for model in 11 a0; do
	table_of "authenticamd-25-$model" ex_ret_brn_tkn amdzen4
done
table_of AuthenticAMD-26-C1 ex_ret_brn_tkn amdzen6
on=(--cpu AuthenticAMD-25-11)
encodes taken-branches,ref-cycles,ex_ret_fused_instr '0xc4 0x100000120 0x1000000d0'

# Arrow Lake and later. Skymont and Crestmont have different codes for retiring slots.
for model in 6-BD:lunarlake 6-C5:arrowlake 6-C6:arrowlake 6-CC:pantherlake 6-DD:clearwaterforest \
	18-1:novalake 6-D7:alderlake; do
	table_of "GenuineIntel-${model%:*}" br_inst_retired.all_branches "${model#*:}"
done
on=(--cpu GenuineIntel-6-C5)
shows cycles .pmu 'cpu_core cpu_atom cpu_lowpower'
encodes topdown_retiring.all_p 'cpu_atom/0x2c2 cpu_lowpower/0x72'
encodes cpu_lowpower/r72/,cpu_atom/cycles/ 'cpu_lowpower/0x72 cpu_atom/0x3c'
refuses r72 'cpu_lowpower'
expect_status 0 rawpmu decode --json "${on[@]}" 0x72
expect_equal "what 0x72 is" "$(jq -r 'select(.names | index("topdown_retiring.all_p")).pmu' out)" \
	cpu_lowpower
on=(--cpu GenuineIntel-6-C6)
encodes topdown_retiring.all_p cpu_atom/0x2c2
refuses cpu_lowpower/cycles/ 'no core PMU'
# Bartlett Lake has only the P-cores of Alder Lake's table.
on=(--cpu GenuineIntel-6-D7)
encodes br_inst_retired.near_taken 0x20c4
refuses mem_uops_retired.all_loads 'no such name'

for midr in 0x00000000410fd400 0x00000000411fd402 0x410fd4f0; do
	on=(--cpu "$midr")
	encodes L1D_CACHE_REFILL,stall_slot,cycles,L2D_CACHE_ACCESS '0x3 0x3f 0x11 0x16'
done
on=(--cpu 0x00000000480fd010)
encodes mem_stall_anyload,mem_stall_anystore '0x7004 0x7005'
table_of 0x00820200 pm_run_cyc power10

# A model that no table lists says so, and gets no other model's events.
for cpu in GenuineIntel-6-FD AuthenticAMD-26-F1 AuthenticAMD-25-F0; do
	on=(--cpu "$cpu")
	encodes instructions 0xc0
	expect_match err "no table lists $cpu: only architectural"
	refuses ex_ret_brn 'no such name'
	refuses L1-dcache-loads 'no event for this generic name'
done

for cpu in '' Intel GenuineIntel-6 GenuineIntel-6-5E-3-1 GenuineIntel-1A-5E 0x 0x12; do
	expect_error 1 'is not a CPU id' rawpmu events --cpu "$cpu"
done
expect_error 1 'needs a stepping: -0 to -4 are skylakex, and -5 and up cascadelakex' \
	rawpmu events --cpu GenuineIntel-6-55
