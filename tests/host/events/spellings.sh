#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Other tools' spellings, and the events that are no core's. The codes are from Intel's
# and AMD's manuals, and from the sysfs files of Linux's drivers.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

modes='if .user then "u" else "" end + if .kernel then "k" else "" end'

echo "Intel's and toplev's modifiers"
on=(--cpu skylake)
encodes UOPS_ISSUED.ANY:c1,UOPS_ISSUED.ANY:c1:i1,UOPS_ISSUED.ANY:c10:e1 '0x100010e 0x180010e 0xa04010e'
encodes UOPS_ISSUED.STALL_CYCLES:i0,EXE_ACTIVITY.1_PORTS_UTIL:u0x80 '0x100010e 0x80a6'
shows INST_RETIRED.ANY_P:SUP,INST_RETIRED.ANY_P:USER,INST_RETIRED.ANY_P:c1:SUP "$modes" 'k u k'
refuses UOPS_ISSUED.ANY:c256 cmask
refuses UOPS_ISSUED.ANY:percore 'sum over'
on=(--cpu sapphirerapids)
encodes PERF_METRICS.RETIRING,topdown-mem-bound,TOPDOWN.SLOTS:perf_metrics '0x8000 0x8700 0x400'
encodes OCR.DEMAND_RFO.L3_MISS:ocr_msr_val=0x103b800002 0x12a:0x103b800002
encodes CPU_CLK_UNHALTED:C01 0x10ec
refuses MEM_INST_RETIRED.ANY:R PEBS
on=(--cpu alderlake)
encodes topdown-retiring 'cpu_core/0x8000 cpu_atom/0xc2'

echo "nanoBench's codes"
on=(--cpu skylake)
encodes 0E.01.CMSK=1.INV,3C.00.AnyT,B7.01.MSR_RSP0=0x10001 '0x180010e 0x20003c 0x1b7:0x10001'
shows 48.01.CTR=2 .general '[2]'
refuses 0E.01.CMASK=1 'none of CMSK='
refuses 0E.01.MSR_PF=0x11 'does not read that MSR'
printf '\xef\xbb\xbf# Stalls\r\n0E.01.CMSK=1.INV  MY.STALLS \r\n\r\nB7.01.MSR_RSP0=0x10001 MY.READS' >cfg.txt
on=(--cpu skylake --events-file cfg.txt)
encodes my.stalls,MY.READS '0x180010e 0x1b7:0x10001'
printf '\n0E.0G MY.BROKEN' >>cfg.txt
refuses cycles 'cfg.txt:5: .*0E.0G'
on=(--cpu skylake)

echo "LIKWID's names, which count in user mode when they have its counter"
encodes INSTR_RETIRED_ANY:FIXC0,CPU_CLK_UNHALTED_REF:FIXC2,L1D_REPLACEMENT '0xc0 0x300 0x151'
encodes UOPS_ISSUED_ANY:PMC0:THRESHOLD=A:INVERT,MACHINE_CLEARS_SMC:PMC1:EDGEDETECT '0xa80010e 0x404c3'
shows L1D_REPLACEMENT,L1D_REPLACEMENT:PMC0,L1D_REPLACEMENT:PMC0:KERNEL "$modes" 'uk u uk'
refuses L1D_REPLACEMENT:PMC0:MATCH0=1 "LIKWID's options"
refuses L1D_M_EVICT:PMC0 'no such name'
shows PWR_PKG_ENERGY:PWR0,power/energy-pkg/ .config '0x4 0x4'
echo '[{"EventName": "A_B.C", "EventCode": "1"}, {"EventName": "A.B_C", "EventCode": "2"}]' >two.json
on=(--cpu skylake --events-file two.json)
refuses A_B_C 'no such name'
on=(--cpu zen3)
encodes RETIRED_BRANCH_INSTR:PMC0,CPU_CLOCKS_UNHALTED:PMC1 '0xc2 0x76'

echo "events that no core counts"
shows msr/tsc/,msr/event=1/,cs,task-clock:u,duration_time .pmu \
	'free-running free-running software software tool'
refuses msr/smi/ 'has no counter for msr/smi/'
refuses msr/tsc/u 'cannot tell user from kernel'
refuses power/energy-all/ 'it has energy-pkg'
refuses task-clock:c1 'no selector'
