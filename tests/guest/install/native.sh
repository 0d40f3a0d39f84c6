#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The Debian packages are built natively, in a guest of the $MODEL. Their command runs there
# with a module that is cross-built from the source package for DKMS.

# shellcheck source=tests/host/install/lib.sh
. "$ROOT/tests/host/install/lib.sh"
# shellcheck source=tests/vm/lib.sh
. "$ROOT/tests/vm/lib.sh"

architecture=$(architecture_of "$MODEL")
builder=$("$ROOT/tests/vm/cross/builder" "$architecture")
guest=("$ROOT/tests/vm/run" --cpu "$MODEL" --kernel "$RAWPMU_VM_KERNEL" --no-module)

checkout_files >checkout.tar
tar -c -C "$CACHE" -f tables.tar "$(cd "$CACHE" && printf '%s\n' perf-tables-* | tail -n 1)" papi-presets

# Without optimisation, since the emulator takes long enough.
cat >build.sh <<EOF
set -e
mount --bind /dev "$builder/dev"
mount --bind /proc "$builder/proc"
mount -t tmpfs none "$builder/tmp"
mkdir -p "$builder/tmp/rawpmu/debian/build/cache"
tar -x -f checkout.tar -C "$builder/tmp/rawpmu"
tar -x -f tables.tar -C "$builder/tmp/rawpmu/debian/build/cache"
TMPDIR=/tmp DEB_BUILD_OPTIONS='noopt parallel=2' chroot "$builder" \
	sh -c 'cd /tmp/rawpmu && dpkg-buildpackage --no-sign --no-pre-clean'
cp "$builder"/tmp/*.deb .
EOF
quietly "${guest[@]}" --memory 3072 --timeout 3000 -- sh build.sh

expect_equal "the number of packages" "$(printf '%s\n' ./*.deb | grep -v dbgsym | grep -c "_$architecture.deb")" \
	"$(grep -c '^Package:' "$ROOT/debian/control")"
for deb in ./*.deb; do
	dpkg-deb -x "$deb" installed
done

PATH=$("$ROOT/tests/vm/cross/toolchain" "$architecture")/bin:$PATH
quietly make -j"$(nproc)" -C "$("$ROOT/tests/vm/kernel" "$RAWPMU_VM_KERNEL" "$architecture")/build" \
	M="$(echo "$PWD"/installed/usr/src/rawpmu-*)" modules

expect_status 0 "${guest[@]}" -- sh -ec "insmod installed/usr/src/rawpmu-*/rawpmu.ko
	export LD_LIBRARY_PATH=\$PWD/installed/usr/lib/$(triplet_of "$architecture")
	installed/usr/bin/rawpmu encode cycles
	installed/usr/bin/rawpmu trace --count cycles -e exit_group -- true"
expect_match out '^cycles'
expect_match err 'exit_group\(0\)'
expect_match err '\+ [1-9][0-9]* cycles'
zgrep -q 'x86.-64 only' installed/usr/share/man/man1/rawpmu.1.gz || fail "the manual offers guard"
