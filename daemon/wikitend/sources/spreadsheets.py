"""Reads CSV files and workbooks: a description of each table, then its header and its rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, islice

from wikitend.core.document import Block
from wikitend.core.wording import counted
from wikitend.errors import Unreadable
from wikitend.sources.content import MAX_ROWS, Content, check_row_count, decode, open_archive
from wikitend.sources.running_text import squeeze
from wikitend.sources.table_rows import has_no_numbers, header_block, row_block

Row = list[str]

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 50
_COLUMNS_NAMED = 40
_TOTAL = re.compile(r"(?:(?:grand )?totals?|sum|summe|gesamt|итого|合计|合計|합계):?", re.I)


def read_csv(data: bytes) -> Content:
    """Reads a table whose cells are parted by tabs, semicolons, commas or bars."""
    text = decode(data)
    if declared := re.match(r'"?sep=(.)"?\n', text):  # Excel's own first line.
        text = text[declared.end() :]
    csv.field_size_limit(len(text) + 1)
    delimiter = declared[1] if declared else max(_DELIMITERS, key=lambda each: _fit(text, each))
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return Content(list(_sheet(rows, "")), form="table")
    except csv.Error as error:
        raise Unreadable(
            f"A quote is misplaced or never closed (line {rows.line_num}); correct it."
        ) from error


def _fit(text: str, delimiter: str) -> tuple[bool, int, int]:
    """Scores a delimiter. The right one parts the most rows into the same number of cells."""
    rows = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(rows, _SAMPLE_ROWS) if row)
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return width > 1, count, width


def read_workbook(data: bytes) -> Content:
    """Reads each visible sheet's cells as they are shown, in their number formats."""
    from wikitend.sources import office, ooxml, opendocument

    content, name, is_ods = Content([]), "", False
    if data.startswith(b"PK"):
        archive = open_archive(data)
        is_ods = "content.xml" in archive.namelist()
        marked = opendocument.marked_document if is_ods else ooxml.marked_workbook
        data, content, name = marked(archive)
    sheets: dict[str, list[Block]] = {}
    for block in office.parse(data, "ods" if is_ods else "xlsx").blocks:
        if block.kind == "heading":  # A workbook's only sheet gets none.
            name = office.text_of(block.content or ())
        elif block.table and (blocks := list(_sheet(office.grid_texts(block.table), name))):
            sheets[name] = blocks
    if any(sheets):
        opening = f"The workbook has {counted(len(sheets), 'sheet')}: {', '.join(sheets)}."
        content.blocks.append(Block("paragraph", opening))
    content.blocks += (block for blocks in sheets.values() for block in blocks)
    content.form = "table"
    return content


def _sheet(values: Iterable[Row], name: str) -> Iterator[Block]:
    written = list(map(tuple, islice(values, MAX_ROWS + 1)))
    check_row_count(len(written))
    rows = [list(map(squeeze, row)) for row in written]
    headings = (name,) if name else ()
    tables = [table for stacked in _stacked(rows) for table in _side_by_side(stacked)]
    for number, table in enumerate(tables, 1):
        subject = "The table" if len(tables) == 1 else f"Table {number}"
        yield from _table(table, f"{subject} in sheet {name}" if name else subject, headings)


def _filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row) if cell]


def _stacked(rows: list[Row]) -> list[list[Row]]:
    """Parts tables that stand above each other: after a gap, a header over other columns."""
    tables: list[list[Row]] = []
    columns: set[int] = set()
    after_gap = False
    for row in rows:
        if filled := set(_filled(row)):
            moved = after_gap and len(columns) > 1 and not filled <= columns
            if not tables or (moved and len(filled) > 1 and has_no_numbers(row)):
                tables.append([])
                columns = set()
            tables[-1].append(row)
            columns |= filled
        after_gap = not filled
    return tables


def _side_by_side(rows: list[Row]) -> list[list[Row]]:
    """Parts tables that stand beside each other: beyond a gap, cells that start on another row."""
    top = {column: n for n, row in reversed(list(enumerate(rows))) for column in _filled(row)}
    groups = groupby(range(max(top) + 1), top.__contains__)
    spans = [list(columns) for filled, columns in groups if filled]
    if len({min(map(top.__getitem__, span)) for span in spans}) == 1 or min(map(len, spans)) < 2:
        return [rows]
    parts = ([row[span[0] : span[-1] + 1] for row in rows] for span in spans)
    return [list(filter(any, part)) for part in parts]


def _table(rows: list[Row], subject: str, headings: tuple[str, ...]) -> Iterator[Block]:
    widths = sorted(len(_filled(row)) for row in rows[:_SAMPLE_ROWS])
    usual = widths[len(widths) // 2]
    # Titles and notes above the header fill few cells.
    start = next(n for n, row in enumerate(rows) if len(_filled(row)) * 2 > usual)
    header = rows[start] if has_no_numbers(rows[start]) and len(rows) > start + 1 else []
    body = rows[start + 1 :] if header else rows[start:]
    if header and _names_groups(header, body):
        groups: Iterable[str] = accumulate(header, lambda before, name: name or before)
        header = [
            f"{group} {name}".strip() for group, name in zip(groups, body.pop(0), strict=True)
        ]
    below = []
    while len(body) > 1 and _is_footer(body[-1], usual):
        below.append(body.pop())
    columns = sorted({column for row in rows[start:] for column in _filled(row)})
    size = f"{subject} has {counted(len(body), 'row')} and {counted(len(columns), 'column')}"
    names = list(filter(None, header))
    if len(names) > _COLUMNS_NAMED:
        names[_COLUMNS_NAMED:] = ["and others"]
    yield Block("paragraph", f"{size}: {', '.join(names)}." if names else f"{size}.", headings)
    for row in [*rows[:start], *reversed(below)]:
        yield Block("caption", " ".join(filter(None, row)), headings)

    def cells(row: Row) -> tuple[str, ...]:
        return tuple(row[column] if column < len(row) else "" for column in columns)

    place, named = Block("table", "", headings), cells(header) if header else ()
    if header:
        yield header_block(named, place)
    for row in body:
        yield row_block(cells(row), named, place)


def _names_groups(header: Row, body: list[Row]) -> bool:
    """Says whether the header only names groups of columns, and the row below names each one."""
    if len(body) < 2 or len(header) != len(body[0]):
        return False
    has_gaps = not {*_filled(body[0])} <= {*_filled(header)}
    return has_gaps and has_no_numbers(body[0]) and not has_no_numbers(body[1])


def _is_footer(row: Row, usual_width: int) -> bool:
    is_note = usual_width > 2 and _filled(row) == [0] and not re.fullmatch(r"[\w-]+", row[0])
    return is_note or bool(_TOTAL.fullmatch(row[0]))
