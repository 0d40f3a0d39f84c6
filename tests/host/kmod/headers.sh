#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module builds with no warning, and every symbol resolves, on each of Debian's kernels.

. "$ROOT/tests/support/lib.sh"

"$ROOT/tools/setup/packages" guest latest-kernel
for name in 6.1 6.1-cloud 6.1-rt 6.12 6.12-cloud rt latest; do
	kernel=$("$ROOT/tests/vm/kernel" "$name")
	expect_status 0 make -C "$ROOT" -j"$(nproc)" module WERROR=1 \
		KDIR="$kernel/build" MODDIR="$PWD/$name"
	expect_no_match err '[Ww]arning|WARNING'
	/sbin/modinfo -F vermagic "$name/rawpmu.ko"
	rm -r "$name"
done
