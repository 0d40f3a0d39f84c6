#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A mailbox is never written back, and a refusal gives every line that a batch needs.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

tracing=/sys/kernel/tracing
trap 'rawpmu msr restore; rawpmu msr allow /dev/null' EXIT

echo "the narrowest line for each register of a batch"
batch=(0x20c 0x5000 0x187 0x100000 0x186 0x3c 0x20e 0x1000)
for number in $(seq $((0x201)) 2 $((0x20f))); do
	batch+=("$number" "$(rawpmu msr read -c "$number")")
done
expect_status 1 rawpmu msr write -a "${batch[@]}"
expect_match err '^rawpmu: MSR 0x20c is not in the allowlist; these lines would permit the batch:$'
tail -n +2 err >list
expect_equal "the first lines" "$(head -n 3 list | cut -d ' ' -f 1,2 | xargs)" \
	"0x0000020C 0x0000000000005000 0x00000187 0x0000000000100000 0x0000020E 0x0000000000001000"
expect_equal "the number of lines" "$(wc -l <list)" 11
rawpmu msr allow list
rawpmu msr write -a "${batch[@]}" -- true

echo "a mailbox, and a register that is said to be one"
printf '0x150 0x800000ffffffffff\n0x20c 0xf000\n' | rawpmu msr allow -
expect_error 125 'is a command, which cannot be undone' rawpmu msr write 0x150 0x8000001100000000 -- true
expect_error 1 'write all 64 bits' rawpmu msr write oc_mailbox.command 0x11
expect_error 125 'gives up its undo' rawpmu msr write --no-undo 0x20c 0x1000 -- true
expect_error 1 'must be undone for perf' rawpmu msr write --no-undo 0x187 1

# Linux's tracepoint shows what reaches the CPU.
mountpoint -q $tracing || mount -t tracefs none $tracing
echo 'msr == 0x150' >$tracing/events/msr/write_msr/filter
echo >$tracing/trace
echo 1 >$tracing/events/msr/write_msr/enable
rawpmu msr write -p 1 0x150 0x8000001100000000
rawpmu msr write --no-undo 0x20c 0x1000
expect_equal "the changed registers" "$(rawpmu status --json | grep -c '"address"')" 0
chcpu -d 1
chcpu -e 1
rawpmu msr restore
echo 0 >$tracing/events/msr/write_msr/enable
expect_equal "the writes to the mailbox" "$(grep -o 'write_msr: .*' $tracing/trace)" \
	'write_msr: 150, value 8000001100000000'
expect_equal "the value without an undo" "$(rawpmu msr read -x 0x20c)" 1000
rawpmu msr write --no-undo 0x20c 0
