# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2153
#
# Reads tests/plan into a list of stages. Sourced by tests/run.

DEFAULT_LIMIT=300

# Each stage is "MODEL KERNEL WORD...", with its groups and patterns expanded.
declare -A stage tier_of group
names=() runs_last=() expected_skips=()

# The KUnit cases are parts of a module, which guest/kunit/cases.sh loads.
is_test()
{
	local magic=''

	[[ -f $TESTS/$1 && $1 != guest/kunit/*.c ]] || return
	read -r -n 2 magic <"$TESTS/$1" || true
	[[ $1 == *.c || $magic == '#!' ]]
}

# find_tests PATTERN: sets $found. A pattern may have *, ** and {a,b}.
find_tests()
{
	local patterns pattern file count

	[[ $1 =~ ^[[:alnum:]_./*?{},-]+$ ]] || die "no test matches $1"
	set -f
	eval "patterns=(${1#tests/})"
	set +f
	found=()
	for pattern in "${patterns[@]}"; do
		count=${#found[@]}
		for file in "$TESTS"/$pattern; do
			! is_test "${file#"$TESTS"/}" || found+=("${file#"$TESTS"/}")
		done
		[ ${#found[@]} -gt "$count" ] || die "no test matches $pattern"
	done
}

# expand WORD...: sets $expanded to options, variables and tests, each once.
expand()
{
	local word name item

	expanded=' '
	for word; do
		name=${word#!}
		case $name in
		@*)
			[ -n "${group[${name#@}]-}" ] || die "the plan has no group $name so far"
			read -r -a found <<<"${group[${name#@}]}"
			;;
		--* | *=*) found=("$name") ;;
		*) find_tests "$name" ;;
		esac
		for item in "${found[@]}"; do
			if [[ $word == !* ]]; then
				expanded=${expanded/" $item "/ }
			elif [[ $expanded != *" $item "* ]]; then
				expanded+="$item "
			fi
		done
	done
}

# add_stage NAME MODEL KERNEL: with the words in $expanded.
add_stage()
{
	local words=$expanded last='' test

	[ -z "${stage[$1]-}" ] || die "the plan has two stages named $1"
	for test in "${runs_last[@]}"; do
		[[ $words == *" $test "* ]] || continue
		[ -z "$last" ] || die "in $1, both $last and $test must run last"
		last=$test words=${words/" $test "/ }
	done
	stage[$1]="$2 $3$words$last"
	names+=("$1")
}

# add_stages NAME TIER MODELS KERNELS WORD...
add_stages()
{
	local model kernel name

	[[ $# -gt 4 && $2 =~ ^(quick|all)$ ]] || die "bad line in the plan: $*"
	expand "${@:5}"
	for model in ${3//|/ }; do
		for kernel in ${4//|/ }; do
			name=$1-${model%%,*}-$kernel
			add_stage "${name%--}" "$model" "$kernel"
			tier_of[${name%--}]=$2
		done
	done
}

# read_plan [KEYWORD]: with a keyword, only the lines that start with it.
read_plan()
{
	local words

	# Without -r, a backslash continues a line.
	# shellcheck disable=SC2162
	while read -a words; do
		[[ $# = 0 || ${words[0]-} == "$1" ]] || continue
		case ${words[0]-} in
		'' | \#*) ;;
		group)
			expand "${words[@]:2}"
			group[${words[1]}]=$expanded
			;;
		last)
			find_tests "${words[1]}"
			runs_last+=("${found[@]}")
			;;
		skip) expected_skips+=("${words[*]:1}") ;;
		*) add_stages "${words[@]}" ;;
		esac
	done <"$TESTS/plan"
}

check_every_test_is_planned()
{
	local planned=" ${stage[*]} " test

	find_tests '{host,guest}/**'
	for test in "${found[@]}"; do
		[[ $planned == *" $test "* ]] || die "tests/$test is in no stage of tests/plan"
	done
}

# Sets $model, $kernel, $limit, $options, $variables and $tests.
load_stage()
{
	local words word

	read -r -a words <<<"${stage[$1]}"
	model=${words[0]} kernel=${words[1]} limit=$DEFAULT_LIMIT options=() variables=() tests=()
	for word in "${words[@]:2}"; do
		case $word in
		--limit=*) limit=${word#*=} ;;
		--*) options+=("$word") ;;
		*=*) variables+=("$word") ;;
		*) tests+=("$word") ;;
		esac
	done
}

# choose_from NAME PATTERN...: keeps the whole stage if a pattern names it, or
# else its tests in the folders that they name. Fails if that leaves nothing.
choose_from()
{
	local name=$1 pattern test kept=()

	shift
	for pattern; do
		# shellcheck disable=SC2053
		[[ $name != $pattern && $name != $pattern-* ]] || return 0
	done
	load_stage "$name"
	for test in "${tests[@]}"; do
		for pattern; do
			[[ $test == */"$pattern"/* ]] || continue
			kept+=("$test")
			break
		done
	done
	stage[$name]="$model $kernel --limit=$limit ${options[*]} ${variables[*]} ${kept[*]}"
	[ ${#kept[@]} -gt 0 ]
}

# skip_is_expected TEST REASON: in the stage that is loaded.
skip_is_expected()
{
	local line test where reason

	for line in "${expected_skips[@]}"; do
		read -r test where reason <<<"$line"
		# shellcheck disable=SC2053
		[[ $1 != $test || $2 != "$reason" || $model:$kernel != @($where) ]] || return 0
	done
	return 1
}
