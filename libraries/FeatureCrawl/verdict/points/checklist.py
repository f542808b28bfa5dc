"""Reading a checklist as a team keeps it: tables in Markdown or pasted with tabs, among headings and prose."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from FeatureCrawl.config.base import read_text
from FeatureCrawl.model.errors import CrawlError
from FeatureCrawl.verdict.points.state import Point

_ID = re.compile(r"[^\W\d_]{1,8}(?:[-_][^\W\d_]{1,8})*[-_.]?\d+(?:[.-]\d+)*[a-z]?")
_GAPS = re.compile(
    r"(\d+\W+)?((known|open|remaining|honest|coverage)\b.*\bgaps?\b.*|gaps?\W*|gaps \W.*)", re.IGNORECASE
)
_ID_TITLES = {"id", "#", "no", "no.", "ref", "key"}
_LONGEST_TITLE = 80

Line = tuple[Literal["heading", "prose", "header", "row", "loose row"], list[str]]


def read_checklist(path: Path) -> list[Point]:
    points: dict[str, Point] = {}
    component, in_gaps = "", False
    header: list[str] = []
    for kind, cells in _lines(read_text(path)):
        at = _id_column(cells, header) if kind in ("header", "row") else None
        if kind == "loose row":
            raise CrawlError(
                f"{path}, line {cells[0]}: the row '{cells[1]}' is in no table, so it would not count:"
                " remove the blank line or the text above it, or give it a header."
            )
        if kind == "heading":
            component, in_gaps, header = cells[0], bool(_GAPS.fullmatch(cells[0])), []
        elif in_gaps and (at is None or cells[at].casefold() in points):
            text = " ".join(filter(None, cells if at is None else cells[at + 1 :]))
            for key in points.keys() & {name.casefold() for name in _ID.findall(text if at is None else cells[at])}:
                points[key] = replace(points[key], gap=text)
        elif at is not None:
            if (key := cells[at].casefold()) in points:
                raise CrawlError(f"{path} has a duplicate id, '{cells[at]}': give each point an id of its own.")
            text = next(filter(None, cells[at + 1 :]), "")
            gap = " ".join(filter(None, cells[at + 1 :])) if in_gaps else ""
            points[key] = Point(cells[at], text, component, dict(zip(header, cells, strict=False)), gap)
        elif kind == "header":
            header = cells
    if not points:
        raise CrawlError(f"{path} holds no test point: write a table whose rows start with an id such as C7.")
    return list(points.values())


def _id_column(cells: list[str], header: list[str]) -> int | None:
    titled = [at for at, title in enumerate(header[: len(cells)]) if title.casefold() in _ID_TITLES]
    return next((at for at in (*titled, *range(len(cells[:2]))) if _ID.fullmatch(cells[at])), None)


def _lines(text: str) -> Iterator[Line]:
    source = text.split("\n")
    for node in SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).walk():
        lines = source[slice(*node.map)] if not node.is_root and node.map else []
        pasted = any("\t" in line.strip() for line in lines)
        if node.type in ("paragraph", "code_block") and node.map:
            yield from _loose_rows(lines, node.map[0] + 1)
        if node.type == "tr":
            yield "header" if node.children[0].type == "th" else "row", [_text(cell) for cell in node.children]
        elif node.type in ("paragraph", "code_block", "heading") and pasted:
            yield from _pasted(lines)
        elif node.type == "heading":
            yield "heading", [_text(node)]
        elif node.type == "paragraph":
            # Pasted text has no heading marks: a short line by itself is its heading.
            if node.level == 0 and "\t" in text:
                yield from _pasted(lines)
            else:
                yield "prose", [_text(node)]


def _loose_rows(lines: list[str], first: int) -> Iterator[Line]:
    """A blank line ends a Markdown table, and makes prose of the rows after it."""
    for number, line in enumerate(lines, first):
        cells = [cell.strip(" *_`") for cell in line.strip().strip("|").split("|")]
        if len(cells) > 1 and "\t" not in line.strip() and (at := _id_column(cells, [])) is not None:
            yield "loose row", [str(number), cells[at]]


def _pasted(lines: list[str]) -> Iterator[Line]:
    first = True
    # A spreadsheet quotes a cell that holds a line break. A lone quote is just text.
    try:
        rows = list(csv.reader((f"{line}\n" for line in lines), delimiter="\t", strict=True))
    except csv.Error:
        rows = [line.split("\t") for line in lines]
    for row in rows:
        cells = [" ".join(cell.split()) for cell in row]
        if sum(map(bool, cells)) > 1:
            yield "header" if first else "row", cells
            first = False
        elif line := "".join(cells):
            titular = len(line) <= _LONGEST_TITLE and line[0].isalnum() and line[-1] not in ".!?"
            is_heading = _GAPS.fullmatch(line) or (titular and not _ID.search(line) and not line.endswith(":"))
            yield "heading" if is_heading else "prose", [line]
            first = True


def _text(node: SyntaxTreeNode) -> str:
    parts = (each.content if each.type in ("text", "code_inline") else " " for each in node.walk() if not each.children)
    return " ".join("".join(parts).split())
