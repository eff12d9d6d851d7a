"""Inputs that can grow in one way, to show that ten times the input takes ten times as long."""

from contextlib import closing
from itertools import islice

from tests.bench.speed import corpus
from tests.bench.speed.harness import own_processor_seconds
from tests.support import formats
from wikitend.app.tended_vault import TendedVault
from wikitend.core.caches import clear_caches
from wikitend.service.routine import catch_up
from wikitend.vault.setup import set_up

LEAST, SMALL = 20, 2000


def _lines(count, form):
    return "".join(form.format(name=corpus.name(n), n=n) for n in range(count))


def _table(count):
    return "| Name | Depth |\n|---|---|\n" + _lines(count, "| {name} | {n} m |\n")


# Each gives the files of a vault with that many of the thing.
INPUTS = {
    "links in a note": lambda n: {"wiki/Hub.md": _lines(n, "- [[{name}]]\n")},
    "entries in a note's table of contents": lambda n: {
        "wiki/Long.md": _lines(n, "- [{name}](#part-{n}) [[#Part {n}]]\n")
        + _lines(n, "\n## Part {n}\n\n{name} is here.\n")
    },
    "links in a source": lambda n: {
        "raw/Links.md": _lines(n, "- See [{name}](https://example.org/{n}) for the tides.\n")
    },
    "headings in a source": lambda n: {
        "raw/Parts.md": _lines(n, "## {name}\n\n{name} opened after {n} days of work.\n\n")
    },
    "rows in a source": lambda n: {"raw/Depths.md": _table(n)},
    "rows in a spreadsheet": lambda n: {
        "raw/Depths.csv": "Name,Depth\n" + _lines(n, "{name},{n}\n")
    },
    "paragraphs in an ODT file": lambda n: {
        "raw/Wall.odt": formats.opendocument("text", _lines(n, "<text:p>{name} is {n}.</text:p>"))
    },
    "sentences in one paragraph": lambda n: {
        "raw/Wall.md": _lines(n, "{name} exports {n} tonnes of salt to the north. ")
    },
    "sources": lambda n: {
        f"raw/{name}": text for name, text in islice(corpus.made_up_clips(1500), max(1, n // 100))
    },
}


def processor_seconds(root, files):
    """Returns what the first run takes on a vault of these files, without Python's start."""
    set_up(root)
    for path, content in files.items():
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    clear_caches()
    before = own_processor_seconds()
    with closing(TendedVault(root, lambda _line: None)) as ws:
        ws.catalog.refresh()
        catch_up(ws)
    return own_processor_seconds() - before
