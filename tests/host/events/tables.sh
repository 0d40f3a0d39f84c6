#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Where the build finds its tables, and life without them.

# shellcheck source=tests/host/events/common.sh
. "$ROOT/tests/host/events/common.sh"

# A copy of the command and libraries, which find the index beside them.
mkdir -p tree/bin tree/lib/rawpmu
cp "$BUILD/bin/rawpmu" tree/bin
cp -P "$BUILD"/lib/*.so* tree/lib
PATH=$PWD/tree/bin:$PATH
index=tree/lib/rawpmu/events.index

gather()
{
	RAWPMU_CACHE=$PWD/no-cache "$ROOT/tools/events/gather-tables" gathered
}

build_index()
{
	"$BUILD/tools/events/build-index" $index "$ROOT/lib/events/supplement" "$@"
}

build_index '' ''
on=(--cpu sapphirerapids)
encodes cycles,LLC-loads,UOPS_RETIRED:SLOTS '0x3c 0x12a:0x10001 0x2c2'
shows L1-dcache-loads .general '[0,1,2,3]'
refuses nonesuch "no event tables are installed: run 'make event-tables'"

PMU_EVENTS=$FIXTURES/perf PAPI_EVENTS=$FIXTURES/presets.csv expect_status 0 gather
cp gathered/stamp stamp
# "make install" after "make PMU_EVENTS=DIR" must keep those tables.
expect_status 0 gather
expect_same stamp gathered/stamp
build_index "$(readlink gathered/arch)" "$(readlink gathered/presets)"
on=(--cpu GenuineIntel-6-FA-0)
encodes widgets.stalled 0x148014a3
expect_no_match err .
on=(--cpu haswell)
encodes PAPI_TAGGED '0x3c 0xc0'
PMU_EVENTS=$PWD expect_error 1 'is not Linux' gather

# download VERSION: as fetch-tables leaves one in the cache.
download()
{
	mkdir -p "cache/perf-tables-$1/tools/perf/pmu-events"
	cp -r "$FIXTURES/perf" "cache/perf-tables-$1/tools/perf/pmu-events/arch"
	echo "linux (= ${1%.partial})" >"cache/perf-tables-$1/origin"
}

# gathers CACHE REGEX
gathers()
{
	RAWPMU_CACHE=$PWD/$1 expect_status 0 "$ROOT/tools/events/gather-tables" gathered
	readlink gathered/arch >target
	expect_match target "$2"
}

# A newer download replaces the tables, unless they were chosen.
download 7.9.1-1~bpo13+1
gathers cache fixtures/events/perf
rm -r gathered
gathers cache 'tables-7\.9\.1'
download 7.10.2-1~bpo13+1
download 8.0-1.partial
gathers cache 'tables-7\.10\.2'
mkdir older
mv cache/perf-tables-7.9* older
gathers older 'tables-7\.10\.2'

truncate -s -1 $index
refuses cycles 'events.index is damaged'

# The installed command finds the installed index, and the licences come with it.
quiet=(env -u MAKEFLAGS make -s -C "$ROOT" -o user -o "$BUILD/lib/rawpmu/events.index")
expect_status 0 "${quiet[@]}" B="$BUILD" MODDIR=/nonexistent DESTDIR="$PWD/root" PREFIX=/usr install
PATH=$PWD/root/usr/bin:$PATH
encodes br_inst_retired.near_taken 0x20c4
expect_match root/usr/share/doc/rawpmu/event-tables/perf-tables.GPL-2.0 'GNU GENERAL PUBLIC'
expect_match root/usr/share/doc/rawpmu/event-tables/papi-presets 'Redistribution'
