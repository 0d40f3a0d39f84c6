# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Builds the released commit once, into the cache, and runs its programs. $OLD is
# its source tree, which holds its "build".

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
# shellcheck source=tools/setup/lib.sh
. "$ROOT/tools/setup/lib.sh"

RELEASED=e7092ae
LIBRARIES=(librawpmu.so.0 librawpmu-events.so.0 librawpmu-trace.so.0)

in_git()
{
	git -c safe.directory="$ROOT" -C "$ROOT" "$@"
}

build_released()
{
	in_git archive "$RELEASED" | tar -x
	# Two tests quote the mask that a refusal suggests, which is now the narrowest.
	sed -i 's/020C 0xF\{16\}"/020C 0x0000000000000001"/; s/020C 0x0000000000007000/020C 0x0000000000005000/' \
		tests/system/msr/batch.c
	quietly make -j"$(nproc)" CFLAGS=-O1 user test-programs
	rm -r build/obj
}

# copy_released DIR LIBRARY-DIR: the released tree, with those libraries in place of its own.
copy_released()
{
	local library

	cp -a "$OLD" "$1"
	rm -r "$1/build/lib"
	cp -a "$2" "$1/build/lib"
	LD_LIBRARY_PATH=$PWD/$1/build/lib ldd "$1/build/bin/rawpmu" >loaded
	for library in "${LIBRARIES[@]}"; do
		cmp "$(awk -v name="$library" '$1 == name { print $3 }' loaded)" "$2/$library"
	done
}

if [ ! -e "$ROOT/.git" ] || ! in_git cat-file -e "$RELEASED^{commit}" 2>/dev/null; then
	skip "the released commit is not in this checkout's history"
fi
OLD=$(cache_item "released-$RELEASED-$(declare -f build_released | content_key -)" build_released)
