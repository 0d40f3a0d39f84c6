#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The Python package's types, and the examples of its manual that need no module.

# shellcheck source=tests/support/python.sh
. "$ROOT/tests/support/python.sh"

expect_equal "the number of examples" "$(grep -c '^```python' "$ROOT/docs/python.md")" 5
example 5
expect_equal "the encodings" "$(head -n 2 out | xargs)" "cpu_core 0x20c4 cpu_atom 0xc0c4"
MYPYPATH=$BUILD/python mypy --strict --cache-dir=cache example.py

cp "$ROOT/tests/fixtures/trace-files/version-1.rp" trace.rp
example 2
expect_match out "^\[\('$(rawpmu report --json trace.rp | jq -rs 'map(select(.type == "enter") | .name) |
	group_by(.) | max_by(length) | length | "[a-z_0-9]+\u0027, \(.)"')\)"

echo "the type hints name all that there is, and no more"
python3 - "$BUILD/python/rawpmu/__init__.pyi" <<'END'
import ast, rawpmu, sys

def public(names):
    return {name for name in names if name[0] != "_"}

classes = [node for node in ast.parse(open(sys.argv[1]).read()).body if isinstance(node, ast.ClassDef)]
assert {node.name for node in classes} == public(dir(rawpmu))
for node in classes:
    hinted = {getattr(item, "name", None) or item.target.id for item in node.body
              if not isinstance(item, ast.Expr)}
    real = public(vars(getattr(rawpmu, node.name))) - {"n_fields", "n_sequence_fields", "n_unnamed_fields"}
    assert public(hinted) == real, (node.name, public(hinted) ^ real)
END
