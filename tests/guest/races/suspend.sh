#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs fixtures/suspend/asleep.c, and with $ROUNDS the storm too, in a guest of their own.
# The host's files do not survive a suspend, so all that they need moves to memory.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

cat >move-in <<'END'
modprobe msr
echo deep >/sys/power/mem_sleep
cd "$TMPDIR"
mkdir -p dev proc sys lib lib64 bin tests/fixtures/known
cp "$BUILD"/tests/{fixtures/suspend/asleep,guest/races/storm} "$RAWPMU_KO" tests
cp "$BUILD"/tests/fixtures/known/small{,.expect} tests/fixtures/known
cp /bin/sh bin
cp $(ldd tests/{asleep,storm} bin/sh | awk '$2 == "=>" { print $3 }' | sort -u) lib
cp /lib64/ld-linux-x86-64.so.2 lib64
for folder in dev proc sys; do
	mount --bind /$folder $folder
done
export RAWPMU_KO=/tests/rawpmu.ko SLEEP=yes
exec chroot . /bin/sh -ec '/tests/asleep; [ -z "$ROUNDS" ] || /tests/storm; echo awake'
END

status=0
"$ROOT/tests/vm/run" --cpu "${MODEL:-skylake}" --kernel "$RAWPMU_VM_KERNEL" --smp 4 --timeout 0 \
	--console console -- env "BUILD=$BUILD" "ROUNDS=${ROUNDS-}" "SEED=${SEED:-1}" \
	bash -e move-in >out || status=$?
cat out
[ "$status" = 0 ] || tail -n 40 console
expect_equal "the guest's status" "$status" 0
expect_match out '^awake$'
