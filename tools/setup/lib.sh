# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Messages, the cache, and downloads from Debian that need no root. Sourced by bash.

set -euo pipefail
shopt -s inherit_errexit

CACHE=$(realpath -m "${RAWPMU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rawpmu}")

# The package lists that private_apt reads: Debian 12's, "apt-backports", "apt-bullseye" or
# "apt-trixie", or Debian 12's for another architecture, as in "apt-arm64".
APT_LISTS=apt

# Not every user's PATH has modprobe, depmod and modinfo.
PATH=$PATH:/usr/sbin:/sbin

progress()
{
	printf 'rawpmu: %s\n' "$*" >&2
}

die()
{
	progress "$@"
	exit "${DIE_STATUS:-1}"
}

# content_key FILE...: a short hash of what the files hold; "-" is stdin.
content_key()
{
	cat -- "$@" | sha256sum | cut -c1-12
}

# quietly CMD...: shows the end of CMD's output only if it fails. CMD should be
# a program, because the shell ignores "set -e" in a function called like this.
quietly()
{
	local output

	output=$("$@" 2>&1) && return
	tail -n 40 <<<"$output" >&2
	die "failed: $*"
}

# with_lock NAME CMD...: runs CMD in a subshell, one caller per NAME at a time.
with_lock()
(
	mkdir -p "$CACHE/locks"
	exec {lock}>"$CACHE/locks/$1"
	if ! flock -w 10 "$lock"; then
		progress "waiting for another process that is preparing $1"
		flock "$lock"
	fi
	"${@:2}"
)

cache_fill()
{
	local item=$CACHE/$1

	[ ! -d "$item" ] || return 0
	rm -rf "$item.partial"
	mkdir "$item.partial"
	cd "$item.partial"
	# A parent make's variables and job server are not meant for this build.
	unset MAKEFLAGS MFLAGS MAKELEVEL
	"${@:2}" >&2 </dev/null
	mv "$item.partial" "$item"
}

# cache_item NAME BUILDER [ARG...]: prints the path of the directory NAME in the
# cache. If it is missing, BUILDER first fills its current directory, which is
# renamed only on success: an item is whole or absent, and must not record its
# own path. Put a content_key in NAME. Call it as dir=$(cache_item ...), never
# under "if", "||" or "local", which would hide BUILDER's failures.
cache_item()
{
	[ -d "$CACHE/$1" ] || with_lock "$1" cache_fill "$@"
	printf '%s\n' "$CACHE/$1"
}

# Copies the machine's Debian 12 entries, in either format, for binary and
# source packages alike. Other vendors' repositories are left out.
apt_copy_sources()
{
	local suite='[ \t](bookworm|(old)*stable)(-updates|-security)?'
	local list parts file

	eval "$(apt-config shell list Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
	for file in "$list" "$parts"*.list; do
		[ -r "$file" ] || continue
		awk -v suite="$suite" '
			$1 == "deb" && $0 ~ suite "[ \t](.*[ \t])?main([ \t]|$)" && !/cdrom:/ {
				print
				$1 = "deb-src"
				print
			}' "$file"
	done >"$1/debian.list"
	for file in "$parts"*.sources; do
		[ -r "$file" ] || continue
		sed '/^#/d; s/[[:space:]]*$//' "$file" | awk -v RS= -v suite="$suite" '
			/Types:[^\n]*deb([ \t\n]|$)/ && /Components:[^\n]*main/ &&
			$0 ~ "Suites:[^\n]*" suite "([ \t\n]|$)" {
				sub(/Types:[^\n]*/, "Types: deb deb-src")
				print $0 "\n"
			}'
	done >"$1/debian.sources"
	[ -s "$1/debian.list" ] || [ -s "$1/debian.sources" ] ||
		die "apt has no Debian 12 (bookworm) source, and the guest is made of its packages"
}

# apt_other_sources DIR SUITE...: other releases, from the mirror that serves Debian 12.
apt_other_sources()
{
	local key=/usr/share/keyrings/debian-archive-keyring.gpg mirror suite

	# shellcheck disable=SC2016
	mirror=$(APT_LISTS=apt private_apt get indextargets --format '$(REPO_URI)' \
		'Codename: bookworm' 'Identifier: Packages' | sed -n 1p)
	for suite in "${@:2}"; do
		echo "deb [signed-by=$key] $mirror $suite main"
	done >"$1/debian.list"
}

# Old lists name files that the archive has since dropped.
apt_refresh()
{
	local state=$CACHE/$APT_LISTS architecture

	[ -z "$(find "$state/updated" -mmin -120 2>/dev/null)" ] || return 0
	progress "reading Debian's package lists"
	mkdir -p "$state"/{sources,lists/partial,cache/archives/partial}
	architecture=$(dpkg --print-architecture)
	case $APT_LISTS in
	apt) apt_copy_sources "$state/sources" ;;
	apt-arm64 | apt-ppc64el)
		architecture=${APT_LISTS#apt-}
		apt_copy_sources "$state/sources"
		;;
	apt-backports) apt_other_sources "$state/sources" bookworm bookworm-backports ;;
	apt-bullseye) apt_other_sources "$state/sources" bullseye ;;
	apt-trixie) apt_other_sources "$state/sources" trixie trixie-backports ;;
	esac
	cat >"$state/apt.conf" <<-EOF
		#clear APT::Update::Pre-Invoke;
		#clear APT::Update::Post-Invoke;
		#clear APT::Update::Post-Invoke-Success;
		#clear APT::Architectures;
		APT::Architecture "$architecture";
		APT::Architectures { "$architecture"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
		Dir::Etc::SourceList "/dev/null";
		Dir::Etc::SourceParts "$state/sources";
		Dir::State::Lists "$state/lists";
		Dir::State::status "/dev/null";
		Dir::Cache "$state/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
	EOF
	quietly apt-get -c "$state/apt.conf" --error-on=any update
	touch "$state/updated"
}

# private_apt get|cache ARG...: apt-get or apt-cache on lists of our own, as in
# "private_apt get source qemu". Files arrive in the current directory.
private_apt()
{
	with_lock "$APT_LISTS" apt_refresh
	"apt-$1" -c "$CACHE/$APT_LISTS/apt.conf" -qq "${@:2}"
}
