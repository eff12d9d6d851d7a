"""A small vault from the clips beside this file. Their facts are true but for one planted error:
"A mixtape for the stars" gives the Golden Record 59 languages, where it has 55.
"""

import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from msgspec import Struct

from wikitend.app.review import open_findings
from wikitend.app.tended_vault import TendedVault
from wikitend.core import layout, places
from wikitend.core.config import change_vault_settings
from wikitend.core.finding import Finding
from wikitend.core.hit import Hit
from wikitend.errors import UsageError
from wikitend.vault.setup import set_up

CLIPS = Path(__file__).parent / "clips"
QUERY = "languages on the Golden Record"
SHOWN_TOPIC = "Saturn"


class Demo(Struct, frozen=True):
    vault: str
    pages: list[str]
    shown_page: str
    query: str
    hits: list[Hit]
    findings: list[Finding]


def build_demo(
    root: Path, report: Callable[[str], None], catch_up: Callable[[TendedVault], None]
) -> Demo:
    """Makes the demo's vault. `catch_up` does all its pending work, as `run --once` does."""
    if root.is_dir() and any(place.name != ".DS_Store" for place in root.iterdir()):
        raise UsageError(f"{root} is not empty; name a new folder for the demo.")
    set_up(root, afresh=True)
    # A first look costs nothing and sends nothing, even where a key is set.
    change_vault_settings(root, editor="offline")
    for clip in CLIPS.glob("*.md"):
        shutil.copyfile(clip, root / layout.RAW / clip.name)
    with closing(TendedVault(root, report)) as ws:
        ws.vault.commit_edits([places.MARKER])
        ws.catalog.refresh()
        catch_up(ws)
        findings = open_findings(ws)
        pages = [note.path for note in ws.catalog.notes(layout.WIKI) if layout.is_page(note.path)]
        topics = [page for page in pages if not layout.within(page, layout.SOURCES)]
        shown = next((page for page in topics if layout.stem(page) == SHOWN_TOPIC), pages[0])
        return Demo(str(root), pages, shown, QUERY, ws.catalog.search(QUERY, 3), findings)
