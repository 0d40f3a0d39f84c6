#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Written registers come back after a real suspend, which resets every CPU.
# The host's files do not survive one, so this boots a guest of its own, where
# all that runs afterwards is in memory.

# shellcheck source=tests/lib.sh
. "$ROOT/tests/lib.sh"

cat >in-memory <<'END'
set -e
show()
{
	echo "$1:" $(rawpmu msr read -a -x 0x187 0x1a4 0x4c3) $(cat /proc/sys/kernel/nmi_watchdog)
}
rawpmu msr write -a 0x187 0x4100c0 0x1a4 0xf 0x4c3 0x123456789a
echo deep >/sys/power/mem_sleep
echo +20 >/sys/class/rtc/rtc0/wakealarm
echo mem >/sys/power/state
show resumed
rawpmu msr restore
show restored
END

cat >move-in <<'END'
set -e
mkdir -p "$TMPDIR"/root/{bin,lib,lib64,dev,proc,sys}
cp in-memory "$TMPDIR/root"
cd "$TMPDIR/root"
programs=("$(command -v rawpmu)" /bin/sh /bin/cat)
cp "${programs[@]}" bin
cp $(ldd "${programs[@]}" | awk '$2 == "=>" { print $3 }' | sort -u) lib
cp /lib64/ld-linux-x86-64.so.2 lib64
for folder in dev proc sys; do
	mount --bind /$folder $folder
done
exec chroot . /bin/sh /in-memory
END

expect_status 0 "$ROOT/tests/vm/run" --kernel "$RAWPMU_VM_KERNEL" --timeout 200 -- bash move-in
expect_match out '^resumed: 4100c0 f 123456789a 4100c0 f 123456789a 0$'
expect_match out '^restored: 0 0 0 0 0 0 1$'
