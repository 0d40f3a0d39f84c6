#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Builds the module as a later release or another processor family would have it,
# and runs today's programs on that. This boots a guest of its own.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

kernel=$("$ROOT/tests/vm/kernel" "$RAWPMU_VM_KERNEL")

# build NAME [VARIABLE=VALUE...]
build()
{
	expect_status 0 make -j"$(nproc)" -C "$kernel/build" M="$PWD/tree" WERROR=1 "${@:2}" modules
	objcopy --strip-debug tree/rawpmu.ko "$1.ko"
}

mkdir tree
cp -r "$ROOT"/{Kbuild,kmod,uapi} tree

# Every structure that starts with its size gains two fields.
sed -i '/^\t__u32 size;$/,/^};$/ s/^};$/\t__aligned_u64 added[2];\n&/' tree/uapi/linux/*.h
sed -i '/^struct rawpmu_payload {$/,/^};$/ { /added/d }' tree/uapi/linux/rawpmu.h
sed -n 's/^\tstruct \(rawpmu_[a-z_]*\) [a-z_]*;$/\1/p' tree/kmod/api/ioctl.c | grep -vx rawpmu_reply >requests
expect_match requests '^rawpmu_trace_config$'
while read -r name; do
	sed -n "/^struct $name {$/,/^};$/p" tree/uapi/linux/*.h >"$name"
	expect_match "$name" 'added\[2\]'
done <requests
build grown

build no-msrs RAWPMU_HAS_MSRS=0
nm no-msrs.ko >symbols
expect_match symbols ' rawpmu_count_read$'
expect_no_match symbols ' [Tt] rawpmu_(arch_msr|msr|saved)_'

cat >in-guest <<'END'
. "$ROOT/tests/support/lib.sh"

swap_in()
{
	wait_until rmmod rawpmu
	insmod "$1.ko"
}

swap_in grown
"$BUILD/tests/guest/abi/sizes"
"$BUILD/tests/guest/requests/malformed" unknown_requests
expect_status 0 rawpmu trace --count instructions:u -e exit_group -o trace -- true
expect_match trace exit_group

swap_in no-msrs
expect_status 0 rawpmu trace --count instructions:u -e exit_group -o trace -- true
expect_match trace exit_group
expect_status 0 rawpmu status
! rawpmu msr read 0x1d9 2>refusal || fail "an MSR was read"
expect_match refusal 'no raw MSRs'
END
"$ROOT/tests/vm/run" --kernel "$RAWPMU_VM_KERNEL" --timeout 0 -- \
	env "ROOT=$ROOT" "BUILD=$BUILD" bash -e in-guest
