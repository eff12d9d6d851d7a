"""A name that only a private source gives stays hidden on a page that shared sources fill."""

import shutil

import pytest

from tests.privacy.test_fails_closed import lose_all_outside_the_vault
from tests.support.agent_eyes import all_an_agent_sees
from tests.support.wiki import BARRAGE, HAVEN
from wikitend import Wiki
from wikitend.app.rename import merge, rename
from wikitend.app.sources import forget
from wikitend.core import places
from wikitend.service.routine import catch_up

WEIR = """**Quillon Weir** is a dam that makes electricity from the tides near Kestrel Haven.
Quillon Weir has a narrow door that only the keeper knows how to open.
Quillon Weir pays a yearly fee to Kestrel Haven for the use of its harbour.
"""
RAW = "raw/Diary.md"
MERGES = [("Orvane barrage", "Quillon Weir"), ("Quillon Weir", "Orvane barrage")]


def work(tended):
    tended.ws.catalog.refresh()
    catch_up(tended.ws, lambda *_: None)


def seen(tended):
    with Wiki(tended.root) as wiki:
        shown = all_an_agent_sees(wiki, "dam tides barrage", "Kestrel Haven")
    assert "five years" in shown
    return shown.lower()


def merged(tended, old, into):
    tended.drop("Tidal power", BARRAGE)
    tended.drop("A town", HAVEN)
    tended.drop("Diary", WEIR)
    page = tended.page(old)
    tended.write(page, tended.read(page) + "\nI must go there.\n")
    tended.write("wiki/Trips.md", "In May, [[Quillon Weir]].\n\nIn June, home.\n")
    work(tended)
    merge(tended.ws, old, into)
    assert "quillon" in seen(tended)


@pytest.mark.parametrize(("old", "into"), MERGES)
@pytest.mark.parametrize("then", ["delete it", "delete its page", "forget it"])
def test_a_merged_name_is_hidden_from_the_mark_on(tended, old, into, then):
    merged(tended, old, into)
    tended.edit(RAW, "title:", "private: true\ntitle:")
    assert "quillon" not in seen(tended)
    work(tended)
    assert "quillon" not in seen(tended)
    if then == "forget it":
        forget(tended.ws, tended.source("Diary"))
    else:
        (tended.root / (RAW if then == "delete it" else tended.source("Diary"))).unlink()
    assert "quillon" not in seen(tended)
    tended.ws.close()
    shutil.rmtree(places.vault_cache(tended.root))
    tended.restart()
    assert "quillon" not in seen(tended)
    work(tended)
    lose_all_outside_the_vault(tended)
    assert "quillon" not in seen(tended)


@pytest.mark.parametrize(("old", "into"), MERGES)
def test_the_name_of_a_forgotten_source_is_hidden_too(tended, old, into):
    merged(tended, old, into)
    forget(tended.ws, tended.source("Diary"))
    assert "quillon" not in seen(tended)


def test_the_page_is_shown_under_a_name_of_the_users(tended):
    merged(tended, *MERGES[0])
    tended.edit(RAW, "title:", "private: true\ntitle:")
    work(tended)
    page = rename(tended.ws, "Quillon Weir", "The dam").new
    assert "five years" in tended.ws.gate.note(page)
    assert "quillon" not in seen(tended)


def test_the_page_is_shown_once_a_shared_source_gives_its_name(tended):
    merged(tended, *MERGES[0])
    forget(tended.ws, tended.source("Diary"))
    tended.drop("News", "**Quillon Weir** is a weir on the estuary. Quillon Weir has two locks.\n")
    assert tended.ws.gate.visible(tended.page("Quillon Weir"))
