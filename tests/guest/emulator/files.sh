#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the command finds in the guest.

. "$ROOT/tests/guest/emulator/lib.sh"

echo outside >outside
mkdir "it's a dir, too"
cat >guest <<'END'
. "$1/tests/support/lib.sh"

expect_equal "a file of the host" "$(cat ../outside)" outside
expect_error 1 'Read-only file system' touch ../outside
# The host must refuse too, since root can change the guest's own mount.
mount -o remount,rw root /
expect_error 1 'Read-only file system' touch ../new
echo inside >inside
echo temporary >"$TMPDIR/file"

expect_equal "the user" "$(id -u)" 0
expect_equal "the number of CPUs" "$(nproc)" 3
expect_equal "the model" "$RAWPMU_VM_CPU" nopmu
expect_equal "the command" "$(command -v rawpmu)" "$1/build/bin/rawpmu"
expect_match /proc/cpuinfo '^stepping\s*: 7$'
expect_match /proc/cmdline ' rawpmu_test=a,b$'
expect_match /sys/class/net/lo/flags 0x9
expect_status 0 unshare --user true
expect_status 0 modprobe msr
test -c /dev/cpu/2/msr
test -d /sys/kernel/tracing/events/raw_syscalls

test ! -e /dev/rawpmu
insmod "$RAWPMU_KO"
test -c /dev/rawpmu
END

cd "it's a dir, too"
"${RUN[@]}" --smp 3 --cpu nopmu,stepping=7 --append rawpmu_test=a,b -- sh ../guest "$ROOT"
expect_equal "a file that the guest wrote" "$(cat inside)" inside
