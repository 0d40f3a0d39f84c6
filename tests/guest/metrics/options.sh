#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Ratios and -M, their passes, their output and their refusals, on skylake.

# shellcheck source=tests/guest/metrics/lib.sh
. "$ROOT/tests/guest/metrics/lib.sh"

n=$(expected small instructions)
branches=$(($(expected small branches) + $(expected small syscalls)))

echo "ratios beside the counts"
expect_status 0 rawpmu stat --json -e cycles:u,instructions:u,instructions:k,cache-misses,cache-references \
	-- "$known/small"
expect_equal "the ratios" "$(jq -c '[.metric, (.value // 0) * 1000 // 0 | floor? // .]' err | xargs)" \
	"[null,0] [ipc,125] [null,0] [cache_miss_rate,66666] [null,0]"
expect_status 0 rawpmu stat -- true
expect_match err '^ +[0-9]+ +instructions +# +0\.1[23] insn per cycle$'
expect_match err 'branch-misses +# +[0-9.]+ % of all branches$'
expect_status 0 rawpmu stat -x , -e cycles:u,instructions:u -- "$known/small"
expect_match err "^$n,,instructions:u,[0-9]+,100.00,0.1[23],insn per cycle$"

echo "-M shares events, and has each format"
expect_status 0 rawpmu stat --json --all-user -M IPC,cpi -M ipc -- "$known/small"
expect_equal "the lines" "$(jq -c '[.event // .metric, .count // .value]' err | xargs)" \
	"[instructions,$n] [cycles,$((8 * n))] [ipc,0.125] [cpi,8]"
expect_status 0 rawpmu stat -x , -M cache_miss_rate -- true
expect_match err '^,,,,,66\.67,%  cache_miss_rate$'
expect_status 0 rawpmu stat --all-kernel -r 2 -M cpi -- true
expect_match err '^ +8\.00 +cpi$'
expect_status 0 rawpmu stat --json -a -A -I 200 -M cpi -- sleep 0.3
expect_equal "the first CPUs" "$(jq 'select(.metric and .time_ns) | .cpu' err | head -n 4 | xargs)" "0 1 0 1"

echo "Intel's file, and a group with a metric that cannot be counted"
expect_status 0 rawpmu stat --json -M Mine --events-file "$ROOT/tests/fixtures/events/intel/newlake_metrics.json" \
	-- "$known/small"
expect_near Taken_Share "$(value_of err Taken_Share)" "100 * $(expected small taken) / $branches" 1e-9
expect_near Busy_Per_Second "$(value_of err Busy_Per_Second)" "$n * 1e9 / $(count_of err duration_time)" 1e-6
expect_match err '^\{"metric":"Per_Slice","value":null,"lacks":".*CHAS_PER_SOCKET'

echo "passes"
cat >mine.json <<'END'
[{"MetricName": "first", "MetricExpr": "(r412e + r4f2e + r01ee) / instructions"},
 {"MetricName": "second", "MetricExpr": "(r010e + r019c + r02c2) / instructions"},
 {"MetricName": "both", "MetricExpr": "first + second", "ScaleUnit": "0.5halves"},
 {"MetricName": "refused", "MetricExpr": "r8000"}]
END
stat=(rawpmu stat --all-user --events-file mine.json)
expect_status 0 "${stat[@]}" --json -M first,second,both -- sh -c "echo >>runs; exec $known/small"
expect_equal "the runs" "$(wc -l <runs)" 2
expect_equal "the passes" "$(jq -r 'select(.event) | "\(.event):\(.pass)"' err | xargs)" \
	"r412e:1 r4f2e:1 r01ee:1 instructions:1 r010e:2 r019c:2 r02c2:2 instructions:2"
expect_equal "the whole metrics" "$(jq -c 'select(.metric and (.split | not)) | .value' err | xargs)" "18 27"
expect_status 0 "${stat[@]}" -M both -- "$known/small"
expect_match err '^rawpmu: the metrics need 2 passes'
expect_match err '^ +22\.50 halves both  \(split\)$'
expect_status 0 "${stat[@]}" --json --multiplex -a -M first,second -- sleep 1
expect_equal "the estimates" "$(jq -c 'select(.metric) | [(.value + 0.5 | floor), .estimated]' err | xargs)" \
	"[18,true] [27,true]"

echo refusals
refused()
{
	expect_status 125 "${stat[@]}" "${@:2}"
	expect_match err "$1"
}

refused '2 passes: .*--multiplex' -a -M first,second
refused "metric 'refused': cannot count 'r8000'" -M refused -- true
refused 'nearest: tma_retiring' -M tma_retirng -- true
refused "metric 'tma_info_system_dram_bw_use': event 'UNC_.* uncore" -M tma_info_system_dram_bw_use -- true
refused 'empty name' -M ipc, -- true
refused 'not both' --all-kernel -- true
