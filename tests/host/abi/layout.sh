#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each structure of uapi/ is the same for 32-bit and 64-bit callers, and has no hidden padding.
. "$ROOT/tests/support/lib.sh"

for header in "$ROOT"/uapi/linux/*.h; do
	echo "#include <linux/${header##*/}>"
	sed -n 's/^struct \(rawpmu_.*\) {$/char \1[sizeof(struct \1)];/p' "$header"
done >sizes.c

for bits in 32 64; do
	expect_status 0 gcc -m$bits -Wpadded -Werror -I"$ROOT/uapi" -c sizes.c
	nm -P sizes.o | awk '{ print $1, $4 }' >sizes-$bits
done
expect_match sizes-32 '^rawpmu_record 70$'
expect_same sizes-32 sizes-64
