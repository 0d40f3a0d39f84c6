#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Builds a module for each mutant, and has one guest try them all.

# shellcheck source=tests/host/mutants/lib.sh
. "$ROOT/tests/host/mutants/lib.sh"

kernel=$("$ROOT/tests/vm/kernel" "$RAWPMU_VM_KERNEL")
# It outlasts the test, so that the next run compiles only what has changed.
copy=$BUILD/mutants/${kernel##*/}

# Leaves alone the files that are right already, and so their objects.
refresh_copy()
{
	local file

	find "$ROOT"/{Kbuild,kmod,uapi} -type f | while read -r file; do
		cmp -s "$file" "$copy${file#"$ROOT"}" || install -D -m 644 "$file" "$copy${file#"$ROOT"}"
	done
}

for mutant in $(mutants); do
	refresh_copy
	mutate "$mutant" "$copy"
	expect_status 0 make -j"$(nproc)" -C "$kernel/build" M="$copy" modules
	objcopy --strip-debug "$copy/rawpmu.ko" "$mutant.ko"
done

"$ROOT/tests/vm/run" --kernel "$RAWPMU_VM_KERNEL" --timeout 0 -- \
	env "ROOT=$ROOT" "BUILD=$BUILD" "MUTANTS=${MUTANTS-}" bash "$ROOT/tests/fixtures/mutants/in-guest.sh"
