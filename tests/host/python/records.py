#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Records in Python say what the command's JSON says, and a mistake raises an exception."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD"])
FIXTURES = Path(os.environ["ROOT"], "tests/fixtures/trace-files")
FILES = sorted(FIXTURES.glob("version-*.rp")) + sorted(FIXTURES.glob("ls-*.rp"))
sys.path.insert(0, str(BUILD / "python"))
import rawpmu  # noqa: E402

ADDRESSES = ("ip", "addr", "start", "end", "from", "to")


def as_json_has_it(key, value):
    if value is None:
        return None
    if key in ADDRESSES:
        return hex(value)
    if key in ("args", "argv"):
        return [as_json_has_it("ip" if key == "args" else "", item) for item in value]
    return os.fsencode(value).decode(errors="backslashreplace") if type(value) is str else value


class Files(unittest.TestCase):
    def compare(self, thing, line, skipped=()):
        for name in vars(type(thing)):
            key = name.rstrip("_")
            if name[0] != "_" and key not in skipped:
                self.assertEqual(as_json_has_it(key, getattr(thing, name)), line.get(key), key)

    def test_each_attribute(self):
        subprocess.run([BUILD / "tests/fixtures/symbols/story"], stdout=open("story.rp", "wb"),
                       check=True)
        types = set()
        for path in *FILES, "story.rp":
            lines = subprocess.run([BUILD / "bin/rawpmu", "report", "--json", "--lines", path],
                                   stdout=subprocess.PIPE).stdout.splitlines()
            with rawpmu.TraceFile(path, lines=True) as trace:
                records = list(trace)
            self.assertEqual(len(records), len(lines))
            for record, line in zip(records, map(json.loads, lines)):
                types.add(record.type)
                skipped = ["branches", "sockaddr", "cut", "euid"]
                skipped += ["fresh", "flags"] * (record.type == "lost")
                skipped += ["comm"] * (record.type == "exec" and not record.comm)
                skipped += ["path"] * (line.get("path") == "[anon]")
                self.compare(record, line, skipped)
                self.assertEqual(record.cut, "cut" in line)
                if line.get("sockaddr") and "hex" not in line["sockaddr"]:
                    self.assertEqual(record.sockaddr, tuple(map(line["sockaddr"].get,
                                                                ("family", "addr", "port"))))
                for branch, part in zip(record.branches, line.get("branches", []), strict=True):
                    self.compare(branch, part)
        self.assertLessEqual({"enter", "exit", "fork", "exec", "signal", "end", "map"}, types)

    def test_without_names(self):
        record = next(record for record in rawpmu.TraceFile(FILES[0], names=False)
                      if record.branches)
        self.assertEqual((record.ip_sym, record.branches[0].to_sym), (None, None))

    def test_damage(self):
        self.assertRaises(FileNotFoundError, rawpmu.TraceFile, "nonesuch")
        self.assertRaisesRegex(OSError, "not a .*trace", rawpmu.TraceFile, __file__)
        Path("cut.rp").write_bytes(FILES[0].read_bytes()[:-40])
        self.assertRaises(OSError, list, rawpmu.TraceFile("cut.rp"))


class Stepping(unittest.TestCase):
    def test_a_command(self):
        command = ["sh", "-c", b"true <'/no\xffsuch'; exit 3"]
        with rawpmu.Trace(command, syscalls=["openat"], step=True, depth=4) as trace:
            last = [record for record in trace if record.type == "enter"][-1]
        self.assertEqual((os.fsencode(last.path), len(last.branches)), (b"/no\xffsuch", 4))
        self.assertEqual(trace.returncode, 3)

    def test_signals_and_threads_go_on_while_it_waits(self):
        trace = rawpmu.Trace(["sleep", "600"], step=True, syscalls="clock_nanosleep")
        pid = next(record.pid for record in trace if record.type == "enter")
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self.assertRaises(KeyboardInterrupt, list, trace)
        os.kill(pid, signal.SIGKILL)
        self.assertEqual(list(trace)[-1].type, "end")
        self.assertEqual(trace.returncode, -signal.SIGKILL)

    def test_mistakes(self):
        self.assertRaises(TypeError, rawpmu.Trace)
        self.assertRaises(TypeError, rawpmu.Trace, "ls /", step=True)
        self.assertRaises(TypeError, rawpmu.Record)
        self.assertRaises(ValueError, rawpmu.Trace, ["a\0b"], step=True)
        self.assertRaises(ValueError, rawpmu.Trace, ["true"], step=True, count="cycles")
        self.assertRaises(FileNotFoundError, rawpmu.Trace, ["nonesuch"], step=True)
        self.assertRaisesRegex(OSError, "opnat", rawpmu.Trace, ["true"], syscalls=["opnat"])
        with self.assertRaisesRegex(OSError, "nearest: cycles") as caught:
            rawpmu.Catalog("skylake").encode("cylces")
        self.assertEqual(caught.exception.errno, errno.ENOENT)


unittest.main()
