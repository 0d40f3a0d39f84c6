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
