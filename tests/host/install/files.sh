#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# make install and uninstall, and the installed libraries and headers as a
# program outside the checkout sees them. Nothing is written outside this folder.

# shellcheck source=tests/host/install/lib.sh
. "$ROOT/tests/host/install/lib.sh"

# Another LIBDIR links the command anew, which other tests must not see.
mkdir -p build/tools
cp -a "$BUILD"/{bin,event-tables,lib,obj} build
cp -a "$BUILD/tools/events" build/tools

# Building and installing need nothing of tests/.
mkdir source
cp -a "$ROOT"/{Kbuild,LICENSES,Makefile,README.md,docs,kmod,lib,man,python,tools,uapi} source

run_make()
{
	make -s --no-print-directory -C source B="$PWD/build" EXAMPLES= "$@"
}

files_in()
{
	find "$1" ! -type d -printf '%P\n' | sort
}

# A module is known by its vermagic.
mkdir build/kmod
echo 'const char v[] __attribute__((section(".modinfo"))) = "vermagic=6.99.0-test SMP";' |
	gcc -x c -c -o build/kmod/rawpmu.ko -

echo "a wrong prefix changes nothing"
expect_status 2 run_make install DESTDIR="$PWD/refused/" PREFIX=relative
expect_match err "'relative' is not an absolute path"
[ ! -e refused ] || fail "a refused installation left files"

echo "DESTDIR, with the default prefix"
stage="$PWD/it's staged"
mkdir -p "$stage/usr/local/include/linux"
touch "$stage/usr/local/include/linux/other.h"
(umask 077; run_make install DESTDIR="$stage")
files_in "$stage" >staged
for file in bin/rawpmu lib/librawpmu{,-events,-trace}.so{,.0} lib/rawpmu/events.index \
	lib/pkgconfig/rawpmu{,-events,-trace}.pc include/{,linux/}rawpmu.h \
	lib/udev/rules.d/60-rawpmu.rules lib/sysusers.d/rawpmu.conf \
	share/bash-completion/completions/rawpmu share/man/man{1/rawpmu.1,4/rawpmu.4} \
	share/man/man3/{librawpmu,rawpmu_open,rawpmu_rdpmc,rawpmu_file_open}.3 \
	share/doc/rawpmu/{docs/install.md,event-tables/{papi-presets,perf-tables.GPL-2.0}}; do
	expect_match staged "^usr/local/$file\$"
done
cmp build/kmod/rawpmu.ko "$stage/lib/modules/6.99.0-test/updates/rawpmu.ko"
expect_equal "what others cannot read" "$(find "$stage" ! -perm -o=r)" ""
expect_equal "what names DESTDIR" "$(grep -rlF staged "$stage/usr/local/lib/pkgconfig")" ""

echo "no message, manual page or other installed file names a path of the source tree"
(
	cd "$stage/usr/local"
	for file in bin/rawpmu lib/*.so.0; do
		readelf -W -p .rodata "$file" | sed "s|^|$file: |"
	done
	# Debug information and the documents are about the source. Linux's ynl
	# writes the name of the netlink specification into the header.
	grep -r . include lib/{pkgconfig,sysusers.d,udev} share/{bash-completion,man,rawpmu} |
		grep -v '^include/linux/rawpmu_netlink.h:/\*.uapi/rawpmu.yaml \*/$'
) >installed-text
expect_match installed-text '^bin/rawpmu: .*Usage'
folders='debian|docs|kmod|man|python|tests|tools|uapi|lib/(core|events|include|trace|util)'
expect_no_match installed-text ":(.*[^[:alnum:]_/-])?($folders)/[[:alpha:]]"
! grep -F -e "$ROOT" -e "$PWD" installed-text || fail "those name the checkout"
grep -o 'share/doc/rawpmu[[:alnum:]/.-]*[[:alnum:]]' installed-text | sort -u | while read -r path; do
	[ -e "$stage/usr/local/$path" ] || fail "$path is mentioned, but not installed"
done

echo "uninstalling"
run_make uninstall DESTDIR="$stage" B="$PWD/never-built"
expect_equal "what uninstall left" "$(files_in "$stage")" usr/local/include/linux/other.h
expect_equal "the folders left" "$(find "$stage" -name '*rawpmu*')" ""

echo "a private prefix"
prefix="$PWD/my prefix"
libdir=$prefix/lib64
places=(PREFIX="$prefix" LIBDIR="$libdir")
expect_status 0 run_make install "${places[@]}"
expect_match out 'sudo make install-module'
mv build build.away
# From Intel's manual: BR_INST_RETIRED.NEAR_TAKEN is event 0xc4, unit mask 0x20.
expect_status 0 "$prefix/bin/rawpmu" encode --json --cpu skylake br_inst_retired.near_taken
expect_equal "an event of the installed tables" "$(jq -r .config out)" 0x20c4

export PKG_CONFIG_LIBDIR=$libdir/pkgconfig
version=$(pkg-config --modversion rawpmu)
expect_equal "the command's version" "$("$prefix/bin/rawpmu" --version)" "rawpmu $version"
expect_match "$ROOT/debian/changelog" "^rawpmu \\($version\\)"

# with_flags PACKAGE CMD...: pkg-config quotes its output for the shell.
with_flags()
{
	eval "\"\${@:2}\" $(pkg-config --cflags --libs "$1")"
}

echo "the README's example"
readme_example >monitor.c
with_flags rawpmu gcc -Wall -Werror -o monitor monitor.c
# It runs as far as the library's own message, with or without a module.
expect_error 125 'rawpmu|nonesuch' env LD_LIBRARY_PATH="$libdir" ./monitor /nonesuch

echo "each header alone"
mapfile -t headers < <(find "$prefix/include" -name '*.h' -printf '%P\n')
for header in "${headers[@]}"; do
	echo "#include <$header>" >"alone-${header//\//-}.c"
done
for language in 'gcc -std=c11' 'gcc -std=gnu99' 'g++ -std=c++11 -x c++'; do
	# shellcheck disable=SC2086
	with_flags rawpmu $language -Wall -Wextra -Werror -fsyntax-only alone-*.c
done

echo "sonames, and linking from C++"
for name in rawpmu rawpmu-events rawpmu-trace; do
	library=$libdir/lib$name.so
	objdump -p "$library" >dynamic
	expect_match dynamic "SONAME +lib$name\\.so\\.0\$"
	nm -D --defined-only "$library" | awk '$2 != "A" && !/@RAWPMU_PRIVATE$/ { print $3 }' >symbols
	expect_match symbols .

	# A C++ program reaches each through the headers and this package's flags.
	{
		printf '#include <%s>\n' "${headers[@]}"
		echo 'void *all[] = { (void *)rawpmu_error,'
		sed 's/\(.*\)@@.*/(void *)\&\1,/' symbols
		echo '}; int main() { return !all[0]; }'
	} >all.cc
	with_flags "$name" g++ -o all all.cc
done

run_make uninstall "${places[@]}"
expect_equal "what uninstall left" "$(files_in "$prefix")" ""
