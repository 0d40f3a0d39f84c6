# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of the Python package share.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

export PYTHONPATH=$BUILD/python PYTHONDONTWRITEBYTECODE=1
PATH=$BUILD/bin:$PATH

# example N: runs the Nth example of the manual.
example()
{
	awk -v wanted="$1" '/^```$/ { inside = 0 } inside; /^```python$/ { inside = ++n == wanted }' \
		"$ROOT/docs/python.md" >example.py
	expect_status 0 python3 -X dev example.py
	expect_no_match err .
}
