#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# On a minimal Debian 12 with git, make and sudo, an ordinary user clones the
# checkout's last commit and runs "make demo". The user starts with a copy of
# the emulator and the downloads, or with EMPTY_CACHE=yes with nothing.

# shellcheck source=tests/guest/install/root.sh
. "$ROOT/tests/guest/install/root.sh"

copy_cache()
{
	local built items

	built=$("$ROOT/tests/vm/build" 6.12)
	mapfile -t items <<<"$built"
	as_user fresh 'mkdir -p .cache/rawpmu'
	cp -a -t fresh/home/user/.cache/rawpmu "${items[0]%/*}" "${items[@]:1:2}" \
		"$CACHE"/perf-tables-* "$CACHE/papi-presets"
	in_root fresh chown -R user: /home/user/.cache
}

new_root fresh
apt_in fresh update
apt_in fresh install git make sudo
echo 'user ALL=(ALL) NOPASSWD: ALL' >fresh/etc/sudoers.d/user
[ -n "${EMPTY_CACHE-}" ] || copy_cache

git -c safe.directory="$ROOT" -C "$ROOT" bundle create -q - HEAD |
	as_user fresh 'cat >bundle; git clone -q --bare bundle origin.git'
as_user fresh 'git clone -q file:///home/user/origin.git rawpmu'
expect_status 0 as_user fresh 'cd rawpmu; make demo'

expect_equal "the number of privileged steps" "$(grep -c '^rawpmu: running: sudo' err)" 1
# tests/guest/cli/demo.sh checks the rest of the output.
expect_match out '^ +> ret +log_out.* -> 0x0'
expect_equal "what the demo changed in the clone" \
	"$(as_user fresh 'git -C rawpmu status --porcelain')" ""
