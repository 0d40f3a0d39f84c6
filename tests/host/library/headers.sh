#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each public header compiles alone, as C and C++, for other architectures too.
# Debian's cross gccs conflict with gcc-multilib, so this uses clang.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

PUBLIC=(-I"$ROOT/lib/include" -I"$ROOT/uapi" -Wall -Wextra -Werror)

# compile TARGET ARG...: with that target's system headers and no others.
compile()
{
	local system=(-isystem "/usr/$1/include")

	[ "$1" != x86_64-linux-gnu ] || system=(-isystem "/usr/include/$1" -isystem /usr/include)
	[ -d "${system[1]}" ] || fail "there is no ${system[1]}: run tools/setup/packages test"
	clang --target="$1" -nostdlibinc "${system[@]}" "${PUBLIC[@]}" "${@:2}"
}

for header in "$ROOT"/lib/include/*.h; do
	echo "#include <${header##*/}>" >"alone-${header##*/}.c"
done
for header in "$ROOT"/uapi/linux/*.h; do
	echo "#include <linux/${header##*/}>" >"alone-linux-${header##*/}.c"
done

# Assembly is checked only where it is used.
cat >inlines.c <<'EOF'
#include <rawpmu-count.h>

int snapshot(struct rawpmu *pmu, struct rawpmu_snapshot *out)
{
	return rawpmu_snapshot_self(pmu, out);
}

void read_two(const struct rawpmu_reader *reader, uint64_t *values)
{
	rawpmu_fence();
	rawpmu_rdpmc_all(reader, 2, values);
}
EOF

while read -r target calls; do
	for language in '-x c -std=c11' '-x c++ -std=c++11'; do
		echo "$target $language"
		# shellcheck disable=SC2086
		compile "$target" $language -fsyntax-only alone-*.c
		# shellcheck disable=SC2086
		compile "$target" $language -O2 -c inlines.c
		expect_equal "what the inline functions call on $target" \
			"$(readelf -sW inlines.o | grep -o '\<rawpmu_\w*$' | sort | xargs)" "$calls"
	done
done <<'EOF'
x86_64-linux-gnu	rawpmu_request_failed
i686-linux-gnu		rawpmu_snapshot_sized
aarch64-linux-gnu	rawpmu_count_read_sized rawpmu_snapshot_sized
powerpc64le-linux-gnu	rawpmu_count_read_sized rawpmu_request_failed
EOF

echo "only lib/core/x86 is bound to x86"
mkdir libmnl
cp /usr/include/libmnl/libmnl.h libmnl
compile aarch64-linux-gnu -D_GNU_SOURCE -Wno-unused-parameter -isystem . -iquote "$ROOT/lib/util" \
	-c "$ROOT"/lib/core/*.c
