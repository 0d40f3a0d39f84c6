#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Each metric of each table has the value that perf's own parser gives it, or is refused by name.

That parser is expr.l and expr.y of Linux 6.12. An event's value depends only on its name.
"""

import ctypes
import functools
import json
import math
import os
import re
import subprocess
import sys
import zlib

sys.dont_write_bytecode = True
sys.path.insert(0, os.environ["ROOT"] + "/tests/support")
from event_tables import ARCH, BUILD, cpus_by_table  # noqa: E402

AT_LEAST = 7000
EVENT_SIZE = 256 + 256 + 8 + 32 * 40
TIMES = ("duration_time", "user_time", "system_time")

# What perf's parser calls in the rest of perf. As a preloaded library, it also sets SMT for ours.
GLUE = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "expr.h"
#include "expr-bison.h"
#include "expr-flex.h"
double (*ask)(char kind, const char *name);
static double latest;
int expr__resolve_id(struct expr_parse_ctx *c, const char *id, struct expr_id_data **d)
{ latest = ask('v', id); return 0; }
double expr_id_data__value(const struct expr_id_data *d) { return latest; }
double expr_id_data__source_count(const struct expr_id_data *d) { return 1; }
double expr__get_literal(const char *l, const struct expr_scanner_ctx *c) { return ask('#', l); }
double expr__has_event(const struct expr_parse_ctx *c, bool b, const char *id)
{ return ask('h', id); }
double expr__strcmp_cpuid_str(const struct expr_parse_ctx *c, bool b, const char *id) { return 0; }
struct hashmap *ids__new(void) { abort(); }
struct hashmap *ids__union(struct hashmap *a, struct hashmap *b) { return NULL; }
int ids__insert(struct hashmap *ids, const char *id) { abort(); }
void ids__free(struct hashmap *ids) {}
double evaluate(const char *text)
{
    struct expr_parse_ctx ctx = {};
    double value = INFINITY;
    void *scanner;
    expr_lex_init_extra(&ctx.sctx, &scanner);
    expr__scan_string(text, scanner);
    expr_parse(&value, &ctx, false, scanner);
    expr_lex_destroy(scanner);
    return value;
}
FILE *fopen(const char *path, const char *mode)
{
    if (!strcmp(path, "/sys/devices/system/cpu/smt/active"))
        return fmemopen(getenv("SMT"), 1, "r");
    return ((typeof(fopen) *)dlsym(RTLD_NEXT, "fopen"))(path, mode);
}
"""


def build_parser():
    source = subprocess.check_output([os.environ["ROOT"] + "/tests/vm/linux-source", "tools"],
                                     text=True).strip() + "/tools/perf/util"
    os.makedirs("util")
    os.makedirs("linux")
    with open("util/debug.h", "w") as file:
        file.write("#include <stdbool.h>\n#define pr_debug(...)\n#define pr_err(...)\n")
    with open("linux/compiler.h", "w") as file:
        file.write("#include <stdbool.h>\n#include <errno.h>\n")
    with open("glue.c", "w") as file:
        file.write(GLUE)
    subprocess.run(f"""set -e
        bison -Wnone -d -p expr_ -o expr-bison.c {source}/expr.y
        flex -o expr-flex.c --header-file=expr-flex.h {source}/expr.l
        cc -w -O1 -shared -fPIC -D_GNU_SOURCE -D__maybe_unused= -I. -iquote {source} \
            -o glue.so glue.c expr-bison.c expr-flex.c""", shell=True, check=True)


class Metric(ctypes.Structure):
    _fields_ = [*((name, ctypes.c_char_p) for name in ("name", "unit", "summary", "lacks")),
                ("core_type", ctypes.c_uint), ("nr_events", ctypes.c_uint),
                ("events", ctypes.c_void_p)]


def value_of(name):
    """The same for perf's spelling of an event and for ours."""
    name = re.sub(r"^.*name=|^\w+[/@]", "", name.lower())
    return 1e6 + zlib.crc32(re.sub(r"[/@:,\\]", "", name).encode()) % 1000003


def table_metrics(arch, table):
    """By lower-case name and PMU. The first of two wins."""
    def entries(paths):
        return [entry for path in sorted(paths) for entry in json.loads(path.read_text())
                if isinstance(entry, dict)]

    standard = {entry.get("MetricName", "").lower(): entry
                for entry in entries((ARCH / arch).glob("*.json"))}
    metrics = {}
    for entry in entries((ARCH / arch / table).glob("*.json")) + \
            entries((ARCH / "common/common").glob("metrics.json")):
        entry = standard.get(entry.get("ArchStdEvent", "-").lower(), {}) | entry
        if "MetricName" in entry:
            pmu = entry.get("Unit", "")
            metrics.setdefault((entry["MetricName"].lower(), pmu if "cpu_" in pmu else ""), entry)
    return metrics


def topology(column):
    lines = subprocess.check_output(["lscpu", f"--parse={column}"], text=True).splitlines()
    return len({line for line in lines if line[0] != "#"})


class Comparison:
    def __init__(self, smt, flags):
        self.perf = ctypes.CDLL("./glue.so")
        self.perf.evaluate.restype = ctypes.c_double
        self.ours = ctypes.CDLL(str(BUILD / "lib/librawpmu-events.so"))
        self.ours.rawpmu_catalog_open.restype = ctypes.c_void_p
        self.ours.rawpmu_metric_value.restype = ctypes.c_double
        self.ours.rawpmu_core_type_name.restype = ctypes.c_char_p
        self.ask = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_char, ctypes.c_char_p)(self.answer)
        address = ctypes.cast(self.ask, ctypes.c_void_p).value
        ctypes.c_void_p.in_dll(self.perf, "ask").value = address
        self.flags = flags
        self.literals = {
            "#smt_on": smt, "#core_wide": not smt or bool(flags), "#target_cpu": bool(flags),
            "#num_cpus_online": topology("CPU"), "#num_cores": topology("CORE"),
            "#num_packages": topology("SOCKET"), "#num_dies": topology("SOCKET"),
            "#has_pmem": os.path.exists("/sys/firmware/acpi/tables/NFIT"),
        }
        self.equal = self.refused = 0
        self.faults = []

    def answer(self, kind, name):
        name = name.decode().lower()
        if kind == b"#":
            return self.literals.get(name, 1)
        if kind == b"h":
            name = name.replace("@", "/")
            name = f"{self.pmu}/{name}/" if self.pmu != "cpu" and "/" not in name else name
            event = ctypes.create_string_buffer(EVENT_SIZE)
            return not self.ours.rawpmu_event_parse(self.catalog, name.encode(), event)
        if name != self.outer[-1] and self.entry(name):
            return self.evaluate(name, self.pmu)
        return value_of(name)

    def entry(self, name):
        return self.metrics.get((name, self.pmu)) or self.metrics.get((name, "")) or \
            self.pmu == "cpu" and (self.metrics.get((name, "cpu_core")) or
                                   self.metrics.get((name, "cpu_atom")))

    def evaluate_anew(self, name, _):
        self.outer.append(name)
        value = self.perf.evaluate(self.entry(name)["MetricExpr"].encode())
        self.outer.pop()
        return value

    def visit(self, pointer, _):
        metric = pointer.contents
        name = metric.name.decode().lower()
        self.pmu = self.ours.rawpmu_core_type_name(metric.core_type).decode()
        self.seen.add(name)
        if not self.entry(name):
            return 0
        if metric.lacks:
            self.refused += 1
            if re.search("formula of|too large", metric.lacks.decode()):
                self.faults.append(f"{self.cpu} {name}: {metric.lacks}")
            return 0
        names = [ctypes.string_at(metric.events + i * EVENT_SIZE).decode()
                 for i in range(metric.nr_events)]
        values = [value_of(event) * (1e9 if event in TIMES else 1) for event in names]
        ours = self.ours.rawpmu_metric_value(pointer, (ctypes.c_double * len(values))(*values))
        factor = re.match(r"[\d.]+([eE]-?\d+)?|", self.entry(name).get("ScaleUnit", ""))[0]
        perfs = self.evaluate(name, self.pmu) * float(factor or 1)
        # Nothing but our own code says what the TSC's frequency is.
        if "#system_tsc_freq" in self.entry(name)["MetricExpr"].lower():
            return 0
        if math.isclose(ours, perfs, rel_tol=1e-7, abs_tol=1e-9) or \
                math.isnan(ours) and math.isnan(perfs):
            self.equal += 1
        else:
            self.faults.append(f"{self.cpu} {name} on {self.pmu} is {ours}, and for perf {perfs}")
        return 0

    def check(self, arch, table, cpu):
        self.cpu, self.metrics, self.seen, self.outer = cpu, table_metrics(arch, table), set(), []
        self.evaluate = functools.cache(self.evaluate_anew)
        self.catalog = ctypes.c_void_p(self.ours.rawpmu_catalog_open(cpu.encode(), None))
        visitor = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(Metric), ctypes.c_void_p)
        assert not self.ours.rawpmu_metric_walk(self.catalog, self.flags, visitor(self.visit), None)
        self.faults += [f"{cpu} lacks {name}" for name, _ in self.metrics if name not in self.seen]
        self.ours.rawpmu_catalog_close(self.catalog)


def compare(smt, flags):
    def give_up(failure):
        sys.__unraisablehook__(failure)
        os._exit(1)

    sys.unraisablehook = give_up
    comparison = Comparison(smt, flags)
    for arch in "x86", "arm64", "powerpc":
        for table, cpus in cpus_by_table(arch).items():
            comparison.check(arch, table, cpus[0])
    print(f"SMT {smt}, flags {flags}: {comparison.equal} equal, {comparison.refused} refused")
    if comparison.faults or comparison.equal < AT_LEAST:
        sys.exit("FAIL: " + "\n".join(comparison.faults[:40]))


if "SMT" in os.environ:
    compare(int(os.environ["SMT"]), int(sys.argv[1]))
else:
    build_parser()
    for smt, flags in ("0", "0"), ("1", "0"), ("1", "3"):
        subprocess.run([sys.executable, __file__, flags], check=True,
                       env=os.environ | {"SMT": smt, "LD_PRELOAD": os.path.abspath("glue.so")})
