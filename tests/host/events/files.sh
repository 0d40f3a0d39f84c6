#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --events-file: each layout, files as people save them, and broken ones.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

cp -r "$FIXTURES"/* .
pipeline=perf/x86/newlake/pipeline.json

for path in perf perf/x86 perf/x86/mapfile.csv perf/x86/newlake/ $pipeline; do
	on=(--cpu GenuineIntel-6-FB-1 --events-file "$path")
	encodes widgets.stalled,ocr.widget,cycles '0x148014a3 0x1b7:0x8000000000010001 0x3c'
	expect_no_match err .
done
shows widgets.stalled,r14a3 .general '[0,2] [0,2]'
refuses unc_widgets 'an uncore event'
on=(--cpu GenuineIntel-6-FB-4 --events-file perf)
refuses cycles 'mapfile.csv does not list GenuineIntel-6-FB-4'
on=(--cpu skylake --events-file "$pipeline")
encodes widgets.stalled,br_inst_retired.near_taken '0x148014a3 0x20c4'
expect_match err 'is for GenuineIntel-6-F.*, not for GenuineIntel-6-5E'
for path in perf perf/arm64/acme/one/cache.json; do
	on=(--cpu 0x412fdff1 --events-file "$path")
	encodes widget_refill 0x4003
done

on=(--cpu GenuineIntel-18-FC --events-file intel)
encodes widgets.taken 'cpu_core/0x210000001c4 cpu_atom/0xfec4'
shows ocr.widget '[.pmu, .second_config]' '["cpu_atom","0x2b7"]'
shows topdown_widgets.all '[.general, .fixed]' '[[],[4]]'
refuses widgets.elsewhere 'extra register that rawpmu does not know'
on=(--cpu GenuineIntel-18-FC --events-file intel/newlake_small.json)
encodes widgets.taken cpu_atom/0xfec4
cp intel/newlake_small.json lone.json
cp intel/newlake_small.json newlake_tinymont_core.json
on=(--cpu alderlake --events-file lone.json)
refuses widgets.taken 'lone.json does not say which core type'
for path in cpu_atom:lone.json newlake_tinymont_core.json; do
	on=(--cpu alderlake --events-file "$path")
	encodes widgets.taken cpu_atom/0xfec4
done

# A third kind of core
cp lone.json arrowlake_crestmont_core.json
for path in cpu_lowpower:lone.json arrowlake_crestmont_core.json; do
	on=(--cpu GenuineIntel-6-C5 --events-file "$path")
	encodes widgets.taken cpu_lowpower/0xfec4
done
cp -r intel three
echo '[{"EventName": "WIDGETS.TAKEN", "EventCode": "0x77"}]' >three/tiny.json
echo GenuineIntel-18-FC,V1,/tiny.json,hybridcore,0x20,0x000008,LowPower_Atom >>three/mapfile.csv
on=(--cpu GenuineIntel-18-FC --events-file three)
encodes widgets.taken 'cpu_core/0x210000001c4 cpu_atom/0xfec4 cpu_lowpower/0x77'

# A later file hides an earlier one, and both hide the installed names.
echo '[{"EventName": "br_inst_retired.near_taken", "EventCode": 1}]' >one.json
echo '[{"EventName": "BR_INST_RETIRED.NEAR_TAKEN", "EventCode": "2"}]' >two.json
on=(--cpu skylake --events-file one.json --events-file two.json)
encodes br_inst_retired.near_taken 0x2
expect_equal names "$(rawpmu events --json "${on[@]}" br_inst_retired.near_taken | wc -l)" 1

# That holds between a preset and an event too.
echo '[{"EventName": "PAPI_BR_INS", "EventCode": 3}]' >three.json
on=(--cpu skylake --events-file three.json)
encodes PAPI_BR_INS 0x3
on=(--cpu skylake --events-file presets.csv --events-file three.json)
encodes PAPI_BR_INS 0x3
on=(--cpu skylake --events-file three.json --events-file presets.csv)
encodes PAPI_BR_INS 0x20c4

# A well-known name supplies a code only where the file gives none.
cat >own.json <<'END'
[{"EventName": "CPU_CLK_UNHALTED.REF", "EventCode": "0x3c", "UMask": "0x01", "Counter": "0,1"},
 {"EventName": "INST_RETIRED.ANY", "EventCode": "0xc0", "UMask": "1", "CounterMask": "2"},
 {"EventName": "CPU_CLK_UNHALTED.CORE", "UMask": "0x03", "Counter": "Fixed counter 2"},
 {"EventName": "CPU_CLK_UNHALTED.THREAD", "UMask": "0x02", "Counter": "Fixed counter 1"},
 {"EventName": "BOTH", "EventCode": "0xb7", "UMask": "1", "MSRIndex": "0x1a6,0x1a7"},
 {"EventName": "BUS.READS", "EventCode": "4", "Unit": "iMC"}]
END
on=(--cpu silvermont --events-file own.json)
encodes cpu_clk_unhalted.ref,inst_retired.any '0x13c 0x20001c0'
encodes cpu_clk_unhalted.core,cpu_clk_unhalted.thread '0x300 0x3c'
shows both .second_config 0x2b7
refuses bus.reads 'an uncore event'
on=(--cpu skylake --events-file own.json)
shows both .second_config 0x1bb

cat >newer.csv <<'END'
CPU,skl
CPU,gnr
CPU,alderlake
EVENT,MISSES,NOT_DERIVED,ix86arch::LLC_MISSES
EVENT,TAKEN,NOT_DERIVED,BR_INST_RETIRED:NEAR_TAKEN
EVENT,OWN,NOT_DERIVED,gnr::BR_INST_RETIRED:ALL_BRANCHES
EVENT,OUTSIDE,NOT_DERIVED,UNC_CHA_CLOCKTICKS
EVENT,cycles,NOT_DERIVED,NO_SUCH_EVENT
END
on=(--cpu skylake --events-file newer.csv)
encodes MISSES 0x412e
refuses OUTSIDE 'needs UNC_CHA_CLOCKTICKS: that is an uncore event'
refuses cycles 'needs NO_SUCH_EVENT'
on=(--cpu alderlake --events-file newer.csv)
encodes TAKEN 'cpu_core/0x20c4 cpu_atom/0xc0c4'
on=(--cpu GenuineIntel-6-AD --events-file newer.csv)
encodes MISSES,TAKEN,OWN '0x412e 0x20c4 0xc4'

on=(--cpu skylake --events-file presets.csv)
encodes PAPI_BR_INS,papi_sum '0x20c4 0x3c 0xc0 0xc4'
refuses PAPI_BROKEN 'needs NO_SUCH_EVENT'
refuses PAPI_BR_NTK_ 'nearest: PAPI_BR_NTK'
on=(--cpu zen5 --events-file presets.csv)
encodes PAPI_TOT_CYC 0x76
on=(--cpu zen2 --events-file presets.csv)
refuses PAPI_SUM 'none of the presets given is for AuthenticAMD-23'
on=(--cpu 0x00800200 --events-file presets.csv)
encodes PAPI_BR_NTK '0x10068 0x40b4'

# as_saved CPU PATH FILE: what is listed is the same, however FILE was saved.
as_saved()
{
	local change list=(rawpmu events --json --cpu "$1" --events-file "$2")
	local essence='del(.description, .details) | if .metric then tojson | ascii_downcase else . end'

	"${list[@]}" | jq -c "$essence" >clean
	cp "$3" original
	for change in '1s/^/\xef\xbb\xbf/' 's/$/\r/' 's/^/\n \t\n/' 's/$/ \t/' 's/,/ , /g' \
		'/json\|newlake/!s/.*/\L&/' '/json\|newlake/!s/.*/\U&/' "${@:4}"; do
		sed "$change" original >"$3"
		"${list[@]}" | jq -c "$essence" >saved || fail "after $change"
		expect_same clean saved
	done
	cp original "$3"
}

as_saved GenuineIntel-6-FB-1 perf $pipeline
as_saved GenuineIntel-18-FC intel intel/newlake_big.json
as_saved GenuineIntel-18-FC intel intel/mapfile.csv 's/[^,]*/"&"/g' 's/GenuineIntel/\L&/'
as_saved skylake presets.csv presets.csv 's/$/,,,\n,,,/' '/"/!s/[^,]*/"&"/g'

# broken FILE CHANGE REGEX
broken()
{
	local copy=broken.${1##*.}

	sed "$2" "$1" >"$copy"
	expect_error 1 "$copy:$3" rawpmu events --cpu skylake --events-file "$copy"
}

broken $pipeline '4s/,$//' "5: '}' expected"
broken $pipeline 's/0xB7/B7/' "13: EventCode 'B7, 0xBB' is not a number"
broken $pipeline 's/"20"/"256"/' "6: CounterMask '256' is too large"
broken $pipeline 's/"0,2"/"first"/' "8: Counter 'first' is not a number"
broken $pipeline '13d' "12: EventName 'OCR.WIDGET' has no EventCode"
broken $pipeline '12d' '12: EventCode .* has no EventName'
broken $pipeline '15d' '15: MSRValue .* has no MSRIndex'
broken $pipeline 's/OCR.WIDGET/OCR WIDGET/' '12: EventName .* has a blank'
broken perf/arm64/acme/one/cache.json '' "2: ArchStdEvent 'widget_refill' is in no"
broken presets.csv 's/DERIVED_SUB/DERIVED_SUM/' "6: 'DERIVED_SUM' is not"
broken presets.csv 's/N1|4/N2|4/' '7: .* is not a formula of N0 to N1'
broken presets.csv 's/(N0/N0/' '9: .* is not a formula'
broken presets.csv '2,3d' '2: a preset needs a CPU line'
broken presets.csv 's/,/;/g' "2: 'CPU;hsw' is neither"
sed -i '2s/hybridcore/hybrid core/' intel/mapfile.csv
expect_error 1 "mapfile.csv:2: EventType 'hybrid core'" rawpmu events --events-file intel
sed -i 's/\[AB\]/(AB/' perf/x86/mapfile.csv
expect_error 1 'mapfile.csv:2: .* not a POSIX pattern' rawpmu events --events-file perf
sed -i 's/(AB/A++++++++++++++++++++++++++++++++++++++++/' perf/x86/mapfile.csv
expect_error 1 'mapfile.csv:2: .* at most 2 repeats' rawpmu events --events-file perf

iconv -t UTF-16 $pipeline >wide.json
expect_error 1 'wide.json:1: .*UTF-16' rawpmu events --events-file wide.json
expect_error 1 'larger than 32 MiB' rawpmu events --events-file <(head -c 40M /dev/zero)
expect_error 1 'absent.json: No such file' rawpmu events --events-file absent.json
mkdir empty
expect_error 1 'empty holds no core events' rawpmu events --events-file empty
echo '[{"EventName": "UNC_A", "EventCode": "1", "Unit": "CHA"}]' >uncore.json
expect_error 1 'only uncore events' rawpmu events --events-file uncore.json

# repeated COUNT LINE
repeated()
{
	awk -v count="$1" -v line="$2" 'BEGIN { while (count--) print line }'
}

# within KIB FILE: reads it with only so much memory.
within()
(
	ulimit -v "$1"
	rawpmu events --cpu skylake --events-file "$2"
)

{ echo '['; repeated 7500000 '{},'; echo '{}]'; } >many.json
expect_error 1 'many.json: more than 1000000 JSON values' within 100000 many.json
{ echo '['; repeated 490000 '{},'; echo '{}]'; } >many.json
expect_error 1 'many.json: Cannot allocate memory' within 100000 many.json
expect_error 1 'many.json holds no core events' within 300000 many.json
{ repeated 64 CPU,skl; repeated 1000000 EVENT,A,NOT_DERIVED,B; } >many.csv
expect_error 1 'many.csv:377: more than 20000 presets' within 100000 many.csv
repeated 5000 'GenuineIntel-6-5E,v1,skylake,core' >perf/x86/mapfile.csv
expect_error 1 'mapfile.csv:4097: more than 4096 rows' within 100000 perf
