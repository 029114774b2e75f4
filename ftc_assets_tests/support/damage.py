"""The ways in which a download goes bad, and those in which a good one merely looks different."""

import csv
import io
import json
import re

from ftc_assets.fetching.sample import zipped
from ftc_assets.reading.files import decode
from ftc_assets_tests.support.publishers import Answer

WEB_PAGE = b"<!DOCTYPE html><html><head><title>Down for maintenance</title></head><body>Back soon.</body></html>"


def largest_table(reply):
    """The sample file that holds the reply's records."""
    return reply.file if reply.file.is_file() else max(_files(reply), key=lambda file: file.stat().st_size)


def is_text(reply):
    return b"\0" not in largest_table(reply).read_bytes()


def rewritten(reply, change):
    """The reply's body, with its table changed."""
    table = largest_table(reply)
    content = change(table.read_bytes())
    if not reply.zip:
        return content
    if reply.file.is_file():
        return zipped({table.name: content})
    files = {file: content if file == table else file.read_bytes() for file in _files(reply)}
    return zipped({file.relative_to(reply.file).as_posix(): body for file, body in files.items()})


def heading(reply, layout, column):
    """How the reply's table spells one of the layout's columns."""
    words = re.split(r'["\t\r\n,<>]', decode(largest_table(reply).read_bytes()))
    return next(word for word in words if column in layout.locate([word]))


def renamed(heading):
    pattern = rb"(?<![\w.])" + re.escape(heading.lstrip("\ufeff").encode()) + rb"(?![\w.])"
    return lambda content: re.sub(pattern, b"Something else", content)


def failing_answers(reply):
    """By name: the answer, and words that the error must hold."""
    body = reply.body()
    return {
        "empty file": (Answer(b""), "empty|something other than JSON"),
        "broken zip": (Answer(zipped({"data.csv": body})[:-40]), "zip|workbook|something other than JSON"),
        "dropped connection": (Answer(body, hang_up_after=len(body) // 2), "dropped the connection"),
        "web page": (Answer(WEB_PAGE), "HTML page"),
        "404": (Answer(b"Not found", 404), "404"),
        "500": (Answer(b"Oops", 500), "500"),
    }


def cuts(reply):
    """By name: a change that loses records, and words that the error must hold."""
    lost = "shrank|cut short|no records|is empty|broken|expected format|something other than JSON"
    return {
        "header only": (lambda content: content.splitlines(keepends=True)[0], lost),
        "cut at a row": (lambda content: content[: content.index(b"\n", _middle(content)) + 1], lost),
        "cut inside a row": (lambda content: content[: content.index(b"\n", _middle(content)) - 9], lost),
    }


def resaved(change_rows=list, delimiter=",", encoding="utf-8"):
    """Saves a table again, with its rows (the header first) changed."""

    def change(content):
        text = decode(content)
        if text.startswith("["):
            records = json.loads(text)
            rows = [list(records[0]), *(["" if value is None else value for value in r.values()] for r in records)]
        else:
            rows = list(csv.reader(io.StringIO(text, newline="")))
        saved = io.StringIO()
        csv.writer(saved, delimiter=delimiter).writerows(change_rows(rows))
        return saved.getvalue().encode(encoding)

    return change


def mix_ups(records):
    """By name: a change that keeps the size of the table of these records, and words that the error must hold."""
    names, numbers = {r["name"] for r in records}, {r["id"].rpartition("-")[2].lstrip("0") for r in records}

    def with_column(holding, change):
        def change_rows(rows):
            header, *body = (row for row in rows if row)
            at = max(range(len(header)), key=lambda at: sum(str(row[at]).lstrip("0") in holding for row in body))
            cells = change([str(row[at]) for row in body])
            return [header, *([*row[:at], cell, *row[at + 1 :]] for row, cell in zip(body, cells, strict=True))]

        return resaved(change_rows)

    def renumbered(cell):
        return re.sub(r"\d(?=\d\d\D*$)", lambda digit: str((int(digit[0]) + 5) % 10), cell)

    return {
        "every id new": (with_column(numbers, lambda cells: list(map(renumbered, cells))), "no longer lists"),
        "every name new": (with_column(names, lambda cells: [f"Not {cell}" for cell in cells]), "renames"),
        "names a row out": (with_column(names, lambda cells: cells[1:] + cells[:1]), "renames|moved between ids"),
    }


HARMLESS_CHANGES = {
    "reordered columns": resaved(lambda rows: [row[::-1] for row in rows]),
    "extra column": resaved(lambda rows: [["Added", *row] for row in rows]),
    "repeated rows": resaved(lambda rows: rows + rows[1:]),
    "title and empty rows": resaved(lambda rows: [["The register"], [], rows[0], [""] * len(rows[0]), *rows[1:], []]),
    "header in capitals": resaved(lambda rows: [[name.upper() for name in rows[0]], *rows[1:]]),
    "byte-order mark": resaved(encoding="utf-8-sig"),
    "UTF-16": resaved(delimiter="\t", encoding="utf-16"),
    "semicolons": resaved(delimiter=";"),
}


def _files(reply):
    return sorted(path for path in reply.file.rglob("*") if path.is_file())


def _middle(content):
    header = content.index(b"\n")
    return header + (len(content) - header) // 2
