#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# libFuzzer, with ASan and UBSan, on every parser. Variables:
#
#   PARSERS       a pattern that chooses among them
#   SEED          1 by default; 0 for a new one each time
#   FUZZ_SECONDS  the time for each, in place of a fixed number of inputs
#
# An input that fails is kept in build/fuzz/found. Once the fault is fixed, it
# belongs in tests/fixtures/fuzz/seeds: as a line of PARSER.txt, or as a file PARSER-*.

. "$ROOT/tests/support/lib.sh"

SEEDS=$ROOT/tests/fixtures/fuzz/seeds
FOUND=$BUILD/fuzz/found
EVENTS=$ROOT/tests/fixtures/events
shopt -s nullglob

# Each line of a seed file is one input, with printf's escapes.
gather_seeds()
{
	local parser=$1 line count=0

	shift
	mkdir corpus
	[ ! -e "$SEEDS/$parser.txt" ] || while IFS= read -r line; do
		count=$((count + 1))
		printf %b "$line" >"corpus/line-$count"
	done <"$SEEDS/$parser.txt"
	set -- "$@" "$SEEDS/$parser"-*
	[ $# = 0 ] || cp -L --backup=numbered -t corpus "$@"
}

# fuzz PARSER INPUTS LONGEST [SEED-FILE...]
fuzz()
(
	parser=$1 amount=-runs=$2 start=$SECONDS
	# shellcheck disable=SC2053
	[[ $parser == ${PARSERS-*} ]] || exit 0
	[ -z "${FUZZ_SECONDS-}" ] || amount=-max_total_time=$FUZZ_SECONDS

	mkdir -p "$parser/rawpmu"
	cd "$parser"
	ln -s "$BUILD/fuzz/fuzzer" .
	cp -r "$EVENTS"/intel/*.json "$EVENTS/perf/x86/newlake" "$EVENTS/presets.csv" .
	gather_seeds "$parser" "${@:4}"
	if PARSER=$parser ./fuzzer "$amount" -max_len="$3" -seed="${SEED-1}" -timeout=60 \
		-len_control=0 -reload=0 -artifact_prefix="$FOUND/$parser-" corpus >log 2>&1; then
		printf '%-15s %3d s  %s\n' "$parser" $((SECONDS - start)) \
			"$(awk '$2 == "DONE" { print substr($1, 2), "inputs,", $4, "edges" }' log)"
		touch passed
	else
		echo "$parser:"
		grep -avE '^(#[0-9]|INFO)| in fuzzer::' log | tail -n 60
		touch failed
	fi
)

make -s -C "$ROOT" -j"$(nproc)" fuzzer
mkdir -p "$FOUND"
"$BUILD/tools/events/build-index" small.index none "$EVENTS/perf" "$EVENTS/presets.csv"
strip -g -o program "$BUILD/tests/fixtures/symbols/loader"
strip -o library "$BUILD/tests/fixtures/symbols/alpha.so"
for version in 2 16 26; do
	gcc -s -nostdlib -static -DGO_VERSION=$version -o go "$ROOT/tests/fixtures/symbols/go-table.S"
	objcopy --dump-section .gopclntab=pclntab-$version go
done
gcc -s -nostdlib -static-pie -DGO_VERSION=26 -DMERGED -o go "$ROOT/tests/fixtures/symbols/go-table.S"
gcc -nostdlib -static -fno-PIE -Wl,-n,--eh-frame-hdr,-x -o branches-64 "$ROOT/tests/fixtures/flow/branches.S"
gcc -nostdlib -static -fno-PIE -Wl,-n,-x -m32 -o branches-32 "$ROOT/tests/fixtures/flow/branches.S"
"$BUILD/tests/fixtures/symbols/story" >story.rp
echo "built after $SECONDS s"

# A small quarantine keeps fork() quick.
export ASAN_OPTIONS=quarantine_size_mb=16:allocator_may_return_null=1
export UBSAN_OPTIONS=print_stacktrace=1

fuzz number 10000 32
fuzz cpu-list 5000 64
fuzz register 3000 64
fuzz choices 3000 64
fuzz call 10000 400
fuzz decode 100 48
fuzz cpu-id 10000 64
fuzz event-syntax 1000 300
fuzz infix 20000 300
fuzz postfix 20000 300
fuzz metric 1000 300
fuzz nanobench 2000 300
fuzz event-json 500 2000 "$EVENTS"/intel/*.json "$EVENTS"/perf/*/*/*.json "$EVENTS"/perf/*/*.json
fuzz event-presets 500 2000 "$EVENTS/presets.csv"
fuzz event-map 300 1000 "$EVENTS/intel/mapfile.csv" "$EVENTS/perf/x86/mapfile.csv"
fuzz event-index 1000 4000 "$PWD/small.index"
fuzz allowlist 2000 300
fuzz facts 150 2000 "$ROOT"/tests/fixtures/doctor/*.json
fuzz proc-maps 5000 100
fuzz perf-map 2000 300
fuzz elf 2000 20000 "$PWD/program" "$PWD/library" "$PWD/go"
# libelf 0.188 loses a buffer of its own if the section headers are broken. To tell
# that leak from others takes whole stacks, which are slow.
echo leak:elf_strptr >libelf-leaks
ASAN_OPTIONS+=:fast_unwind_on_malloc=0 LSAN_OPTIONS=suppressions=$PWD/libelf-leaks \
	fuzz flow 300 8000 "$PWD"/branches-*
fuzz pclntab 10000 400 "$PWD"/pclntab-*
fuzz profile 3000 1500 "$ROOT"/tests/fixtures/profile/*.profile
fuzz symbol 3000 200
fuzz trace-file 3000 4000 "$ROOT"/tests/fixtures/trace-files/*.rp

# These fork for each input, so they start from what the reader's fuzzing found.
for parser in learn report-{text,json,summary} export-{perf,ctf,dot,perfetto,folded}; do
	fuzz "$parser" 120 4000 "$PWD/story.rp" "$ROOT"/tests/fixtures/trace-files/*.rp "$PWD"/trace-file/corpus/*
done

failed=(*/failed) passed=(*/passed)
[ ${#failed[@]} = 0 ] || fail "findings in: ${failed[*]%/failed}"
[ ${#passed[@]} != 0 ] || fail "no parser matches ${PARSERS-}"
