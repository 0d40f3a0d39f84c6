# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the scripts that build the emulator and its guests share. Sourced by bash.

# shellcheck source=tools/setup/lib.sh
. "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../tools/setup/lib.sh"

# unpack_debs DIR PACKAGE...: downloads packages and unpacks them into DIR.
unpack_debs()
{
	local downloads deb

	downloads=$(mktemp -d -p .)
	(cd "$downloads" && private_apt get download "${@:2}") ||
		die "cannot download ${*:2}"
	for deb in "$downloads"/*.deb; do
		dpkg-deb -x "$deb" "$1"
	done
	rm -r "$downloads"
}

# download_with_depends [OPTION...] PACKAGE...: puts them, and all that they depend on, into debs/.
download_with_depends()
{
	mkdir -p debs/partial
	quietly private_apt get install --download-only --yes --no-install-recommends \
		-o Debug::NoLocking=1 -o Dir::Cache::archives="$PWD/debs" "$@"
}

# unpack_with_depends DIR [OPTION...] PACKAGE...: unpacks those into DIR.
unpack_with_depends()
{
	local deb

	download_with_depends "${@:2}"
	for deb in debs/*.deb; do
		dpkg-deb -x "$deb" "$1"
	done
	rm -r debs
}

# pack_busybox DIR: makes busybox.cpio of the busybox-static that is unpacked there.
pack_busybox()
{
	printf '%s\n' bin/ bin/busybox | cpio --quiet -o -L -H newc -R 0:0 -D "$1" >busybox.cpio
}

# kernels_of ARCHITECTURE: its rows of the table "kernels".
kernels_of()
{
	awk -v wanted="$1" '/^[^#]/ && ($4 ? $4 : "amd64") == wanted' "${BASH_SOURCE[0]%/*}/kernels"
}

# triplet_of ARCHITECTURE: the prefix of its tools, less the dash.
triplet_of()
{
	case $1 in
	arm64) echo aarch64-linux-gnu ;;
	ppc64el) echo powerpc64le-linux-gnu ;;
	*) echo x86_64-linux-gnu ;;
	esac
}

# architecture_of MODEL: Debian's name for that CPU model's architecture.
architecture_of()
{
	awk -v model="${1%%,*}" '$1 == model { found = $2 } END { print found ? found : "amd64" }' \
		"${BASH_SOURCE[0]%/*}/cross/models"
}
