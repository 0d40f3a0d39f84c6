#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# User space builds with the headers of Linux 5.10, and so with those of 5.15, which
# no Debian has. Every way to build the module says in one line what a kernel lacks.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
# shellcheck source=tests/vm/lib.sh
. "$ROOT/tests/vm/lib.sh"

unpack_old_headers()
{
	local headers

	unpack_debs . dkms
	local APT_LISTS=apt-bullseye
	headers=$(private_apt cache depends linux-headers-amd64 | awk '$1 == "Depends:" { print $2 }')
	unpack_debs . linux-libc-dev linux-kbuild-5.10 "$headers" "${headers%amd64}common"
	ln -s "usr/src/$headers" build
}

# copy_kernel BUILD SED: what the check reads, changed by SED, in the folder "kernel".
copy_kernel()
{
	mkdir -p kernel/include/net
	sed "$2" "$1/.config" >kernel/.config
	sed "$2" "$1/Module.symvers" >kernel/Module.symvers
	sed "$2" "$1"/../*-common/include/net/genetlink.h >kernel/include/net/genetlink.h
}

old=$(cache_item debian-11-headers unpack_old_headers)
new=$("$ROOT/tests/vm/kernel" 6.1)/build
make=(env -u MAKEFLAGS -u MAKELEVEL make -s --no-print-directory)
too_old='rawpmu module needs Linux 6\.1 or later'

# The machine's own kernel headers are hidden, so that a newer file is missed too.
mkdir include
for entry in /usr/include/*; do
	[[ -e $old/$entry || $entry = */asm ]] || ln -s "$entry" include
done
ln -s "$old"/usr/include/{linux,asm-generic,x86_64-linux-gnu/asm} include
read -ra flags < <("${make[@]}" -C "$ROOT" print-cflags WERROR=1)
flags+=(-nostdinc -isystem "$PWD/include" -isystem /usr/include/x86_64-linux-gnu
	-isystem "$(cc -print-file-name=include)")
(cd "$ROOT" && find lib tools/{rawpmu,events,examples} -name '*.c' -print0 |
	xargs -0 cc -fsyntax-only "${flags[@]}")

expect_error 2 "$too_old" "${make[@]}" -C "$ROOT" module KDIR="$old/build" MODDIR="$PWD/module"
expect_status 0 "${make[@]}" -C "$ROOT" -o user -o man KDIR="$old/build" MODDIR="$PWD/module"
expect_match out "^Built all but the module: the $too_old"
[ ! -e module ] || fail "the module's build began"

mkdir -p dkms src/rawpmu-1
cp -r "$ROOT"/{Kbuild,kmod,uapi} src/rawpmu-1
sed 's/#MODULE_VERSION#/1/' "$ROOT/debian/rawpmu-dkms.dkms" >src/rawpmu-1/dkms.conf
expect_status 2 "${make[@]}" -f "$(echo "$old"/usr/src/*-common/Makefile)" -C "$old/build" \
	KBUILD_OUTPUT="$old/build" M="$PWD/src/rawpmu-1" modules
expect_match err "$too_old"
expect_no_match err 'error:'

# 77 is DKMS's status for a kernel that it skips. The release's name plays no part.
expect_status 77 "$old/usr/sbin/dkms" build rawpmu/1 -k 6.12.0 --kernelsourcedir "$old/build" \
	--dkmstree "$PWD/dkms" --sourcetree "$PWD/src" --directive try_sign_modules=false
expect_equal "the number of DKMS's lines with the cause" "$(grep -cE "$too_old" err)" 1

# DKMS sources its configuration so.
expect_equal "what DKMS excludes on 6.1" "$(kernel_source_dir=$new action=build \
	bash -c '. src/rawpmu-1/dkms.conf; echo "$BUILD_EXCLUSIVE_KERNEL"' 2>&1)" ''

check=$ROOT/kmod/compat/check-kernel
copy_kernel "$(realpath "$new")" ''
expect_status 0 "$check" kernel
copy_kernel "$(realpath "$new")" /CONFIG_PREEMPT_NOTIFIERS/d
expect_status 1 "$check" kernel
expect_match out 'needs CONFIG_PREEMPT_NOTIFIERS'
copy_kernel "$(realpath "$new")" /CAP_SYS_ADMIN/d
expect_status 1 "$check" kernel
expect_match out 'current update of 6\.1'
