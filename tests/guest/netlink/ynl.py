#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Linux's own YNL client drives the module from its specification, on an Intel model."""

import errno
import glob
import os
import select
import struct
import subprocess
import sys
import unittest
from typing import Any

sys.path.insert(0, glob.glob(f"{os.environ['RAWPMU_CACHE']}/linux-tools-*/tools/net/ynl")[0])
from lib import NlError, YnlFamily  # noqa: E402

APIC_BASE = 0x1B
SELECTOR = 0x187
PREFETCH = 0x1A4
STORES_NOTHING = 0x50000  # QEMU ignores a write to a register that it does not know
PATIENCE_SECONDS = 150


def connect() -> YnlFamily:
    # Generating the header has checked the specification against its schema.
    return YnlFamily(f"{os.environ['ROOT']}/uapi/rawpmu.yaml", schema="")


def reopen(client: YnlFamily) -> None:
    """Closes the socket and makes another, without parsing the specification again."""
    fresh = type(client.sock)(client.sock.family, client.sock.type, client.sock.proto)
    for option in (10, 11):  # NETLINK_CAP_ACK and NETLINK_EXT_ACK, of SOL_NETLINK
        fresh.setsockopt(270, option, 1)
    client.sock.close()
    client.sock = fresh


def peek(cpu: int, address: int) -> int:
    with open(f"/dev/cpu/{cpu}/msr", "rb", buffering=0) as device:
        return struct.unpack("Q", os.pread(device.fileno(), 8, address))[0]


def write(address: int, value: int, **more: Any) -> dict[str, Any]:
    return {"cpu": [0, 1], "op": [{"address": address, "value": value}], **more}


class Netlink(unittest.TestCase):
    first = connect()
    second = connect()

    def tearDown(self) -> None:
        reopen(self.first)
        reopen(self.second)

    def assert_refused(self, error: int, cause: str, request: dict[str, Any]) -> None:
        with self.assertRaises(NlError) as refusal:
            self.second.do("msr-batch", request)
        self.assertEqual(refusal.exception.nl_msg.error, -error)
        self.assertIn(cause, refusal.exception.nl_msg.extack["msg"])

    def test_reading_makes_no_context(self) -> None:
        reply = self.first.do("msr-batch", {"cpu": [1, 0], "op": [{"address": APIC_BASE}] * 2})
        self.assertEqual(reply["result"],
                         [{"cpu": cpu, "value": [peek(cpu, APIC_BASE)] * 2} for cpu in (1, 0)])
        self.assertEqual(self.first.dump("context-get", {}), [])

    def test_a_write_lasts_as_long_as_its_socket(self) -> None:
        original = peek(1, SELECTOR)
        self.first.do("msr-batch", write(SELECTOR, 0xC0))
        self.assertEqual(peek(1, SELECTOR), 0xC0)
        self.assertEqual(self.second.do("caps-get", {})["claim"], {"held", "watchdog-paused"})
        (context,) = self.second.dump("context-get", {})
        self.assertEqual(context["pid"], os.getpid())
        self.assertEqual(self.second.dump("held-get", {})[1],
                         {"context": context["id"], "cpu": 1, "address": SELECTOR,
                          "value": 0xC0, "written": 0xC0, "original": original, "claims": True})
        self.assert_refused(errno.EBUSY, f"process {os.getpid()} ", write(SELECTOR, 1))
        self.assertNotEqual(subprocess.call(["rmmod", "rawpmu"], stderr=subprocess.DEVNULL), 0)

        reopen(self.second)
        self.assertEqual(peek(1, SELECTOR), 0xC0)
        reopen(self.first)
        self.assertEqual(peek(1, SELECTOR), original)
        self.assertEqual(self.second.do("caps-get", {})["claim"], set())
        self.assertEqual(self.second.dump("context-get", {}), [])

    def test_a_kept_write_outlasts_it(self) -> None:
        self.first.do("msr-batch", write(PREFETCH, 3, keep=True))
        reopen(self.first)
        self.first.do("msr-restore", {})
        self.first.do("msr-batch", {"cpu": [0], "keep": True,
                                    "op": [{"address": PREFETCH, "value": 4, "preserve": 1}]})
        self.assertEqual(peek(0, PREFETCH), 5)
        self.first.do("msr-restore", {"keep": True})
        self.assertEqual(peek(0, PREFETCH), 0)

    def test_a_write_is_read_back(self) -> None:
        subprocess.run(["rawpmu", "msr", "allow", "-"], input=b"0x50000 0x1", check=True)
        self.addCleanup(subprocess.check_call, ["rawpmu", "msr", "allow", "/dev/null"])
        request = write(STORES_NOTHING, 1)
        self.assert_refused(errno.EIO, "CPU 0 ignored bits 0x1 ", request)
        request["op"][0]["no-read-back"] = True
        self.first.do("msr-batch", request)
        held = self.first.dump("held-get", {})[0]
        self.assertEqual((held["value"], held["written"]), (0, 1))

    def test_known_bits_spare_the_others(self) -> None:
        request = write(PREFETCH, 0xF05)
        request["op"][0]["known-bits"] = True
        self.first.do("msr-batch", request)
        self.assertEqual(peek(0, PREFETCH) & 0xE0F, 5)

    def test_a_refusal_gives_its_cause_and_leaves_nothing(self) -> None:
        self.assert_refused(errno.EACCES, "permit the write: 0x00000187 0x0000000000100000",
                            write(SELECTOR, 1 << 20))
        self.assert_refused(errno.EIO, "no MSR 0x195", write(0x195, 0))
        self.assert_refused(errno.EINVAL, "no address", {"cpu": [0], "op": [{"value": 1}]})
        self.assert_refused(errno.EINVAL, "CPUs", {"op": [{"address": APIC_BASE}]})
        self.assert_refused(errno.EINVAL, "not 257", {"cpu": [0], "op": [{"address": 1}] * 257})
        self.assertEqual(self.first.dump("context-get", {}), [])

    def test_opener_and_caller_need_the_capability(self) -> None:
        request = {"cpu": [0], "op": [{"address": APIC_BASE}]}
        os.seteuid(65534)
        try:
            self.assert_refused(errno.EPERM, "CAP_SYS_RAWIO", request)
            reopen(self.second)
        finally:
            os.seteuid(0)
        self.assert_refused(errno.EPERM, "CAP_SYS_RAWIO", request)

    def test_the_group_hears_of_a_write(self) -> None:
        self.second.ntf_subscribe("monitor")
        self.first.do("msr-batch", write(PREFETCH, 2))
        self.assertTrue(select.select([self.second.sock], [], [], PATIENCE_SECONDS)[0])
        self.second.check_ntf()
        notice = self.second.async_msg_queue[0]["msg"]
        self.assertEqual([notice[key] for key in ("kind", "pid", "cpu", "address", "after")],
                         ["written", os.getpid(), 0, PREFETCH, 2])


if __name__ == "__main__":
    subprocess.check_call(["modprobe", "msr"])
    unittest.main()
