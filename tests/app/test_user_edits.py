"""What counts as deleted by the user, and what does not."""

import shutil

import pytest

from tests.support.owner import Owner
from tests.support.review import Reviewed
from tests.support.wiki import BARRAGE, HAVEN, RIVAL
from wikitend.app.consult import consult
from wikitend.app.rename import merge, rename
from wikitend.app.review import source_findings
from wikitend.app.sources import forget
from wikitend.app.undo import undo
from wikitend.core.decision import NEVER_PAGE, REMOVED
from wikitend.core.layout import DECISIONS, SOURCES
from wikitend.editors.offline import OfflineEditor
from wikitend.plans.ingest import PageHistory, plan_ingest
from wikitend.service.routine import catch_up

RAW, SOURCE = "raw/Orvane barrage.md", "wiki/sources/Orvane barrage (source).md"
PAINTED = BARRAGE + "\nThe Orvane barrage is painted white every spring.\n"


@pytest.fixture
def wiki(tmp_path):
    wiki = Reviewed(tmp_path / "vault")
    wiki.drop("Orvane barrage", BARRAGE)
    return wiki


def run_once(wiki):
    wiki.ws.catalog.refresh()
    catch_up(wiki.ws, lambda *_: None)


def test_facts_return_with_a_source_page_that_was_away_during_an_ingest(wiki, tmp_path):
    page = wiki.page("Orvane barrage")
    shutil.move(wiki.root / SOURCE, tmp_path / "away")
    wiki.write("raw/Tidal dams.md", RIVAL)
    wiki.ws.catalog.refresh()
    while wiki.ws.intake.step():
        pass
    shutil.move(tmp_path / "away", wiki.root / SOURCE)
    wiki.catch_up()
    assert "five years" in wiki.read(page) and "carries a road" in wiki.read(page)
    assert not wiki.ws.decisions.all(REMOVED)


def test_deleted_fact_stays_away_when_its_source_goes_and_returns(wiki):
    wiki.delete_line(wiki.page("Orvane barrage"), "five years")
    (wiki.root / RAW).unlink()
    wiki.catch_up()
    wiki.drop("Orvane barrage", BARRAGE)
    assert "five years" not in wiki.read(wiki.page("Orvane barrage"))


def test_deleted_claim_stays_away_after_a_rename_and_a_lost_cache(wiki):
    wiki.delete_line(SOURCE, "five years")
    wiki.git("commit", "-am", "A backup plugin was faster")
    wiki.lose_cache()
    renamed = rename(wiki.ws, SOURCE, "Dam").new
    wiki.drop("Orvane barrage", PAINTED)
    assert "painted white" in wiki.read(renamed) and "five years" not in wiki.read(renamed)


def test_fact_deleted_in_a_wiki_that_git_ignores_stays_away(wiki):
    wiki.write(".gitignore", "wiki/\n")
    wiki.git("rm", "-r", "--cached", "wiki")
    wiki.git("commit", "-am", "Keep the wiki out of git")
    page = wiki.page("Orvane barrage")
    wiki.delete_line(page, "five years")
    wiki.drop("Orvane barrage", PAINTED)
    assert "painted white" in wiki.read(page) and "five years" not in wiki.read(page)


def test_fact_deleted_while_a_change_lands_stays_away(wiki, monkeypatch):
    page, apply = wiki.page("Orvane barrage"), wiki.ws.vault.apply

    def apply_then_save(change):
        monkeypatch.setattr(wiki.ws.vault, "apply", apply)
        commit = apply(change)
        wiki.delete_line(page, "five years")
        return commit

    monkeypatch.setattr(wiki.ws.vault, "apply", apply_then_save)
    wiki.drop("Orvane barrage", PAINTED)
    wiki.drop("Tidal dams", RIVAL)
    assert "carries a road" in wiki.read(page) and "five years" not in wiki.read(page)


def test_deleting_a_decision_lets_the_fact_return(wiki):
    page = wiki.page("Orvane barrage")
    wiki.delete_line(page, "five years")
    wiki.catch_up()
    wiki.delete_line("wiki/decisions.md", "%%removed")
    wiki.drop("Tidal dams", RIVAL)
    assert "five years" in wiki.read(page)


def test_page_that_changed_before_its_move_was_seen_is_not_taken_for_deleted(wiki):
    wiki.drop("Tidal dams", RIVAL)
    (wiki.root / wiki.page("Orvane barrage")).rename(wiki.root / "wiki/entities/Dam.md")
    wiki.ws.catalog.refresh()
    forget(wiki.ws, RAW)
    run_once(wiki)
    assert "sources: 1" in wiki.read("wiki/entities/Dam.md")
    assert not wiki.ws.decisions.all(NEVER_PAGE)
    wiki.assert_sound()


def test_page_left_with_only_the_users_words_takes_facts_again(wiki):
    page = wiki.page("Orvane barrage")
    wiki.write(page, wiki.read(page) + "\nMy own remark.\n")
    (wiki.root / RAW).unlink()
    wiki.catch_up()
    wiki.drop("Tidal dams", RIVAL)
    assert "carries a road" in wiki.read(page) and "My own remark." in wiki.read(page)


def test_undone_merge_brings_back_no_fact_deleted_since(wiki):
    wiki.drop("Kestrel Haven", HAVEN)
    old, into = wiki.page("Kestrel Haven"), wiki.page("Orvane barrage")
    merge(wiki.ws, old, into)
    wiki.delete_line(into, "dries out")
    wiki.catch_up()
    undo(wiki.ws)
    assert "fishing town" in wiki.read(old) and "dries out" not in wiki.read(old)


def test_half_synced_wiki_is_not_read_again_by_a_new_catalog(wiki):
    for number in range(11):
        wiki.write(f"raw/{number}.txt", f"The lock keeper counted {number} boats on that day.")
    wiki.catch_up()
    shutil.rmtree(wiki.root / SOURCES)
    wiki.lose_cache()
    head = wiki.head()
    wiki.catch_up()
    (finding,) = source_findings.findings(wiki.ws)
    assert "12 wiki pages have gone" in finding.message and wiki.head() == head
    wiki.git("restore", SOURCES)
    wiki.catch_up()
    assert source_findings.findings(wiki.ws) == [] and wiki.head() == head


def test_deleted_page_stays_away_though_its_source_went_first(wiki):
    wiki.drop("Kestrel Haven", HAVEN.partition("##")[0])
    page = wiki.page("Orvane barrage")
    (wiki.root / page).unlink()
    wiki.ws.catalog.refresh()
    forget(wiki.ws, RAW)
    wiki.drop("Tidal dams", RIVAL)
    assert not wiki.exists(page)


def test_ingest_that_the_catalog_missed_is_not_made_again(wiki):
    """As when a change that was cut off by a kill is finished after the scan."""
    wiki.write(RAW, wiki.read(RAW).replace(BARRAGE, PAINTED))
    wiki.ws.catalog.refresh()
    said = consult(wiki.ws, wiki.ws.catalog.document(RAW), OfflineEditor())
    planned = wiki.ws.preview(
        lambda draft: plan_ingest(wiki.ws.view, draft, [(said, PageHistory())], {})
    )
    wiki.ws.vault.apply(planned.draft.change())
    head = wiki.head()
    assert [wiki.ws.intake.step(patient=False) for _ in range(4)][-1] is False
    assert wiki.head() == head


def test_fact_that_leaves_a_page_as_its_move_is_repaired_was_not_deleted(wiki):
    page = wiki.page("Orvane barrage")
    wiki.edit(SOURCE, "- The Orvane barrage took five years to build.", "- ~~Five years.~~")
    (wiki.root / page).rename(wiki.root / "wiki/entities/Dam.md")
    run_once(wiki)
    assert "five years" not in wiki.read("wiki/entities/Dam.md")
    assert not wiki.ws.decisions.all(REMOVED)


@pytest.mark.parametrize("in_obsidian", [True, False])
@pytest.mark.parametrize("steps", ["rcrd", "rcrcrd", "rwrd", "rwdcr", "rwrdcr", "rwrdi"])
def test_a_fact_that_is_deleted_among_renames_stays_away(wiki, steps, in_obsidian):
    """The steps are to rename, commit, work, delete the fact and ingest another source."""
    owner = Owner(wiki.root)
    for step in steps:
        [page] = wiki.pages()
        if step == "r" and in_obsidian:
            owner.rename_page(owner.pages().index(page), in_obsidian)
        elif step == "r":
            owner.move(page, f"wiki/entities/{owner.new_name()}.md")
        elif step == "c":
            wiki.git("add", "-A")
            wiki.git("commit", "-m", "vault backup")
        elif step == "w":
            run_once(wiki)
        elif step == "d":
            wiki.delete_line(page, "five years")
        else:
            wiki.write("raw/Town.md", HAVEN)
            wiki.ws.catalog.refresh()
            wiki.ws.intake.step()
    run_once(wiki)
    [page] = (path for path in wiki.pages() if "Renamed" in path)
    page = rename(wiki.ws, page, "Dam").new
    wiki.drop("Orvane barrage", PAINTED)
    assert "painted white" in wiki.read(page) and "five years" not in wiki.read(page)
    assert len(wiki.ws.decisions.all(REMOVED)) == 1


@pytest.mark.parametrize("names", [("Kestrel Haven", "Orvane barrage"), None])
def test_a_lost_cache_leaves_the_record_of_a_deletion_as_it_is(wiki, names):
    wiki.drop("Kestrel Haven", HAVEN)
    page = wiki.page("Orvane barrage")
    wiki.delete_line(page, "five years")
    run_once(wiki)
    if names:
        merge(wiki.ws, *names)
    else:
        Owner(wiki.root).rename_page(wiki.pages().index(page), in_obsidian=True)
    run_once(wiki)
    decided = wiki.read(DECISIONS)
    wiki.lose_cache()
    run_once(wiki)
    assert wiki.read(DECISIONS) == decided


def test_a_merged_page_that_was_deleted_returns_to_both_its_topics(wiki):
    wiki.drop("Kestrel Haven", HAVEN)
    page = merge(wiki.ws, "Kestrel Haven", "Orvane barrage").new
    text = wiki.read(page)
    (wiki.root / page).unlink()
    run_once(wiki)
    wiki.write(page, text)
    run_once(wiki)
    topics = {said.topic.name for said in wiki.ws.view.contributions_to(page)}
    assert topics == {"Kestrel Haven", "Orvane barrage"}
