# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for rawpmu. Commands, options, filters and actions come from the
# command's own help, and the name of an option's value says what completes it.

# Offers the lines of standard input that continue the word, in any letter case.
# $1 is the part of the word that stays. The lines are never expanded.
_rawpmu_offer()
{
	local kept=${1-} line
	local typed=${cur#"$kept"}

	while IFS= read -r line; do
		[[ ${line,,} != "${typed,,}"* ]] || COMPREPLY+=("$kept$line")
	done
}

_rawpmu_offer_in_list()
{
	_rawpmu_offer "${cur%"${cur##*,}"}"
	__ltrim_colon_completions "$cur"
}

# The first word of each entry that the help lists.
_rawpmu_entries()
{
	"$rawpmu" help "$@" 2>/dev/null | awk '/^  [a-z]/ { print $1 }'
}

# Fills the caller's $long and $value, which both spellings of an option index.
_rawpmu_read_options()
{
	local pattern='^  (-[[:alnum:]]|  )[, ] (--[a-z-]+) ([^ ]*)' line key

	while IFS= read -r line; do
		[[ $line =~ $pattern ]] || continue
		for key in "${BASH_REMATCH[@]:1:2}"; do
			long[$key]=${BASH_REMATCH[2]} value[$key]=${BASH_REMATCH[3]}
		done
	done <<<"$help"
}

_rawpmu_events()
{
	_rawpmu_offer_in_list < <("$rawpmu" events "${event_options[@]}" 2>/dev/null |
		awk -v metrics="${event_options[*]}" '/^[^ ]/ { wanted = metrics ~ /--metrics/ || !/ metrics of / }
			wanted && /^  [^ ]/ && $1 ~ /^[[:alnum:]_.\/-]+$/ { print $1 }')
}

# One level at a time, as for folders. Bash is left to quote the backslashes of systemd's names.
_rawpmu_cgroups()
{
	local mount

	mount=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
	[ -n "$mount" ] || return
	compopt -o nospace -o filenames
	_rawpmu_offer < <(find "$mount/${cur%"${cur##*/}"}" -mindepth 1 -maxdepth 1 -type d \
		-printf '%p/\n' 2>/dev/null | cut -c $((${#mount} + 2))-)
}

_rawpmu_value()
{
	case ${long[$1]}=${value[$1]} in
	--event=LIST | *=EVENTS) _rawpmu_events ;;
	--metrics=LIST) event_options+=(--metrics); _rawpmu_events ;;
	--group=*) _rawpmu_offer < <(compgen -g) ;;
	--filter=*)
		_rawpmu_offer_in_list < <(sed -n 's/^Filters: //p' <<<"$help" |
			grep -oE '[a-z_]+'; printf '%s\n' u k)
		;;
	--to=*) _rawpmu_offer < <(sed -n '1s/.*--to \([^ ]*\).*/\1/p' <<<"$help" | tr '|' '\n') ;;
	--only=*) _rawpmu_offer < <(printf '%s\n' user kernel) ;;
	--user=*) _rawpmu_offer < <(compgen -u) ;;
	--pid=* | --tid=*) _rawpmu_offer_in_list < <(compgen -G '/proc/[0-9]*' | cut -d / -f 3) ;;
	--cgroup=*) _rawpmu_cgroups ;;
	--color=*) _rawpmu_offer < <(printf '%s\n' auto always never) ;;
	--syscalls=*)
		_rawpmu_offer_in_list < <("$rawpmu" help trace | grep '^Classes' | grep -oE '%[a-z]+')
		;;
	*=FILE | *=PATH | *=OUT | *=PROFILE) _filedir ;;
	esac
}

# $1 is the first operand before this one, if there is any.
_rawpmu_operand()
{
	case $command:$1 in
	report: | export: | learn:* | msr:allow) _filedir ;;
	snapshot:) _pids ;;
	encode:* | events:*) _rawpmu_events ;;
	msr:) _rawpmu_offer < <(_rawpmu_entries msr) ;;
	msr:read | msr:write) _rawpmu_offer < <("$rawpmu" msr list | awk '{ print $2 }') ;;
	esac
}

# The index in COMP_WORDS of words[$1]. Only COMP_WORDS is split at = and :.
_rawpmu_offset()
{
	local IFS='' index=0
	local wanted="${words[*]:0:$1}" seen=''

	while ((${#seen} < ${#wanted})); do
		seen+=${COMP_WORDS[index++]}
	done
	echo "$index"
}

_rawpmu()
{
	# shellcheck disable=SC2034
	local cur prev words cword split
	local rawpmu=$1 command help word operand='' runs_operand=false event_options=() i
	local -A long=() value=()

	_init_completion -s -n : || return
	__expand_tilde_by_ref rawpmu
	command=${words[1]}
	if ((cword == 1)); then
		_rawpmu_offer < <(_rawpmu_entries; printf '%s\n' help --help --version)
		return
	elif [ "$command" = help ]; then
		((cword > 2)) || _rawpmu_offer < <(_rawpmu_entries)
		return
	fi
	help=$("$rawpmu" help "$command" 2>/dev/null) || return
	_rawpmu_read_options
	# An operand starts CMD even without a "--", unless it may be a file.
	[[ ${help%%$'\n'*} != *'-- CMD'* || ${help%%$'\n'*} = *'FILE...'* ]] || runs_operand=true

	for ((i = 2; i <= cword; i++)); do
		word=${words[i]}
		if [[ ${words[i - 1]} = -- && $help = *'-- CMD'* ]] ||
			[[ $word != -* && $runs_operand = true && ($word || i -lt cword) ]]; then
			_command_offset "$(_rawpmu_offset "$i")"
			return
		elif ((i == cword)); then
			break
		elif [[ $word != -* ]]; then
			operand=${operand:-$word}
		elif [ -n "${value[$word]-}" ]; then
			((++i < cword)) || { _rawpmu_value "$word"; return; }
			[[ ${value[$word]} != ID && $word != --events-file ]] ||
				event_options+=("$word" "${words[i]}")
		fi
	done

	if $split; then
		[ -z "${value[$prev]-}" ] || _rawpmu_value "$prev"
	elif [[ $cur = -* || $runs_operand = true ]]; then
		_rawpmu_offer < <(printf '%s\n' "${long[@]}" | sort -u)
	else
		_rawpmu_operand "$operand"
	fi
}

complete -F _rawpmu rawpmu
