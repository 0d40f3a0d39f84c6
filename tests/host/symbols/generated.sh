#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names from a perf map under --step, and in trace files and exports once the map has gone.

# shellcheck source=tests/host/symbols/common.sh
. "$ROOT/tests/host/symbols/common.sh"

name=$'my "function" \e[31m'
stepped record -o trace.rp -- "$programs/generator" "name=$name" run
rawpmu report --json trace.rp >trace.json
map=/tmp/perf-$(marks trace.json .pid).map
trap 'rm -f "$map"' EXIT

# perf reads the same map for an export.
rawpmu export --to perf -o perf.data trace.rp
perf script -F event,ip,sym,symoff -G >samples
expect_equal "perf's name" "$(sed -nE 's/.*enter:getppid: +[0-9a-f]+ //p' samples)" "$name+0x7"
rm "$map"

rawpmu report --json trace.rp >trace.json
expect_equal "the names" "$(generated trace.json)" "$name+0x7 $name+0x0"
"$ROOT/tests/fixtures/trace-files/read-format.py" trace.rp trace.json >/dev/null
rawpmu report trace.rp >text
expect_match text ' -> my .?"function.?" .*\[31m\+0x0\[anon\]$'
expect_no_match text $'\e'
rawpmu export --to dot -o graph trace.rp
expect_match graph 'my .*function.*\+0x0'

"$programs/repeat" trace.rp 0 >copy.rp
expect_equal "the names in a copy" "$(generated <(rawpmu report --json copy.rp))" "$(generated trace.json)"
