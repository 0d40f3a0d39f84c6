#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""rawpmu and strace see the same syscalls, in each ABI, and must spell them alike.
With SWEEP=1, every argument of every call with constants also takes many values."""

import os
import re
import socket
import struct
import subprocess
import sys
from pathlib import Path

PROGRAM = os.environ["BUILD"] + "/tests/fixtures/step/refused64"
STRINGS_AT = 0x10000000 + (8 << 20)
X32_BIT = 1 << 30
CWD = -100
BITS = [1 << bit for bit in range(32)]

memory = bytearray()


def numbers(abi):
    macros = subprocess.check_output(["gcc", "-E", "-dM", "-"], text=True,
                                     input=f"#include <asm/unistd_{abi}.h>")
    found = re.findall(r"#define __NR_(\w+) \D*(?:32_SYSCALL_BIT \+ )?(\d+)\)?$", macros, re.M)
    return {name: int(nr) | (X32_BIT if abi == "x32" else 0) for name, nr in found}


NUMBERS = {abi: numbers(abi) for abi in ("64", "32", "x32")}


def at(data):
    address = STRINGS_AT + len(memory)
    memory.extend(data + bytes(8 - len(data) % 8))
    return address


def connect(family, rest):
    return "connect", 3, at(struct.pack("H", family) + rest), 2 + len(rest)


PATH, OTHER = at(b"/etc/a b"), at(b'"quoted"\\\n\t')

# The whole line must be the same.
EXACT = [
    ("open", PATH, 0o2000000, 0o777), ("open", OTHER, 0o1101, 0o644), ("open", PATH, 0o100002, 0),
    ("openat", CWD, PATH, 0o20200002, 0o600), ("openat", 3, PATH, 0o4614000, 0),
    ("openat", 3, PATH, 0o100 | 1 << 30, 0), ("access", PATH, 0), ("faccessat", CWD, PATH, 7),
    ("faccessat2", CWD, PATH, 2, 0x200), ("unlinkat", CWD, PATH, 0x200), ("umask", 0o22),
    ("renameat2", CWD, PATH, 4, OTHER, 2), ("symlinkat", PATH, CWD, OTHER), ("chmod", PATH, 0o4755),
    ("mkdirat", CWD, PATH, 7), ("lseek", 3, 5, 2), ("dup3", 3, 4, 0o2000000), ("flock", 3, 6),
    ("fcntl", 3, 1, 9), ("fcntl", 3, 2, 1), ("fcntl", 3, 4, 0o4002), ("fcntl", 3, 1030, 10),
    ("mprotect", 0x1000, 4096, 0), ("mprotect", 0x1000, 4096, 5), ("madvise", 0x1000, 4096, 4),
    ("mremap", 0x1000, 1, 2, 1, 0x5000), ("mremap", 0x1000, 1, 2, 3, 0x5000), ("brk", 0),
    ("unshare", 0x10020000), ("kill", 5, 0), ("kill", 5, 29), ("kill", 5, 32), ("tgkill", 1, 2, 35),
    ("wait4", -1, 0, 0x40000003, 0), ("socket", 2, 0o2004001, 6), ("socket", 16, 3, 9),
    ("socket", 1, 2, 0), ("shutdown", 3, 2), ("accept4", 3, 0, 0, 0o2000000),
    ("futex", 0x1000, 129, 1), ("futex", 0x1000, 128, 2, 0), ("futex", 0x1000, 393, 0, 0, 0, -1),
    connect(socket.AF_INET, b"\x1f\x90\x7f\x00\x00\xfe" + bytes(8)),
    connect(socket.AF_INET6, b"\x01\xbb\0\0\0\7" + bytes(15) + b"\1" + bytes(4)),
    connect(socket.AF_INET6, bytes(16) + b"\xff\xff\1\2\3\4"),
    connect(socket.AF_UNIX, b"/run/x\0rest"), connect(socket.AF_UNIX, b"p" * 108),
    connect(socket.AF_UNIX, b"\0abstract"), connect(socket.AF_UNIX, b""),
    connect(socket.AF_NETLINK, struct.pack("=HII", 0, 77, 0x11)),
    connect(socket.AF_NETLINK, bytes(10)),
]
EXACT_64 = [("mmap", 0, 8192, 3, 0x22, -1, 0), ("mmap", 0x1000, 1, 5, 0x812, 3, 0x26000),
            ("fadvise64", 3, 0, 0, 2)]
EXACT_32 = [("mmap2", 0, 8192, 1, 0x20001, 3, 0x26), ("fcntl64", 3, 3, 0),
            ("waitpid", -1, 0, 1)]

# Each name that rawpmu gives must be in strace's line too. A list stands for each of its values.
NAMES = [
    ("openat", CWD, PATH, BITS), ("statx", CWD, PATH, BITS, 0), ("statx", CWD, PATH, 0, BITS),
    ("mmap", 0, 1, 0, BITS), ("mprotect", 0, 1, BITS), ("madvise", 0, 1, range(26)),
    ("clone", BITS), ("kill", 1, range(66)), ("waitid", 0, 0, 0, BITS), ("socket", range(46), 1),
    ("sendto", 3, 0, 0, BITS), ("setsockopt", 3, 1, range(70)), ("setsockopt", 3, 6, range(36)),
    ("fcntl", 3, range(17)), ("mount", PATH, PATH, 0, BITS),
]


def expand(name, *args):
    for i, arg in enumerate(args):
        if not isinstance(arg, int):
            return [(name, *args[:i], value, *args[i + 1:]) for value in arg]
    return [(name, *args)]


def sweep():
    sources = Path(os.environ["ROOT"], "tools/rawpmu/constants").glob("*.c")
    names = re.findall(r"DECODE\w*\((\w+),", "".join(path.read_text() for path in sources))
    return [(name, *[value] * 6) for name in names for value in [*range(70), *BITS]]


def lines_of(*command):
    subprocess.run([*command, "-o", "lines", PROGRAM, "calls"], check=True,
                   stderr=subprocess.DEVNULL)
    return re.findall(r"^(?:\[[^]]*\] )?(\w+\(.*\)) += -1 EXFULL", Path("lines").read_text(), re.M)


def main():
    loose = [call for row in NAMES for call in expand(*row)]
    calls = [(abi, True, call) for abi in NUMBERS
             for call in EXACT + (EXACT_32 if abi == "32" else EXACT_64)]
    calls += [("64", False, call) for call in loose]
    if os.environ.get("SWEEP"):
        calls += [(abi, False, call) for abi in ("64", "32") for call in sweep()
                  if call[0] in NUMBERS[abi]]

    table = struct.pack("q", len(calls))
    for abi, _, (name, *args) in calls:
        table += struct.pack("8q", abi == "32", NUMBERS[abi][name], *(args + [0] * 6)[:6])
    Path("calls").write_bytes(table.ljust(8 << 20, b"\0") + memory)

    theirs = lines_of("strace", "-s", "200")
    ours = lines_of("rawpmu", "trace", "--step", "--depth", "0")
    if not len(calls) == len(theirs) == len(ours):
        sys.exit(f"{len(calls)} calls, {len(theirs)} lines from strace and {len(ours)} from rawpmu")
    wrong = 0
    for (abi, is_exact, _), wanted, got in zip(calls, theirs, ours):
        names = set(re.findall(r"\b[A-Z_]{2}\w+", got)) - {"NULL"}
        if got != wanted if is_exact else not names <= set(re.findall(r"\w+", wanted)):
            print(f"{abi}: {got}\n{'strace':>{len(abi)}}: {wanted}")
            wrong += 1
    print(f"{len(calls)} calls, of which {wrong} differ")
    sys.exit(wrong > 0)


main()
