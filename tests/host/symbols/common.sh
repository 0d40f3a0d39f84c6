# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# shellcheck disable=SC2034

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"
set -o pipefail

known=$BUILD/tests/fixtures/known
programs=$BUILD/tests/fixtures/symbols
cp "$programs"/{alpha.so,beta.so,loader,remap} .

# An empty environment saves the dynamic linker many steps.
stepped()
{
	env -i "$BUILD/bin/rawpmu" "$1" --step "${@:2}"
}

# marks FILE EXPRESSION: jq's, on each entry to getppid.
marks()
{
	jq -r "select(.type == \"enter\" and .name == \"getppid\") | $2" "$1"
}

# functions FILE: for each mark, the plugins' functions that were entered, oldest first.
functions()
{
	marks "$1" '[.branches | reverse[] | select(.kind | IN("call", "unknown")) | .to_sym |
		select(test("^(alpha|beta)\\+0x0$|unknown"))] | join(" ")' |
		sed 's/+0x0//g; s/\(\[unknown\] *\)\+/? /; s/ $//' | paste -sd '|'
}

# comparable FILE: the records, less what differs between two runs.
comparable()
{
	jq -c 'del(.pid, .tid, .cpu, .time_ns, .old_tid, .args, .ret) |
		select(.type != "map" or .path != "[vdso]")' "$1"
}

# check_loader FILE: a trace of "loader ./alpha.so ./beta.so".
check_loader()
{
	expect_equal "the libraries' functions" "$(functions "$1" | cut -d '|' -f 1,2)" 'alpha|beta'
	expect_equal "the number of addresses that they had" \
		"$(marks "$1" .ip | head -n 2 | uniq | wc -l)" 1
	marks "$1" '.branches[:3] | reverse | map("\(.kind) \(.from_sym) \(.to_sym)") | join(", ")' |
		sed 's/+0x[0-9a-f]*//g' >paths
	expect_match paths '^(.*, )?ret time use_vdso$'
	expect_match "$1" '"from_sym":"time@plt\+0x0",[^}]*"to_sym":"time\+0x0"'
	expect_match paths 'ind_call use_generated_code \[anon\], unknown \[anon\] use_generated_code$'
	marks "$1" '.branches[0].from_obj' >objects
	expect_match objects '^\[vdso\]\+0x[0-9a-f]+$'
}

# check_remap RAWPMU...: a command that takes trace's options, and then the program.
check_remap()
{
	"$@" --json -o remap.json -- ./remap
	expect_equal "with every call recorded, the functions" "$(functions remap.json)" \
		'alpha beta|alpha beta beta'
	# Nothing says which of the two the oldest branches ran in.
	"$@" --json -o remap.json -e getppid -- ./remap
	expect_equal "with the mapping calls unseen, the functions" "$(functions remap.json)" \
		'? beta|? beta beta'
}

# returns FILE: for each of sharer's marks, the file that ran, a colon, and the file that is named.
returns()
{
	marks "$1" '"\(.args[0][2:]):\(.branches[0].from_obj | sub(".*/"; "") | sub("\\+0x5$"; ""))"'
}

# check_sharing RAWPMU...: as check_remap, for processes that share their memory.
check_sharing()
{
	local options target tracer

	for options in '' --no-exit '-e getppid'; do
		# shellcheck disable=SC2086
		"$@" --json -o shared.json $options -- "$programs/sharer" share
		expect_equal "with '$options', the files" "$(returns shared.json | xargs)" \
			'1:1 2:2 2:2 2:2 1:1'
	done

	mkfifo go
	"$programs/sharer" share-early <>go >ready &
	target=$!
	wait_until test -s ready
	"$@" --json -o attached.json -p "$target" &
	tracer=$!
	wait_until grep -qs '"path":"\[vdso\]"' attached.json
	echo >go
	wait "$target"
	wait "$tracer"
	# The child is not traced, and --step learns of its change only from the next record.
	returns attached.json | xargs >names
	expect_match names "^1:1 2:(2${UNTRACED_MAY_BE_UNKNOWN:+|\[unknown\]})\$"
}

# check_race MODE ROUNDS RAWPMU...: a name may be missing in the race, but none may be wrong.
check_race()
{
	"${@:3}" --json --depth 2 -o race.json -- "$programs/sharer" "$1" "$2"
	returns race.json >names
	expect_equal "the marks of $1" "$(wc -l <names)" $(($2 + 2))
	expect_equal "the wrong names of $1" "$(grep -cvE '^(1:1|2:2|[12]:\[unknown\])$' names)" 0
	tail -n 1 names >last
	expect_match last '^(1:1|2:2)$'
}

# rewritten FILE: the jump that "sharer rewrite" patches keeps its name, but not its kind.
rewritten()
{
	expect_equal "the kinds in $1" "$(marks "$1" '.branches[1] | .from_sym + ":" + .kind' | xargs)" \
		'patched+0x2:cond patched+0x2:unknown patched+0x2:unknown'
}

# generated FILE: for each of generator's marks, the name of its ip and of the call's target.
generated()
{
	marks "$1" 'select(.ip_obj == "[anon]") | "\(.ip_sym) \(.branches[0].to_sym)"' | paste -sd '|'
}
