# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Clean Debian 12 roots. They live in memory and in private namespaces, so they
# end with the test and nothing is installed on the machine. Sourcing this file
# starts the test again inside those namespaces, as their root.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
# shellcheck source=tests/vm/lib.sh
. "$ROOT/tests/vm/lib.sh"

bootstrap()
{
	progress "making a minimal Debian 12"
	mkdir sources
	apt_copy_sources sources
	find sources -empty -delete
	quietly mmdebstrap --mode=unshare --variant=apt --aptopt="$(apt_settings)" \
		bookworm root.tar sources/*
	rm -r sources
}

# How this machine reaches its mirror.
apt_settings()
{
	apt-config dump | grep -E '^Acquire::(https?::|Check-|Retries)' || true
	echo 'APT::Install-Recommends "false";'
}

# new_root DIR
new_root()
{
	local node

	mkdir "$1"
	mount -t tmpfs -o mode=755 root "$1"
	tar -xf "$BASE_ROOT/root.tar" -C "$1" --exclude='./dev/*'
	for node in full null random tty urandom zero; do
		touch "$1/dev/$node"
		mount --bind "/dev/$node" "$1/dev/$node"
	done
	ln -s /proc/self/fd "$1/dev/fd"
	mount -t proc proc "$1/proc"
	cp --remove-destination /etc/hosts /etc/resolv.conf "$1/etc"
	apt_settings >"$1/etc/apt/apt.conf.d/99mmdebstrap"
	# No package may start a service.
	printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$1/usr/sbin/policy-rc.d"
	in_root "$1" useradd --create-home user
}

# in_root DIR CMD...
in_root()
{
	env -i PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin HOME=/root LC_ALL=C.UTF-8 \
		DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} chroot "$@"
}

# as_user DIR SCRIPT: runs it in the home of that root's ordinary user.
as_user()
{
	in_root "$1" setpriv --reuid=user --regid=user --init-groups \
		env -C /home/user HOME=/home/user PATH=/usr/local/bin:/usr/bin sh -ec "$2"
}

# apt_in DIR ARG...
apt_in()
{
	quietly in_root "$1" apt-get -qy "${@:2}"
}

if [ -z "${BASE_ROOT-}" ]; then
	"$ROOT/tools/setup/packages" packaging
	namespaces=(--mount --pid --mount-proc --kill-child)
	if [ "$(id -u)" != 0 ]; then
		namespaces+=(--map-auto --map-root-user)
		unshare "${namespaces[@]}" true ||
			fail "a clean root needs user namespaces, and a range in /etc/subuid and /etc/subgid"
	fi
	BASE_ROOT=$(cache_item "debian-root-$(declare -f bootstrap | content_key -)" bootstrap)
	export BASE_ROOT
	# Only SIGKILL ends the first process of a PID namespace.
	exec setpriv --pdeathsig KILL unshare "${namespaces[@]}" "$0" "$@"
fi
