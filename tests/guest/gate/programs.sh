#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Large programs run under guard with no report at all.

# shellcheck source=tests/support/lib.sh
. "$ROOT/tests/support/lib.sh"

# expect_quiet OUTPUT ARGUMENT...
expect_quiet()
{
	expect_status 0 rawpmu guard "${@:2}"
	expect_equal "the output of ${*:2}" "$(cat out err)" "$1"
}

echo 'int puts(const char *); int main(void) { return puts("built") < 0; }' >hello.c
expect_quiet built --no-jit sh -c 'gcc -O2 -o hello hello.c && ./hello'

# shellcheck disable=SC2016
expect_quiet $'trapped\n3' --no-jit bash -c \
	'trap "env echo trapped" USR1; kill -USR1 $$; for i in 1 2 3; do env echo $i; done | wc -l'

expect_quiet '[1, 2, 3] child' --no-jit python3 -c '
import ctypes, signal, subprocess, threading
signal.signal(signal.SIGUSR1, lambda *_: __import__("mmap"))
signal.raise_signal(signal.SIGUSR1)
thread = threading.Thread(target=__import__, args=["_json"])
thread.start()
thread.join()
numbers = (ctypes.c_int * 3)(3, 1, 2)
pointer = ctypes.POINTER(ctypes.c_int)
compare = ctypes.CFUNCTYPE(ctypes.c_int, pointer, pointer)(lambda a, b: a[0] - b[0])
ctypes.CDLL(None).qsort(numbers, 3, 4, compare)
print(list(numbers), subprocess.check_output(["echo", "-n", "child"], text=True))'

seq 1000 >numbers
expect_quiet 9 grep -cP '^(\d)\1\1$' numbers

# Hot enough to be compiled, and then to have that undone.
# shellcheck disable=SC2016
expect_quiet '4999950000 ab child' node -e '
function add(a, b) { return a + b; }
let sum = 0;
for (let i = 0; i < 1e5; i++) sum = add(sum, i);
try { null.x; } catch (e) { /(a+)b/.test("aab".repeat(1000)); }
console.log(`${sum} ${add("a", "b")} ${require("child_process").execSync("echo -n child")}`);'

# These write to their own code, run code all over the address space, and trace a child.
for stressor in icache far-branch vm-segv; do
	expect_status 0 rawpmu guard stress-ng "--$stressor" 1 "--$stressor-ops" 1 --timeout 2 --verify
	expect_match err 'successful run completed'
	expect_no_match err 'rawpmu guard: .* (killed|denied)|fail|unsuccessful'
done

# A debugger's breakpoint is on a call that the next sensitive call has returned from.
cat >debugged.c <<'END'
#include <sys/mman.h>
static void first(void) {}
int main(void) { first(); return mprotect(0, 0, PROT_EXEC); }
END
gcc -g -o debugged debugged.c
expect_status 0 rawpmu guard --no-jit -o verdicts gdb -batch -ex 'break main' -ex run -ex continue debugged
expect_match out 'exited normally'
expect_equal "the verdicts under gdb" "$(cat verdicts)" ''
