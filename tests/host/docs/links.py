#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Every relative link in the Markdown files leads to a file, and to a heading if it names one."""

import os
import re
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(os.environ["ROOT"])
# Building leaves copies of the pages in these.
GENERATED = {"build", "debian"}

CODE_BLOCK = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`[^`]*`")
HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)
LINK_TARGET = re.compile(r"\]\(([^)]*)\)")
URL = re.compile(r"[a-z]+:")


def prose(page):
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The names that GitHub gives to a page's headings. A repeated one gets -1, -2 and so on."""
    seen = Counter()
    for heading in HEADING.findall(prose(page)):
        name = re.sub(r"[^\w -]", "", LINK_TARGET.sub("", heading).lower()).replace(" ", "-")
        yield f"{name}-{seen[name]}" if seen[name] else name
        seen[name] += 1


def relative_links(page):
    targets = LINK_TARGET.findall(CODE_SPAN.sub("", prose(page)))
    return [target for target in targets if not URL.match(target)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not anchor:
        return target.exists()
    return target.suffix == ".md" and target.is_file() and anchor in anchors(target)


def broken_links(page):
    return [link for link in relative_links(page) if not resolves(page, link)]


def check_the_checker():
    Path("other.md").write_text("# The `-j` list, again\n## Twice\n## Twice\n```\n# Code\n```\n")
    page = Path("page.md")
    page.write_text("# Here\n"
                    "[a](other.md) [b](other.md#the--j-list-again) [c](other.md#twice-1)\n"
                    "[`d`](#here) [e](https://example.org/gone) `[f](span.md)`\n"
                    "```\n[g](block.md)\n```\n"
                    "[h](gone.md) [i\nj](#there) [k](other.md#code) ![l](gone.svg)\n")
    found = broken_links(page)
    if found != ["gone.md", "#there", "other.md#code", "gone.svg"]:
        sys.exit(f"FAIL: in a made-up page, the broken links are said to be {found}")


def find_pages():
    pages = list(ROOT.glob("*.md"))
    for folder in ROOT.iterdir():
        if folder.is_dir() and folder.name not in GENERATED and not folder.name.startswith("."):
            pages += folder.rglob("*.md")
    return sorted(pages)


def main():
    check_the_checker()
    problems = [f"{page.relative_to(ROOT)} links to {link}, which does not exist"
                for page in find_pages() for link in broken_links(page)]

    listed = relative_links(ROOT / "README.md")
    problems += [f"README.md does not list docs/{page.name}"
                 for page in sorted(ROOT.glob("docs/*.md")) if f"docs/{page.name}" not in listed]
    if problems:
        sys.exit("\n".join(f"FAIL: {problem}" for problem in problems))


if __name__ == "__main__":
    main()
