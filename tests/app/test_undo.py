import pytest

from tests.support.wiki import BARRAGE, HAVEN, RIVAL, clip
from wikitend.app.remember import remember
from wikitend.app.rename import merge, rename
from wikitend.app.sources import forget
from wikitend.app.undo import undo
from wikitend.core.layout import DECISIONS, LOG
from wikitend.errors import UsageError


def test_undoing_an_ingest_leaves_the_clip_and_the_log_and_it_stays_out(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.drop("Kestrel Haven", HAVEN)
    vault.lint()
    clip, log = vault.read("raw/Kestrel Haven.md"), vault.read(LOG)
    assert undo(vault.ws).subject.startswith("ingest ")
    vault.catch_up()
    assert len(vault.pages("wiki/sources")) == 1
    assert vault.read("raw/Kestrel Haven.md") == clip
    assert vault.read(LOG).startswith(log)
    vault.refresh()
    vault.assert_sound()


def test_each_undo_goes_a_step_further_back(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.drop("Kestrel Haven", HAVEN)
    undo(vault.ws)
    vault.refresh()
    undo(vault.ws)
    assert vault.pages("wiki/sources") == vault.pages() == []
    with pytest.raises(UsageError, match="no change to undo"):
        undo(vault.ws)


def test_undoing_a_forget_restores_the_pages_around_what_came_since(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.drop("Kestrel Haven", HAVEN)
    before = vault.files()
    forget(vault.ws, "raw/Orvane barrage.md")
    undo(vault.ws)
    assert vault.files() == before
    forgotten = forget(vault.ws, "raw/Orvane barrage.md")
    vault.drop("Rival", RIVAL)
    undo(vault.ws, forgotten.id[:8])
    vault.catch_up()
    text = vault.read(vault.page("Orvane barrage"))
    assert "five years" in text
    assert "carries a road" in text
    vault.assert_sound()


def test_later_edits_stay_even_on_the_next_line(vault):
    vault.save({"wiki/Port.md": "- one\n- [[Nowhere]]\n- three\n"}).lint()
    vault.tick("Keep the words")
    vault.write("wiki/Port.md", "- one, edited\n- Nowhere\n- new\n- three\n")
    undo(vault.ws)
    assert vault.read("wiki/Port.md") == "- one, edited\n- [[Nowhere]]\n- new\n- three\n"


def test_an_undo_that_would_overwrite_an_edit_is_refused(vault):
    vault.save({"wiki/Port.md": "[[Nowhere]]\n"}).lint()
    vault.tick("Keep the words")
    vault.write("wiki/Port.md", "Nowhere fast\n")
    with pytest.raises(UsageError, match=r"same lines of wiki/Port\.md"):
        undo(vault.ws)
    assert vault.read("wiki/Port.md") == "Nowhere fast\n"


def test_an_earlier_decision_is_undone_without_the_later_one(vault):
    vault.save({"wiki/Port.md": "[[Nowhere]]\n"}).lint()
    vault.tick("Leave the link")
    vault.tick("Leave it unlinked")
    vault.tick("Undo: dismiss Port links")
    assert "Nowhere" not in vault.read(DECISIONS)
    assert [finding.kind for finding in vault.lint()] == ["broken-link"]


def test_undoing_a_rename_takes_later_words_and_links_along(vault):
    vault.save({"wiki/Tides.md": "Up.\n\nDown.\n", "Diary.md": "[[Tides]]\n"})
    rename(vault.ws, "Tides", "Sea level")
    vault.save({"wiki/Sea level.md": vault.read("wiki/Sea level.md") + "Again.\n"})
    vault.save({"Later.md": "[[Sea level]]\n"})
    undo(vault.ws)
    assert vault.read("wiki/Tides.md") == "Up.\n\nDown.\nAgain.\n"
    assert vault.read("Diary.md") == vault.read("Later.md") == "[[Tides]]\n"
    vault.assert_sound()


def test_undoing_a_rename_does_not_double_a_page_that_was_renamed_again(vault):
    vault.save({"wiki/Tides.md": "Up.\n\nDown.\n"})
    rename(vault.ws, "Tides", "Sea level")
    first = vault.head().strip()
    rename(vault.ws, "Sea level", "Water")
    with pytest.raises(UsageError, match="renamed or deleted since"):
        undo(vault.ws, first)
    assert not vault.exists("wiki/Tides.md")


@pytest.mark.parametrize("commit", ["abcdef12", "HEAD", ""])
def test_an_unknown_commit_is_named(vault, commit):
    with pytest.raises(UsageError, match="no commit"):
        undo(vault.ws, commit)


def test_undoing_the_memory_that_made_a_page_keeps_the_later_one(vault):
    first = remember(vault.ws, "The billing service is called payments.")
    remember(vault.ws, "Staging runs in Oslo.")
    undo(vault.ws, first.commit)
    assert vault.said(first.path, "m") == ["Staging runs in Oslo."]
    assert vault.ws.catalog.note(first.path).type == "memory"


def test_undoing_a_merge_follows_a_renamed_source_and_leaves_a_forgotten_one_out(vault):
    vault.drop("Tidal power", BARRAGE)
    vault.drop("Quillon report", RIVAL)
    vault.drop("A town", HAVEN)
    merge(vault.ws, "Orvane barrage", "Kestrel Haven")
    merged = vault.head().strip()
    rename(vault.ws, vault.source("Tidal power"), "Tides")
    forget(vault.ws, vault.source("Quillon report"))
    undo(vault.ws, merged)
    text = vault.read(vault.page("Orvane barrage"))
    assert "Quillon" not in text and "five years" in text
    assert "Drawn from [[wiki/sources/Tides" in text
    assert "five years" not in vault.read(vault.page("Kestrel Haven"))
    vault.assert_sound()


def test_a_forgotten_source_that_was_clipped_again_is_not_brought_back_beside_itself(vault):
    vault.drop("Tidal power", BARRAGE)
    rename(vault.ws, vault.source("Tidal power"), "Tides")
    forget(vault.ws, "wiki/sources/Tides.md")
    forgotten = vault.head().strip()
    vault.save({"raw/Again.md": clip("Tidal power", BARRAGE + "\nIt has a lock for boats.\n")})
    with pytest.raises(UsageError, match="read again since"):
        undo(vault.ws, forgotten)
    assert len(vault.ws.catalog.knowledge.sources()) == 1
