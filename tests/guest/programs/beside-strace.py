#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""In one run of make -j4, of curl and of a Python program, each thread's syscalls have
the names, results, paths, addresses and argv that strace shows."""

import collections
import glob
import http.server
import json
import os
import re
import subprocess
import threading
import time

ONE_PATH = {"access", "chdir", "chmod", "execve", "faccessat2", "mkdir", "newfstatat", "open",
            "openat", "readlink", "rmdir", "stat", "statfs", "statx", "unlink", "unlinkat"}
TWO_PATHS = {"link", "rename", "renameat", "renameat2", "symlink"}
STRING = r'"((?:\\x..)*)"'

MAKEFILE = """
program: a.o b.o c.o main.o
\tcc -o $@ $^ && mv $@ 'the program'
main.c:
\techo 'int main(void) { return 0; }' >$@
%.c:
\techo 'int $*;' >$@
"""

PYTHON = """
import os, socket, subprocess, threading
os.mkdir("caf\\xe9 folder")
os.symlink("nowhere", "caf\\xe9 folder/link")
os.rename("caf\\xe9 folder", 'quoted "folder"')
for family, name in (socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, "socket"):
    server = socket.socket(family)
    server.bind(name)
    server.listen()
    thread = threading.Thread(target=server.accept)
    thread.start()
    socket.socket(family).connect(server.getsockname())
    thread.join()
udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
udp.bind(("127.0.0.1", 0))
udp.sendto(b"x", udp.getsockname())
udp.recvfrom(1)
subprocess.run(["sh", "-c", "exec true '' \\n"], check=True)
"""


def text(escaped):
    return bytes.fromhex(escaped.replace("\\x", "")).decode()


def strace_address(line):
    family = re.search(r"sa_family=AF_(\w+)", line)[1].lower()
    name = re.search(r"(?:inet_addr\(|inet_pton\(AF_INET6, |sun_path=)" + STRING, line)
    port = re.search(r"_port=htons\((\d+)", line)
    return family, name and text(name[1]), port and int(port[1])


def strace_call(line):
    name = line[:line.index("(")]
    result = line[line.rindex(" = ") + 3:].split()
    call = {"name": name, "result": None}
    if len(result) > 1 and result[0] in ("-1", "?") and result[1].startswith("E"):
        call["result"] = result[1]
    elif result[0] != "?":
        call["result"] = int(result[0], 8 if re.fullmatch(r"0\d+", result[0]) else 0)

    strings = map(text, re.findall(STRING, line))
    if name in ONE_PATH | TWO_PATHS:
        call["path"] = next(strings)
    if name in TWO_PATHS:
        call["path2"] = next(strings)
    if name == "execve":
        call["argv"] = list(strings)
    if "sa_family=" in line:
        call["sockaddr"] = strace_address(line)
    return call


def our_calls(path):
    threads = collections.defaultdict(list)
    for record in map(json.loads, open(path)):
        calls = threads[record["tid"]]
        if record["type"] == "enter":
            calls.append({"name": record["name"], "result": None})
            for key in record.keys() & {"path", "path2", "argv"}:
                calls[-1][key] = record[key]
        elif record["type"] == "exit" and calls:
            calls[-1]["result"] = record.get("error", record["ret"])
        if "sockaddr" in record:
            family, name, port = map(record["sockaddr"].get, ("family", "addr", "port"))
            calls[-1]["sockaddr"] = family, None if family == "netlink" else name, port
    return threads


def from_exec(calls, program):
    return calls[[call.get("argv", [""])[0] for call in calls].index(program):]


def trace_with_both(folder, command):
    """Returns the id of the first process."""
    rawpmu = subprocess.Popen(
        ["rawpmu", "trace", "--json", "--depth", "1", "-o", "trace.json", "--",
         "sh", "-c", 'echo $$; read -r go; exec "$@" >/dev/null', "sh", *command],
        cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    pid = int(rawpmu.stdout.readline())
    strace = subprocess.Popen(["strace", "-q", "-ff", "-xx", "-s", "4096", "-e", "signal=none",
                               "-e", "raw=read,write,pread64,getdents64", "-o", f"{folder}/strace",
                               "-p", str(pid)])
    first = f"{folder}/strace.{pid}"
    while not os.path.exists(first) or not os.path.getsize(first):
        time.sleep(0.1)
    rawpmu.communicate(b"\n")
    assert rawpmu.returncode == 0 and strace.wait() == 0
    return pid


def compare(*command):
    """Returns how many of each key were compared."""
    folder = command[0]
    os.mkdir(folder)
    with open(f"{folder}/Makefile", "w") as makefile:
        makefile.write(MAKEFILE)
    pid = trace_with_both(folder, command)

    threads, compared = our_calls(f"{folder}/trace.json"), collections.Counter()
    for path in glob.glob(f"{folder}/strace.*"):
        tid = int(path.rsplit(".", 1)[1])
        theirs = [strace_call(line) for line in open(path) if not line.startswith("+++")]
        ours = threads.pop(tid)
        if tid == pid:
            ours, theirs = from_exec(ours, command[0]), from_exec(theirs, command[0])
        for one, other in zip(ours, theirs):
            assert one == other, f"thread {tid}: {one} instead of {other}"
            compared.update(one.keys())
        assert len(ours) == len(theirs), f"thread {tid}: {len(ours)} calls, not {len(theirs)}"
    assert not threads, f"strace saw no threads {list(threads)}"
    print(folder, dict(compared), flush=True)
    return compared


def main():
    server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    assert compare("make", "-j4")["argv"] > 15
    assert compare("curl", "--noproxy", "*", "-fsS", "-o", "page",
                   f"http://127.0.0.1:{server.server_port}/make/Makefile")["sockaddr"] > 0
    compared = compare("python3", "-c", PYTHON)
    assert compared["sockaddr"] > 10 and compared["path2"] == 2


main()
