#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The debug kernel notices each kind of fault, and the runner knows each report.

. "$ROOT/tests/guest/emulator/lib.sh"
. "$ROOT/tests/vm/guest.sh"

kernel=$("$ROOT/tests/vm/kernel" debug)
expect_no_match "$kernel/build/Module.symvers" '\stask_work_add\s'

cp "$ROOT"/tests/fixtures/faulty-module/{Kbuild,faulty.c} .
expect_status 0 make -C "$kernel/build" M="$PWD" modules

expect_status 125 "${RUN[@]}" --console console -- sh -c 'insmod faulty.ko && rmmod faulty'
expect_match err '^rawpmu: the kernel leaked memory'
expect_match err '^rawpmu: the kernel reported a fault'

grep -aE "$KERNEL_TROUBLE" console >recognised
expect_match recognised 'WARNING: possible circular locking'
expect_match recognised 'BUG: sleeping function'
expect_match recognised 'WARNING: CPU.*faulty\.c'
expect_match recognised 'UBSAN: shift-out-of-bounds'
expect_match recognised 'BUG: KASAN: slab-use-after-free'
expect_match recognised 'unchecked MSR access'
