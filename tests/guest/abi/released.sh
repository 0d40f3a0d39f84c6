#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The released command, examples and tests work with today's module: through
# today's libraries, and through their own. This boots a guest of its own.

# shellcheck source=tests/host/abi/released-lib.sh
. "$ROOT/tests/host/abi/released-lib.sh"

copy_released new-libraries "$BUILD/lib"
copy_released own-libraries "$OLD/build/lib"

cat >in-guest <<'END'
both=(system/trace/snapshot.c system/count/{exact,cores}.c system/msr/batch.c)
run=$1/tests/fixtures/released/run-tests.sh
"$run" own-libraries "${both[@]}" system/trace/command.sh
"$run" new-libraries "${both[@]}" system/trace/{maps,signal}.c system/count/rdpmc.c \
	system/gate/gate.c system/count/command.sh

export LD_LIBRARY_PATH=$PWD/new-libraries/build/lib
cd new-libraries/build
for example in monitor ptrace-monitor; do
	"tools/examples/$example" tests/known/small >"../../$example"
done
tools/examples/gate tests/gate/improper-64 plain >../../gate
tools/examples/measure instructions:u >../../measure
END
"$ROOT/tests/vm/run" --kernel "$RAWPMU_VM_KERNEL" --timeout 0 -- bash -e in-guest "$ROOT"

# The examples leave out a syscall that comes before the first taken branch.
awk '$1 == "syscall" && (taken += $NF) { print $2 }' "$OLD/build/tests/known/small.expect" >expected
for example in monitor ptrace-monitor; do
	awk '$3 == "syscall" { print $4 }' "$example" >seen
	expect_same seen expected
done
expect_equal "what the gate's example left its target" "$(cat gate)" 'exit 1, page r--'
expect_match measure '^instructions:u: minimum ([1-9][0-9]*), median \1$'
