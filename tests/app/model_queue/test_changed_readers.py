"""An unchanged file that a newer reader reads differently keeps its page and its decisions."""

import shutil

import pytest

from tests.support.claude_vault import town_clip
from tests.support.wiki import clip
from wikitend.app.sources import forget
from wikitend.core import places
from wikitend.sources import block_builder
from wikitend.vault import blobs

TEXT = "Arden is a harbour town. Arden has a pond of 10<sup>6</sup> litres behind the quay."


@pytest.fixture
def upgrade(monkeypatch):
    """Until it is called, the reader flattens exponents, as version 0.1 did in a PDF."""
    raised = block_builder.raised
    monkeypatch.setattr(block_builder, "raised", str)

    def upgrade(vault):
        monkeypatch.setattr(block_builder, "raised", raised)
        vault.ws.close()
        shutil.rmtree(places.vault_cache(vault.root))
        vault.restart()
        vault.catch_up()

    return upgrade


def test_a_models_page_waits_for_a_tick_and_keeps_the_users_words(server, vault, upgrade):
    vault.save({"raw/Arden.md": town_clip("Arden", TEXT)})
    page = vault.source("Arden")
    vault.save({page: vault.read(page) + "\nI was there in May.\n"})
    asked = len(server.requests)
    upgrade(vault)
    assert (len(server.requests), "106 litres" in vault.read(page)) == (asked, True)
    [offer] = vault.findings()
    assert "read Arden.md again" in offer.message
    vault.tick("Read now")
    vault.catch_up()
    assert "10⁶ litres" in vault.read(page) and "106" not in " ".join(vault.said(page))
    assert "I was there in May." in vault.read(page)
    assert vault.findings() == []


def test_a_file_that_the_user_changed_is_read_without_asking(vault, upgrade):
    vault.save({"raw/Arden.md": town_clip("Arden", TEXT)})
    vault.edit("raw/Arden.md", "quay", "mill")
    upgrade(vault)
    assert "10⁶ litres behind the mill" in vault.read(vault.source("Arden"))


def test_a_save_during_the_commit_is_not_taken_for_a_new_reader(vault, monkeypatch):
    store_file, saves = blobs.store_file, [town_clip("Arden", TEXT.replace("quay", "mill"))]

    def save_first(repo, path, *rest):
        if path == "raw/Arden.md" and saves:
            vault.write(path, saves.pop())
        return store_file(repo, path, *rest)

    monkeypatch.setattr(blobs, "store_file", save_first)
    vault.save({"raw/Arden.md": town_clip("Arden", TEXT)})
    assert "behind the mill" in vault.read(vault.source("Arden"))
    assert len(vault.git("log", "--format=%H", "--grep=^ingest: ").split()) == 1


def test_a_forgotten_source_stays_out_even_if_it_has_moved(server, vault, upgrade):
    vault.save({"raw/Arden.md": town_clip("Arden", TEXT)})
    forget(vault.ws, "raw/Arden.md")
    (vault.root / "raw/Arden.md").rename(vault.root / "raw/Moved.md")
    asked = len(server.requests)
    upgrade(vault)
    assert (len(server.requests), vault.editors(), vault.findings()) == (asked, {}, [])


def test_an_older_clip_does_not_replace_the_newer(tended, upgrade):
    shared = "Arden is a harbour town with a stone quay, a fish market and a tide mill.\n\n" * 3
    tended.save({"raw/Arden.md": clip("Arden", shared + TEXT)})
    tended.save({"raw/Arden 1.md": clip("Arden", f"{shared}Arden has no pond any more.")})
    upgrade(tended)
    assert [source.raw for source in tended.ws.catalog.knowledge.sources()] == ["raw/Arden 1.md"]


def test_an_offline_page_is_brought_up_to_date_by_itself(tended, upgrade):
    tended.drop("Arden", TEXT)
    page = tended.source("Arden")
    tended.save({page: tended.read(page) + "\nI was there in May.\n"})
    upgrade(tended)
    assert "10⁶ litres" in tended.read(page) and "I was there in May." in tended.read(page)
    tended.assert_sound()
