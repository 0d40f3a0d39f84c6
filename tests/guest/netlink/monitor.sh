#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# rawpmu monitor on an Intel model, up to the module's unloading.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

rawpmu monitor --json >json 2>json.err &
json_monitor=$!
rawpmu monitor >text 2>text.err &
text_monitor=$!
unshare --pid --fork --net rawpmu monitor --json >contained 2>contained.err &
for file in json text contained; do
	wait_until grep -qs listening $file.err
done

rawpmu msr write -p 1 pmc2 5 pmc2 6 -- true &
writer=$!
wait $writer
expect_error 1 'not in the allowlist' rawpmu msr write 0x187 0x100000
wait_until grep -q watchdog-resumed text
kill -INT $text_monitor
wait $text_monitor
expect_match text "^[0-9]+\.[0-9]{6} written +context [0-9]+, process $writer \(rawpmu\), CPU 1: IA32_PMC2 \(0xc3\) 0x5 -> 0x6$"

# The traced command is perf, which takes the recorder from under itself.
rawpmu trace -e exit_group -o /dev/null -- \
	perf record -q -N -B --no-bpf-event --synth=no -o perf.data -b -e instructions:u -- true &
tracer=$!
wait $tracer

# More notices at once than the module can queue.
for ((i = 0; i < 256; i++)); do
	writes+=(0x1a4 1)
done
rawpmu msr write -a "${writes[@]}"
rmmod rawpmu
wait $json_monitor
wait
expect_match json.err 'unloaded'

expect_equal "the writer's notices" "$(jq -r "select(.pid == $writer) | .type" json | xargs)" \
	'watchdog-paused claimed written written restored released watchdog-resumed'
jq -se --argjson tracer $tracer '
	any(.type == "recorder-taken" and .pid == $tracer and .cpu >= 0) and
	all(.type != "lost" and .address != "0x187") and
	(map(select(.type == "written" and .address == "0x1a4")) | length == 512) and
	(.[-1] | .type == "restored" and .comm == "rmmod" and .after == "0x0")' json
jq -c '.pid = 0' json | expect_same contained -
