#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The Debian packages are built in one clean root, linted, and installed in
# another. DKMS builds the module there, and the guest runs that root.

# shellcheck source=tests/guest/install/root.sh
. "$ROOT/tests/guest/install/root.sh"
# shellcheck source=tests/host/install/lib.sh
. "$ROOT/tests/host/install/lib.sh"

kernel=$("$ROOT/tests/vm/kernel" "$RAWPMU_VM_KERNEL")
release=$(ls "$kernel/lib/modules")

step()
{
	echo "$SECONDS s: $*"
}

build_packages()
{
	step "building the packages, as docs/install.md says"
	new_root builder
	checkout_files | as_user builder 'mkdir rawpmu; tar -x -C rawpmu'
	apt_in builder update
	apt_in builder build-dep /home/user/rawpmu
	quietly as_user builder 'cd rawpmu; dpkg-buildpackage --no-sign'
	mkdir debs
	find builder/home/user -maxdepth 1 -name '*rawpmu*_*' -exec cp -t debs {} +
}

lint_packages()
{
	step "lintian"
	lintian --allow-root --fail-on error,warning --show-overrides debs/*.changes
}

# add_kernel_headers DIR: the guest's own, since Debian may have dropped that point release.
add_kernel_headers()
{
	apt_in "$1" install kmod libelf1 libssl3 openssl
	cp -a "$kernel"/usr/src/* "$1/usr/src"
	cp -a "$kernel"/usr/lib/linux-kbuild-* "$1/usr/lib"
	mkdir -p "$1/usr/lib/modules/$release"
	ln -s "/usr/src/linux-headers-$release" "$1/usr/lib/modules/$release/build"
}

# The manual's commands that make a key and sign with it, for the guest's kernel.
signing_commands()
{
	sed -nE '/^sudo (openssl|.*sign-file) /{N;s/^sudo //;p}' "$ROOT/docs/install.md" |
		sed "s/\$(uname -r)/$release/"
}

# The builder has all that make needs, and has compiled everything.
install_with_make()
{
	local make=(in_root builder make -s -C /home/user/rawpmu B=debian/build MODDIR=build/kmod)
	local module

	step "make install and uninstall, as root"
	add_kernel_headers builder
	module=$("$ROOT/tests/vm/build" "$RAWPMU_VM_KERNEL" | tail -n 1)
	install -D -t builder/home/user/rawpmu/build/kmod "$module"
	in_root builder env -C /home/user/rawpmu sh -ec "$(signing_commands)"
	expect_status 2 as_user builder 'make -s -C rawpmu B=debian/build install'
	expect_match err 'cannot write to /usr/local/bin'

	"${make[@]}" install
	in_root builder getent group rawpmu
	in_root builder ldconfig -p | grep /usr/local/lib/librawpmu.so.0
	expect_equal "modprobe's choice" "$(in_root builder modinfo -k "$release" -n rawpmu)" \
		"/lib/modules/$release/updates/rawpmu.ko"
	expect_equal "the signer" "$(in_root builder modinfo -k "$release" -F signer rawpmu)" rawpmu
	"${make[@]}" uninstall
	expect_equal "what uninstall left" \
		"$(find builder/usr/{local,lib/modules} -name '*rawpmu*')" ""
	expect_no_match "builder/usr/lib/modules/$release/modules.dep" rawpmu
	umount -R builder
}

install_packages()
{
	local debs

	step "installing them, and DKMS's build"
	new_root target
	apt_in target update
	apt_in target install pkg-config udev
	add_kernel_headers target
	cp debs/*.deb target/tmp
	debs=(debs/*.deb)
	apt_in target install "${debs[@]/#debs//tmp}"

	expect_status 0 in_root target dkms status
	expect_match out "^rawpmu/[0-9.]+, $release, x86_64: installed"
	expect_equal "the signer" "$(in_root target modinfo -k "$release" -F signer rawpmu)" \
		"DKMS module signing key"
	in_root target test -s /var/lib/dkms/mok.pub
}

# The quoted scripts are for the shells in the root and in the guest.
# shellcheck disable=SC2016
run_in_guest()
{
	step "running them in the guest"
	in_root target usermod -aG rawpmu user
	readme_example | as_user target 'cat >monitor.c
		cc -o monitor monitor.c $(pkg-config --cflags --libs rawpmu)'
	cp "$BUILD/tests/fixtures/known/known" "$ROOT/tests/fixtures/install/in-guest.sh" target/home/user
	"$ROOT/tests/vm/run" --kernel "$RAWPMU_VM_KERNEL" --no-module -- sh -ec '
		for dir in dev proc run sys; do mount --bind /$dir target/$dir; done
		env -i PATH=/usr/sbin:/usr/bin chroot target sh /home/user/in-guest.sh >trace.json'
	"$BUILD/tests/fixtures/known/check" "$BUILD/tests/fixtures/known/known.expect" trace.json
}

purge_packages()
{
	step "purging them"
	apt_in target purge '?name(rawpmu)'
	expect_equal "what is left" "$(find target/{etc,usr,var/lib/dkms} -name '*rawpmu*')" ""
}

build_packages
lint_packages
install_with_make
install_packages
run_in_guest
purge_packages
