"""A save is compared with the version that it was made from, which may be an old one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.review import Reviewed
from tests.support.wiki import BARRAGE, HAVEN, RIVAL
from wikitend.app.agent_files import append, write
from wikitend.app.remember import remember
from wikitend.app.rename import rename
from wikitend.app.sources import forget
from wikitend.core import layout
from wikitend.core.decision import IGNORED, REMOVED
from wikitend.markdown.revert import merged_lines
from wikitend.markdown.splice import Page

MINE = "\nI walked across it in May.\n"
PAINTED = BARRAGE + "\nThe Orvane barrage is painted white every spring.\n"


@pytest.fixture
def wiki(tmp_path):
    wiki = Reviewed(tmp_path / "vault")
    wiki.drop("Orvane barrage", BARRAGE)
    yield wiki
    wiki.ws.close()


def source_page(wiki):
    return wiki.ws.catalog.knowledge.sources_like(raw="raw/Orvane barrage.md")[0].path


@pytest.mark.parametrize("meanwhile", ["nothing", "backup", "lost cache", "crlf"])
@pytest.mark.parametrize("typed", [MINE, ""])
def test_old_copy_of_a_topic_page_loses_no_fact(wiki, meanwhile, typed):
    page = wiki.page("Orvane barrage")
    opened = wiki.read(page)
    wiki.drop("Tidal dams", RIVAL)
    facts = wiki.said(page)
    wiki.write(page, (opened + typed).replace("\n", "\r\n" if meanwhile == "crlf" else "\n"))
    if meanwhile in ("backup", "lost cache"):
        wiki.git("commit", "-am", "vault backup")
    if meanwhile == "lost cache":
        wiki.lose_cache()
    wiki.catch_up()
    assert wiki.said(page) == facts and typed.strip() in wiki.read(page)
    assert not typed or wiki.read(page).splitlines()[-2:] == ["", typed.strip()]
    assert "sources: 2" in wiki.read(page) and not wiki.ws.decisions.all(REMOVED)
    wiki.assert_sound()


def test_editor_that_never_reloads_loses_nothing_and_its_deletions_count(wiki):
    page = wiki.page("Orvane barrage")
    opened = wiki.read(page)
    wiki.drop("Tidal dams", RIVAL)
    wiki.write(page, opened + MINE)
    wiki.drop("Orvane barrage", PAINTED)
    wiki.write(page, opened + MINE + "\nAnd again in June.\n")
    wiki.delete_line(page, "five years")
    wiki.catch_up()
    wiki.drop("Kestrel Haven", HAVEN)
    text = wiki.read(page)
    assert all(text.count(said) == 1 for said in ("in May", "in June", "a road", "painted white"))
    assert "five years" not in text and len(wiki.ws.decisions.all(REMOVED)) == 1


def test_footnotes_of_an_old_copy_keep_their_meaning(wiki):
    page = wiki.page("Orvane barrage")
    opened = wiki.read(page)
    number = len(list(Page(opened).footnotes)) + 1
    wiki.drop("Tidal dams", RIVAL)
    forget(wiki.ws, "raw/Orvane barrage.md")
    wiki.write(page, f"{opened}\nI agree.[^1] I went.[^{number}]\n\n[^{number}]: In May.\n")
    wiki.catch_up()
    saved = Page(wiki.read(page))
    (mine,) = (piece.text for piece in saved.pieces if "I agree" in piece.text)
    cited, own = (note.body for note in saved.footnotes.of(mine))
    assert "Orvane barrage" in cited and own == "In May."
    (road,) = (piece for piece in saved.blocks("df") if "a road" in piece.body)
    assert road.ours and "Tidal dams" in saved.footnotes.of(road.body)[0].body


def test_deleting_every_new_fact_on_purpose_is_respected(wiki):
    page = wiki.page("Orvane barrage")
    old = wiki.said(page)
    wiki.drop("Tidal dams", RIVAL)
    for said in {*wiki.said(page)} - {*old}:
        wiki.delete_line(page, said)
    wiki.write(page, wiki.read(page) + MINE)
    wiki.catch_up()
    wiki.drop("Orvane barrage", PAINTED)
    assert "carries a road" not in wiki.read(page) and "painted white" in wiki.read(page)


def test_old_copy_of_a_source_page_loses_no_claim(wiki):
    page = source_page(wiki)
    opened = wiki.read(page)
    wiki.drop("Orvane barrage", PAINTED)
    wiki.write(page, opened + MINE)
    wiki.catch_up()
    assert "painted white" in wiki.read(page) and MINE in wiki.read(page)
    assert "painted white" in wiki.read(wiki.page("Orvane barrage"))
    wiki.assert_sound()


def test_old_copy_of_a_memory_page_loses_no_memory(wiki):
    page = remember(wiki.ws, "The shop opens at nine.").path
    opened = wiki.read(page)
    remember(wiki.ws, "Invoices go out on Fridays.")
    wiki.write(page, opened + MINE)
    wiki.catch_up()
    assert "Fridays" in wiki.read(page) and MINE in wiki.read(page)


def test_newest_memory_can_be_deleted_and_a_line_typed_afterwards(wiki):
    page = remember(wiki.ws, "The shop opens at nine.").path
    remember(wiki.ws, "Invoices go out on Fridays.")
    wiki.delete_line(page, "Fridays")
    wiki.refresh()
    wiki.write(page, wiki.read(page) + MINE)
    wiki.catch_up()
    assert "Fridays" not in wiki.read(page)


@pytest.mark.parametrize("change", [append, write])
def test_editing_the_newest_line_is_no_old_copy(wiki, change):
    note = write(wiki.ws, "wiki/syntheses/Plan.md", "First we survey the site.")
    text = "Then we dig the trench."
    change(wiki.ws, note.path, text, *([note.version] if change is write else []))
    wiki.edit(note.path, "the trench.", "the trench by hand.")
    edited = wiki.read(note.path)
    wiki.catch_up()
    assert wiki.read(note.path) == edited


@pytest.mark.parametrize("note", [layout.INDEX, layout.LOG])
def test_old_copy_of_the_index_or_log_loses_no_entry(wiki, note):
    opened = wiki.read(note)
    wiki.drop("Kestrel Haven", HAVEN)
    entries = wiki.said(note, "ig")
    wiki.write(note, opened + MINE)
    wiki.catch_up()
    assert wiki.said(note, "ig")[: len(entries)] == entries and MINE in wiki.read(note)


def test_old_copy_of_the_decisions_takes_none_back(wiki):
    opened = wiki.read(layout.DECISIONS)
    forget(wiki.ws, "raw/Orvane barrage.md")
    wiki.write(layout.DECISIONS, opened + MINE)
    wiki.catch_up()
    assert wiki.ws.decisions.all(IGNORED) and not wiki.ws.catalog.knowledge.sources()


def test_old_copy_of_the_users_own_note_keeps_a_renamed_link(wiki):
    opened = "# Trips\n\nSee [[wiki/entities/Orvane barrage]].\n"
    wiki.save({"Trips.md": opened})
    rename(wiki.ws, wiki.page("Orvane barrage"), "Orvane dam")
    wiki.write("Trips.md", opened + MINE)
    wiki.catch_up()
    assert wiki.read("Trips.md") == opened.replace("barrage", "dam") + MINE


def test_old_copy_of_a_forgotten_sources_page_does_not_bring_it_back(wiki):
    page = source_page(wiki)
    opened = wiki.read(page)
    forget(wiki.ws, page)
    wiki.write(page, opened + MINE)
    wiki.catch_up()
    assert MINE.strip() in wiki.read(page) and not wiki.ws.catalog.knowledge.sources()
    assert wiki.pages() == []


def test_strike_can_be_taken_off_by_hand(vault):
    vault.with_dispute().refresh()
    (page,) = (path for path in vault.pages(layout.SOURCES) if "Rival" in path)
    unstruck = vault.read(page)
    vault.tick("Keep 1966")
    assert "~~" in vault.read(page)
    vault.write(page, unstruck)
    vault.catch_up()
    assert "~~" not in vault.read(page)


edits = st.lists(st.tuples(st.sampled_from(["add", "drop", "change"]), st.integers(0, 7)))


def edited(lines, steps, side):
    lines = list(lines)
    for number, (step, at) in enumerate(steps):
        new = [] if step == "drop" else [f"{side * 12} {number}\n"]
        lines[at : at + (step != "add")] = new
    return lines


@given(edits, edits)
def test_merge_keeps_what_either_side_added_and_nothing_that_the_user_deleted(ours, theirs):
    base = [f"line {number}\n" for number in range(8)]
    our_lines, their_lines = edited(base, ours, "o"), edited(base, theirs, "t")
    lines = merged_lines(*map("".join, (base, our_lines, their_lines))).splitlines(keepends=True)
    assert {*our_lines, *their_lines} - {*base} <= {*lines}
    assert not ({*base} - {*their_lines}) & {*lines} and len(lines) == len({*lines})
