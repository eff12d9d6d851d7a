"""What left the wiki by mistake is offered back in the review note."""

import pytest

from tests.support.wiki import BARRAGE, HAVEN, RIVAL, clip
from wikitend.core import layout
from wikitend.core.decision import IGNORED, REMOVED, record
from wikitend.markdown.properties import with_properties
from wikitend.plans.user_deletions import addresses_in

PAINTED = BARRAGE + "\nThe Orvane barrage is painted white every spring.\n"


def facts(vault):
    return {page: sorted(vault.said(page, "df")) for page in vault.pages()}


def move_out(vault, page):
    """As Obsidian does, with every link rewritten."""
    moved = f"Reading/{layout.stem(page)}.md"
    vault.write(moved, vault.read(page))
    (vault.root / page).unlink()
    for note in vault.pages(layout.WIKI):
        vault.write(note, vault.read(note).replace(page[:-3], moved[:-3]))
    return moved


@pytest.mark.parametrize("loses_cache", [False, True])
def test_source_page_moved_out_of_the_wiki_is_asked_about(vault, loses_cache):
    were = facts(vault.with_dispute())
    move_out(vault, page := vault.source("Orvane barrage"))
    if loses_cache:
        vault.lose_cache()
    vault.catch_up()
    vault.refresh()
    assert facts(vault) == were and not vault.ws.decisions.all(IGNORED)
    vault.tick("Move back")
    vault.catch_up()
    assert facts(vault) == were and vault.exists(page) and "has left" not in vault.note
    vault.assert_sound()


def test_source_page_may_stay_outside_without_its_facts(vault):
    moved = move_out(vault.with_dispute(), vault.source("Orvane barrage"))
    text = vault.read(moved)
    vault.catch_up()
    vault.refresh()
    vault.tick("Leave as moved")
    vault.catch_up()
    vault.refresh()
    assert "five years" not in str(facts(vault)) and vault.read(moved) == text
    assert len(vault.pages(layout.SOURCES)) == 2 and "has left" not in vault.note


def ban_as_the_first_release_did(vault, page, saved):
    lost = addresses_in(vault.read(page)) - addresses_in(saved)
    vault.write(page, saved)
    vault.git("commit", "-m", "edit: a page\n\nWikitend-Action: edit", page)
    lines = (
        f"- 2027-01-02 Keep a fact that you deleted off {layout.stem(page)}. {record(REMOVED, a)}\n"
        for a in lost
    )
    vault.write(layout.DECISIONS, vault.read(layout.DECISIONS) + "".join(lines))
    vault.git("commit", "-am", "follow: a page\n\nWikitend-Action: follow")
    vault.catch_up()
    vault.refresh()


@pytest.mark.parametrize("on_source_page", [False, True])
def test_facts_banned_after_a_stale_save_are_offered_back(vault, on_source_page):
    vault.drop("Orvane barrage", BARRAGE)
    topic = vault.page("Orvane barrage")
    vault.delete_line(topic, "five years")
    vault.catch_up()
    page = vault.source("Orvane barrage") if on_source_page else topic
    opened = vault.read(page)
    vault.drop("Orvane barrage", PAINTED)
    ban_as_the_first_release_did(vault, page, opened + "\nMy remark.\n")
    assert "painted" not in vault.read(topic) and "1 fact was lost" in vault.note
    vault.tick("Bring the facts back")
    vault.catch_up()
    assert "painted" in vault.read(topic) and "five years" not in vault.read(topic)
    assert "My remark." in vault.read(page)


def test_deliberate_deletions_are_not_offered_back(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.drop("Rival", RIVAL)
    vault.delete_line(vault.page("Orvane barrage"), "carries a road")
    vault.catch_up()
    vault.refresh()
    assert vault.ws.decisions.all(REMOVED) and "old copy" not in vault.note


def test_clip_that_another_text_withdrew_is_offered_back(vault):
    url = "https://mail.example.org/"
    vault.drop("Kestrel Haven", HAVEN, url=url)
    vault.write("raw/First mail.md", clip("Orvane barrage", BARRAGE, url))
    vault.ws.catalog.refresh()
    page, digest = (
        vault.source("Kestrel Haven"),
        vault.ws.catalog.raw_file("raw/First mail.md").digest,
    )
    vault.write(page, with_properties(vault.read(page), {"earlier": [digest]}))
    vault.catch_up()
    vault.refresh()
    assert len(vault.pages(layout.SOURCES)) == 1
    vault.tick("a source of its own")
    vault.catch_up()
    vault.refresh()
    assert len(vault.pages(layout.SOURCES)) == 2 and "different text" not in vault.note
