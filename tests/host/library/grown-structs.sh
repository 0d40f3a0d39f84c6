#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# librawpmu stays within its caller's structures when either was built with newer
# headers, in which every structure that may grow has grown.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# A record holds the last, so it cannot grow either.
FROZEN=(arch_event argument branch counter counter_set msr_field msr_op msr_rule payload reader
	record timing syscall)

# grow FOLDER PATTERN: copies the headers, and adds a field to the structures that match.
grow()
{
	mkdir -p "$1/linux"
	cp "$ROOT"/lib/include/rawpmu{,-count,-msr}.h "$1"
	cp "$ROOT"/uapi/linux/*.h "$1/linux"
	perl -0pi -e "s/^(struct $2 \\{.*?)^\\};/\$1\\t__aligned_u64 added;\\n};/gms" "$1"/{,linux/}*.h
}

# make_with HEADERS TARGET...
make_with()
{
	env -u MAKEFLAGS make -s --no-print-directory -C "$ROOT" B="$PWD/$1/build" CPPFLAGS="-I$PWD/$1" \
		CFLAGS='-O0 -w' "${@:2}"
}

names="${FROZEN[*]}"
grow grown "rawpmu(?!_(?:${names// /|}) )\\w*"
grow today no_struct
make_with grown "$PWD/grown/build/lib/librawpmu.so"

read -ra flags < <(env -u MAKEFLAGS make -s --no-print-directory -C "$ROOT" print-cflags)
for headers in today grown; do
	here=$PWD
	(cd "$ROOT" && gcc -I"$here/$headers" "${flags[@]}" -w -o "$here/$headers/caller" \
		tests/fixtures/library/caller.c "$BUILD/tests/support.a" -L"$BUILD/lib" -lrawpmu -lcmocka)
	echo 'char counts[sizeof(struct rawpmu_counts)], result[sizeof(struct rawpmu_measurement)];' |
		gcc -I$headers -include rawpmu-count.h -x c -c -o sizes.o -
	nm -P -t d sizes.o | awk '{ printf "%d ", $4 }' >$headers/sizes
done
read -r counts result <<<"$(cat today/sizes)"
expect_equal "the grown sizes" "$(cat grown/sizes)" "$((counts + 8)) $((result + 8)) "

for caller in today grown; do
	for library in "$BUILD/lib" "$PWD/grown/build/lib"; do
		echo "a caller with the $caller headers, and the library in $library"
		LD_LIBRARY_PATH=$library $caller/caller
	done
done

echo "the library does not build if a frozen structure grows"
for name in "${FROZEN[@]}"; do
	grow "$name" "rawpmu_$name"
	expect_status 1 gcc -I"$name" -fsyntax-only "$ROOT/lib/core/abi.c"
	expect_match err "struct rawpmu_${name/syscall/record} is frozen"
done
