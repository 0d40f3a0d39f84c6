#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each public call has a manual page that describes its parameters and its result,
# and each public structure is described with its members. clang says which there are.

# shellcheck source=tests/host/library/lib.sh
. "$ROOT/tests/host/library/lib.sh"

mkdir pages
"$ROOT/man/kernel-doc" pages pages '2027-01-01 rawpmu'
"$ROOT/man/fill-in" rawpmu "$ROOT/man/librawpmu.3.in" >librawpmu.3

echo "the pages are well formed"
mandoc -T lint -W warning librawpmu.3 pages/*.3
expect_status 0 groff -man -ww -T utf8 -z librawpmu.3 pages/*.3
expect_equal "groff's warnings" "$(cat err)" ""
lexgrog pages/*.3 | sed -n 's/^[^ ]* "\(\w*\) - ..*"$/\1/p' | sort >named
declarations 'select(.kind == "FunctionDecl") | .name' | sort -u >calls
expect_same named calls
"$ROOT/man/kernel-doc" list | sort >listed
expect_same listed calls

echo "the overview lists each call, and no page mentions one that does not exist"
sed -n '/^\.TP/{n; s/^\.BR \(rawpmu_\w*\) (3)$/\1/p}' librawpmu.3 | sort >in-overview
expect_same in-overview calls
grep -ohP '\\fB\Krawpmu_\w+(?=\\fR\(\))' librawpmu.3 pages/*.3 | sort -u | comm -23 - calls >unknown
expect_equal "the unknown calls" "$(cat unknown)" ""

echo "each parameter, result and member has a text"
# shellcheck disable=SC2016
{
	declarations 'select(.kind == "FunctionDecl") | .name as $call |
		(.inner[]? | select(.kind == "ParmVarDecl") | "\($call) \(.name)"),
		(select(.variadic) | "\($call) ..."),
		(select(.type.qualType | startswith("void (") | not) | "\($call) return")'
	declarations 'select(.kind == "RecordDecl") | .name as $type |
		.inner[]? | select(.kind == "FieldDecl" and .name) | "struct \($type) \(.name)"'
	declarations 'select(.kind == "EnumDecl") | .name as $type |
		.inner[]? | select(.kind == "EnumConstantDecl") | "enum \($type) \(.name)"'
} >all-declared
awk '
/^\.TH / { item = tolower($2) }
/^\.SS / { item = $2 " " $3 }
pending != "" && /^\\&./ { print item, pending }
{ pending = "" }
/^\.I / { pending = $2 }
/^\.SH RETURN VALUE/ { print item, "return" }' pages/*.3 >all-described

# The types of uapi/ are the module's, and need not all be in the manual.
sed -nE 's/^((struct|enum) rawpmu\w*) \{$/^\1 /p' "$ROOT"/uapi/linux/*.h >of-the-module
for list in declared described; do
	grep -vf of-the-module all-$list | sort -u >$list
done
expect_same described declared

echo "each header has an overview"
for header in "$ROOT"/lib/include/*.h; do
	expect_match "$header" '^ \* DOC: .'
done
