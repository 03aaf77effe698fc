"""Reads a docstring in Google's, NumPy's or Sphinx's style."""

from __future__ import annotations

import inspect
import re
from collections.abc import Collection
from typing import NamedTuple

HEADING = re.compile(r"(keyword )?(args|arguments|parameters|params|attributes):?", re.IGNORECASE)
RULE = re.compile(r"-{3,}")
FIELD = re.compile(r"[:@](?P<role>param|arg|type)\s+(?:(?P<type>[^:]+?)\s+)?(?P<name>\w+):\s*(?P<text>.*)")
GOOGLE = re.compile(r"(?:[-*]\s+)?\*{0,2}`?(?P<name>\w+)`?\s*(?:\((?P<type>.*?)\))?\s*(?::|--?\s)\s*(?P<text>.*)")
NUMPY = re.compile(r"\*{0,2}(?P<name>\w+(?:, \w+)*)(?:\s*:\s*(?P<type>.*))?(?P<text>)")


class Docstring(NamedTuple):
    # The description is all that is not about one parameter.
    description: str
    texts: dict[str, str]
    types: dict[str, str]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def read(docstring: str | None, names: Collection[str]) -> Docstring:
    lines = inspect.cleandoc(docstring or "").splitlines()
    kept: list[str] = []
    texts: dict[str, str] = {}
    types: dict[str, str] = {}
    entry, at = FIELD, 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if HEADING.fullmatch(line.strip()):
            ruled = at < len(lines) and RULE.fullmatch(lines[at].strip()) is not None
            entry, at = NUMPY if ruled else GOOGLE, at + ruled
            continue
        found = FIELD.fullmatch(line.strip()) or entry.fullmatch(line.strip())
        if not found or not all(name in names for name in found["name"].split(", ")):
            kept.append(line)
            if line.strip() and not indent(line):
                entry = FIELD
            continue
        words = [found["text"]]
        while at < len(lines) and indent(lines[at]) > indent(line) and lines[at].strip():
            words.append(lines[at].strip())
            at += 1
        for name in found["name"].split(", "):
            if found.groupdict().get("role") == "type":
                types[name] = found["text"]
                continue
            texts[name] = " ".join(words).strip()
            if found["type"]:
                types[name] = found["type"]
    return Docstring(re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip(), texts, types)
