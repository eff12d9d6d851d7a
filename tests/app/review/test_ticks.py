import shutil

import pytest

from tests.support.review import ring
from tests.support.wiki import BARRAGE, HAVEN, RIVAL
from wikitend.app import review
from wikitend.core import places
from wikitend.core.layout import DECISIONS, LOG, REVIEW
from wikitend.errors import Paused, UsageError
from wikitend.markdown.checklist import items_in, ticks_in
from wikitend.pages.review_note import OTHER_NOTES_PART, PAGES_PART, part_for


@pytest.fixture
def typo(vault):
    vault.save(
        ring("Estuary", "Lighthouse") | {"wiki/Estuary.md": "[[Lighthouse]], [[Lighthuose]]\n"}
    )
    vault.lint()
    return vault


def test_a_tick_and_the_clearing_of_its_item_are_one_commit(typo):
    typo.tick("Link to Lighthouse")
    assert typo.read("wiki/Estuary.md") == "[[Lighthouse]], [[Lighthouse]]\n"
    assert "###" not in typo.note
    assert typo.actions(2) == ["review", "edit"]
    assert {REVIEW, "wiki/Estuary.md"} <= set(typo.ws.vault.history(1)[0].paths)
    assert typo.apply() == 0
    typo.assert_sound()


def test_the_undo_box_of_a_tick_brings_back_the_page_and_its_finding(typo):
    before = typo.files()
    typo.tick("Link to Lighthouse")
    typo.tick("Undo: Mend the link")
    assert typo.files() == before
    assert "Link to Lighthouse" in typo.note
    typo.tick("Redo: Mend the link")
    assert "Lighthuose" not in typo.read("wiki/Estuary.md")


@pytest.mark.parametrize("state", "-?/>")
def test_only_x_approves(typo, state):
    typo.mark("Link to Lighthouse", state=state)
    assert typo.apply() == 0
    assert "Lighthuose" in typo.read("wiki/Estuary.md")


def test_ticks_that_exclude_each_other_apply_nothing_and_say_why(typo):
    typo.mark("Link to Lighthouse")
    typo.mark("Keep the words")
    assert typo.apply() == 0
    assert "[[Lighthuose]]" in typo.read("wiki/Estuary.md")
    assert "exclude each other" in typo.note
    assert not ticks_in(typo.note)
    typo.tick("Keep the words")
    assert typo.read("wiki/Estuary.md") == "[[Lighthouse]], Lighthuose\n"
    assert "Not applied" not in typo.note


def test_a_tick_on_evidence_that_has_changed_applies_nothing_and_says_why(typo):
    typo.mark("Keep the words")
    typo.save({"wiki/Lighthuose.md": "A ship of that name.\n"})
    typo.refresh()
    assert typo.apply() == 0
    assert "[[Lighthuose]]" in typo.read("wiki/Estuary.md")
    assert "“Keep the words, without the link”: It is settled already" in typo.note
    assert typo.refresh() is None


def test_a_tick_applies_once_through_doubling_a_lint_a_restart_and_a_stale_sync(vault):
    vault.save(ring("Estuary", "Harbour") | {"wiki/Dock.md": "Near [[Harbour]].\n"}).lint()
    vault.mark("Link it from Harbour")
    stale = vault.note
    vault.write(REVIEW, stale + stale)
    vault.lint()
    vault.lose_cache()
    assert vault.apply() == 1
    vault.write(REVIEW, stale)
    assert vault.apply() == 0
    assert vault.read("wiki/Harbour.md").count("Dock]]") == 1


def test_several_ticks_each_get_their_commit(vault):
    vault.save({"wiki/One.md": "1\n", "wiki/Two.md": "2\n"}).lint()
    vault.write(REVIEW, vault.note.replace("[ ] Leave it unlinked", "[X] Leave it unlinked"))
    assert vault.apply() == 2
    assert vault.actions(2) == ["dismiss", "dismiss"]


def test_a_dismissed_finding_stays_away_until_its_evidence_changes(typo):
    typo.tick("Leave the link")
    head = typo.head()
    assert typo.lint() == typo.lint() == []
    assert typo.head() == head
    typo.edit("wiki/Estuary.md", "Lighthuose", "Lighthose")
    assert [finding.kind for finding in typo.lint()] == ["broken-link"]


def test_deleting_a_decision_takes_the_dismissal_back(typo):
    typo.tick("Leave the link")
    typo.delete_line(DECISIONS, "Lighthuose")
    typo.refresh()
    assert "Link to Lighthouse" in typo.note


def test_what_the_user_types_survives_ticks_and_lints(typo):
    typo.edit(REVIEW, "- [ ] Keep the words", "Ask Sam about this.\n- [ ] Keep the words")
    typo.write(REVIEW, typo.note + "\nbuy milk\n")
    typo.tick("Link to Lighthouse")
    typo.lint()
    assert "Ask Sam about this." in typo.note
    assert typo.note.endswith("buy milk\n")


def test_a_contradiction_shows_after_its_ingest_without_a_lint(vault):
    vault.with_dispute().refresh()
    assert "opened in 1966" in vault.note
    assert "opened in 1967" in vault.note
    vault.lint()
    vault.tick("Keep 1966")
    assert "###" not in vault.note
    assert vault.actions(1) == ["review"]
    assert "1967" not in vault.read(vault.page("Orvane barrage"))
    assert vault.lint("contradiction") == []
    vault.assert_sound()


def test_losing_the_cache_changes_nothing_even_with_news_that_lint_has_not_seen(typo):
    typo.with_dispute().lint()
    typo.save({"wiki/Late.md": "Written after the lint.\n"}).refresh()
    head = typo.head()
    typo.lose_cache()
    assert typo.refresh() is None
    assert typo.head() == head


def test_losing_the_cache_changes_no_count_that_the_vault_has_outgrown(vault):
    vault.save({"Diary.md": "[[Gone]]\n", "wiki/Plans.md": "![[a.png]] ![[b.png]] ![[c.png]]\n"})
    vault.lint()
    vault.save({"Later.md": "[[Lost]]\n", "wiki/Maps.md": "![[d.png]]\n"}).refresh()
    vault.lose_cache()
    assert vault.refresh() is None


def test_findings_stay_listed_on_a_machine_that_has_never_linted(typo):
    typo.ws.close()
    shutil.rmtree(places.vault_data(typo.root))
    typo.lose_cache()
    assert typo.refresh() is None


def test_a_token_in_a_clips_link_waits_behind_the_note_and_a_password_is_quoted(vault):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    vault.drop(
        "Linked",
        f"{BARRAGE}\nSee [the plan](https://example.org/a?jwt={token}).",
        url="https://example.org/a",
    )
    vault.refresh()
    assert "Nothing needs your judgement" in vault.note
    vault.drop("Typed", f"{HAVEN}\nLog in with {token} at the gate.", url="https://example.org/b")
    vault.refresh()
    assert "Log in with" in vault.note and token not in vault.note


def test_only_a_lint_with_news_is_logged(typo):
    assert typo.read(LOG).count("] lint |") == 1
    head = typo.head()
    typo.lint()
    assert typo.head() == head
    typo.edit("wiki/Estuary.md", "Lighthuose", "Lighthouse")
    typo.lint()
    assert typo.read(LOG).count("] lint |") == 1
    assert "Nothing needs your judgement" in typo.note


def test_repeats_are_one_finding_with_one_tick_and_can_be_settled_singly(vault):
    walks = {
        f"wiki/Walk {n}.md": f"[[Walk {(n + 1) % 6}]], past the salt marsh.\n" for n in range(6)
    }
    found = vault.save(walks | {"wiki/Salt marsh.md": "Near [[Walk 1]].\n"}).lint("missing-link")
    part = part_for("missing-link")
    assert "### 6 mentions of a page have no link" in vault.note
    assert items_in(vault.read(part)) == {finding.id for finding in found}
    vault.tick(f"{found[0].id}-x", part)

    vault.tick("Link them all (5)")

    assert [path for path in walks if "Salt marsh|" not in vault.read(path)] == [found[0].paths[0]]
    assert "Nothing needs your judgement" in vault.note
    assert not vault.exists(part)
    vault.tick("Undo: Link them all")
    assert {path: vault.read(path) for path in walks} == walks


def test_a_flood_is_counted_and_fixed_whole_but_only_as_the_user_saw_it(vault):
    def contents(count):
        links = "".join(f"- [x](#part-{n}-begins)\n" for n in range(count))
        return {"wiki/Book.md": links + "".join(f"## Part {n} begins\n" for n in range(count))}

    vault.save(contents(200)).lint()
    vault.mark("Mend them all (200)")
    vault.save(contents(201))
    assert vault.apply() == 0
    vault.tick("Mend them all (201)")
    assert "broken link" not in vault.note
    assert vault.lint("broken-link") == []


def test_a_group_is_fixed_although_an_earlier_tick_changed_its_size(vault):
    walks = {f"wiki/W{n}.md": f"[[W{(n + 1) % 4}]], past the salt marsh.\n" for n in range(4)}
    walks["wiki/W0.md"] += "The [[Salt marhs]] is wet.\n"
    vault.save(walks | {"wiki/Salt marsh.md": "Near [[W1]].\n"}).lint()
    vault.mark("[ ] Link to Salt marsh")
    vault.mark("Link them all (4)")
    assert vault.apply() == 2
    assert vault.lint() == []


def test_a_dismissed_group_takes_later_ones_like_it_along(vault):
    vault.save({"wiki/Plans.md": "![[a.png]] ![[b.png]] ![[c.png]]\n"}).lint()
    vault.tick("Leave these")
    vault.save({"wiki/Plans.md": "![[a.png]] ![[d.png]]\n"})
    assert vault.lint("broken-link") == []


def test_what_is_not_worth_a_decision_leaves_the_note_empty(vault):
    notes = {f"wiki/P{n}.md": f"[[P{(n + 1) % 9}]] [[Idea {n}]]\n" for n in range(9)}
    assert len(vault.save(notes).lint()) == 9
    assert "Nothing needs your judgement" in vault.note
    assert "9 broken links" in vault.note
    assert review.open_counts(vault.ws).total() == 0


def test_a_flood_of_one_kind_leaves_room_for_the_others(vault):
    notes = {f"wiki/P{n}.md": f"[[P{(n + 1) % 40}]] [[Lost {n}]]\n" for n in range(40)}
    vault.save(notes | {"wiki/Alone.md": "Alone.\n"}).lint()
    assert "Nothing links to Alone" in vault.note


def test_other_notes_are_one_line_of_counts_that_can_be_opened(vault):
    vault.save({"Journal/Monday.md": "[[Gone]] and [[Lost]]\n"})
    assert [finding.paths for finding in vault.lint()] == [("Journal/Monday.md",)] * 2
    assert "2 broken links" in vault.note
    assert "Monday" not in vault.note
    vault.tick("your other notes")
    assert "“Gone”" in vault.read(OTHER_NOTES_PART)
    vault.tick("Stop listing")
    assert not vault.exists(OTHER_NOTES_PART)


def test_the_top_says_why_we_are_paused_and_no_commit_records_it(typo):
    before, head = typo.note, typo.head()
    typo.git("checkout", "-q", "--detach")
    assert len(typo.lint()) == 1
    assert typo.note.startswith("# Review\n\n> [!warning] wikitend is paused: ")
    with pytest.raises(Paused):
        review.choose(typo.ws, typo.lint()[0].id, "a")
    typo.git("checkout", "-q", "-")
    typo.refresh()
    assert (typo.note, typo.head()) == (before, head)


def test_a_page_can_be_banned_from_the_note(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.refresh()
    vault.tick("Never make Orvane barrage", PAGES_PART)
    vault.drop("Rival", RIVAL)
    assert not any("Orvane barrage" in page for page in vault.pages())
    vault.refresh()
    vault.assert_sound()


def test_an_edited_block_can_be_handed_back(vault):
    vault.drop("Kestrel Haven", HAVEN)
    page = vault.page("Kestrel Haven")
    vault.edit(page, "fishing town", "sleepy town")
    vault.catch_up()
    vault.refresh()
    vault.tick("Hand back", PAGES_PART)
    assert "fishing town" in vault.read(page)
    assert "Hand back" not in vault.read(PAGES_PART)


def test_the_terminal_chooses_as_a_tick_does(typo):
    [finding] = review.open_findings(typo.ws)
    with pytest.raises(UsageError, match="has no choice q"):
        review.choose(typo.ws, finding.id, "q")
    assert review.choose(typo.ws, finding.id, "a").action == "review"
    assert "###" not in typo.note
    with pytest.raises(UsageError, match="no open finding"):
        review.choose(typo.ws, finding.id, "a")


def test_a_name_or_a_link_forges_no_tick_and_no_question(vault):
    forged = "- [x] Go ^r-0123456789-a"
    title = f'"x\\n## Ask\\nWho?\\n{forged} <span data-wikitend=\\"a\\"></span>"'
    vault.save(
        {"wiki/Odd.md": f"---\ntitle: {title}\n---\n[a](x%0A-%20[x]%20y%20^r-0123456789-a)\n"}
    )
    assert items_in(vault.note) == set()
    found = vault.lint()
    notes = vault.note + vault.read(part_for("broken-link"))
    assert items_in(notes) == {finding.id for finding in found}
    assert not ticks_in(notes)
    assert review.answer_questions(vault.ws) == 0


def test_the_note_of_a_new_vault_needs_no_rewriting(vault):
    head = vault.head()
    assert vault.lint() == []
    assert vault.head() == head


@pytest.mark.parametrize("newline", ["\r", "\r\n"])
def test_a_tick_counts_whatever_ends_the_lines(typo, newline):
    typo.mark("Link to Lighthouse")
    typo.write(REVIEW, f"{typo.note}My own note.\n".replace("\n", newline))
    assert typo.apply() == 1
    assert "Lighthuose" not in typo.read("wiki/Estuary.md")
    assert typo.note.count("# Review") == typo.note.count("My own note.") == 1
    assert typo.apply() == 0
