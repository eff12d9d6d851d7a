import re
import shutil

import pytest

from tests.support.claude_replies import inside
from tests.support.claude_server import ClaudeServer
from tests.support.ticking import check, tick
from tests.support.wiki import BARRAGE, Tended
from wikitend.app.lint import lint
from wikitend.app.model_queue.judging import JudgePairs
from wikitend.app.remember import remember
from wikitend.checks import conflicts, ungrounded
from wikitend.checks.disputed_words import undisputed
from wikitend.core import places
from wikitend.core.claim import Claim, Verdict
from wikitend.markdown.splice import Page
from wikitend.pages.claim_block import claim_block
from wikitend.pages.evidence import FIRST_EDITOR
from wikitend.pages.memory_page import memories_on
from wikitend.plans.page_changes import record_verdicts

RIVAL = "The **Orvane barrage** is a dam with a road on top. The Orvane barrage was opened in 1967."
NOTE = "wiki/concepts/Trip notes.md"
WRONG = "The Orvane barrage opened in 1971.\n"


@pytest.fixture
def wiki(tmp_path):
    wiki = Tended(tmp_path)
    wiki.drop("Orvane barrage", BARRAGE)
    return wiki


@pytest.fixture
def disputed(wiki):
    wiki.drop("The Orvane barrage", RIVAL)
    return wiki


@pytest.fixture
def server(wiki, server):
    wiki.restart()
    return server


def disputes(view, scope=None):
    return conflicts.findings(view, scope) + conflicts.recorded(view)


def judged(wiki):
    """The disputes once a lint's doubtful pairs have been before the model."""
    wiki.catch_up()
    lint(wiki.ws)
    return check(wiki, disputes)


def facts(wiki):
    return " ".join(wiki.said(wiki.page("Orvane barrage")))


def lose_cache(wiki):
    wiki.ws.close()
    shutil.rmtree(places.cache())
    wiki.restart()


def test_two_sources_that_disagree_give_one_finding_with_both_quotes(disputed):
    [finding] = check(disputed, disputes)
    assert (finding.kind, finding.message) == ("contradiction", "Orvane barrage: 1967 or 1966?")
    assert sorted("1966" in quote for quote in finding.quotes) == [False, True]
    assert disputed.page("Orvane barrage") in finding.paths
    assert conflicts.recorded(disputed.ws.view) == [finding]
    lose_cache(disputed)
    assert check(disputed, disputes) == [finding]


def test_keeping_one_side_supersedes_every_source_of_the_other(disputed):
    disputed.drop("Sea walls", RIVAL.replace("a road", "a footpath"))
    [finding] = check(disputed, disputes)
    tick(disputed, finding, "Keep 1966")
    assert "1966" in facts(disputed)
    assert "1967" not in facts(disputed)
    for source in ("The Orvane barrage", "Sea walls"):
        assert "~~" in disputed.read(disputed.source(source))
    assert check(disputed, disputes) == []
    disputed.assert_sound()


@pytest.mark.parametrize(("label", "marked"), [("Unresolved", True), ("Not a conflict", False)])
def test_only_an_unresolved_conflict_stays_marked_as_disputed(disputed, label, marked):
    tick(disputed, *check(disputed, disputes), label)
    assert check(disputed, disputes) == []
    assert "1966" in facts(disputed)
    assert "1967" in facts(disputed)
    assert ("**disputed**" in disputed.read(disputed.page("Orvane barrage"))) == marked


def test_a_stated_change_is_outdated_and_the_newer_side_comes_first(wiki):
    lead = "**Kestrel Haven** is a fishing town on the estuary. "
    wiki.drop("Haven now", lead + "As of 2024, Kestrel Haven has 15 trawlers in its harbour.")
    wiki.drop("Haven then", lead + "As of 2010, Kestrel Haven has 40 trawlers in its harbour.")
    [finding] = check(wiki, disputes)
    assert finding.kind == "outdated"
    assert finding.choices[0].label.startswith("Keep 15")


def test_the_users_sentence_is_held_against_claims_that_came_before_or_after(wiki):
    wiki.write(NOTE, WRONG + "\nKestrel Haven has 12 trawlers.\n")
    [finding] = check(wiki, disputes)
    assert finding.paths[:2] == (NOTE, "wiki/sources/Orvane barrage (source).md")
    wiki.drop("Haven", "**Kestrel Haven** is a fishing town. Kestrel Haven has 15 trawlers.")
    assert len(check(wiki, disputes)) == 2
    wiki.edit(NOTE, "1971", "1966")
    assert finding.id not in {f.id for f in disputes(wiki.ws.view, finding.paths)}
    assert len(check(wiki, disputes)) == 1


@pytest.mark.parametrize("on_source_page", [False, True])
def test_the_users_correction_outranks_a_source_and_stays(wiki, on_source_page):
    page = wiki.page("Orvane barrage")
    if on_source_page:
        wiki.drop("Sea walls", RIVAL.replace("1967", "1966"))
        page = "wiki/sources/Orvane barrage (source).md"
    wiki.edit(page, "- The Orvane barrage opened in 1966", "- The Orvane barrage opened in 1965")
    [finding] = check(wiki, disputes)
    assert finding.choices[0].label.startswith("Keep 1965 (yours)")
    tick(wiki, finding, "Keep 1965")
    assert "1965" in facts(wiki)
    assert "1966" not in facts(wiki)
    assert check(wiki, disputes) == []


def test_two_of_the_users_pages_conflict_and_a_tick_strikes_one_sentence(wiki):
    wiki.write("wiki/concepts/Orsk Tower.md", "The Orsk Tower is a mast. It is 330 m tall.\n")
    wiki.write(NOTE, "Cold day. The [[Orsk Tower]] is **300 m**\r\ntall. Go again.\r\n")
    [finding] = check(wiki, disputes)
    tick(wiki, finding, "Keep 330 m")
    assert wiki.read(NOTE) == "Cold day. ~~The [[Orsk Tower]] is **300 m**\r\ntall.~~ Go again.\r\n"
    assert check(wiki, disputes) == []


def test_what_the_user_does_not_assert_conflicts_with_nothing(wiki):
    texts = [
        f"> {WRONG}",
        f"```\n{WRONG}```\n",
        f"- [ ] {WRONG}",
        f"%%\n{WRONG}%%\n",
        "It is a myth that the Orvane barrage opened in 1971.\n",
        "Was the Orvane barrage opened in 1971?\n",
        "The Orvane barrage has a museum. The museum is small. It opened in 1971.\n",
    ]
    for at, text in enumerate(texts):
        wiki.write(f"wiki/concepts/Note {at}.md", text)
    assert check(wiki, disputes) == []


def test_pages_made_from_one_template_do_not_conflict(wiki):
    for name, year, author in (("Quill", 2015, "Ada Lind"), ("Slate", 2019, "Per Holm")):
        text = f"Developed by: {author}.\n\nThe tool was released in {year}. It has {year} users.\n"
        wiki.write(f"wiki/concepts/{name}.md", text)
    assert check(wiki, disputes) == []


def test_two_pages_that_cite_two_paragraphs_of_a_law_do_not_conflict(wiki):
    for name, number in (("Freibetrag", 1), ("Pauschale", 19)):
        wiki.write(f"wiki/concepts/{name}.md", f"Im Kontext des § {number} gilt das auch.\n")
    assert check(wiki, disputes) == []


def test_a_model_overrules_the_rules_and_is_never_asked_twice(wiki, server):
    wiki.write(NOTE, WRONG)
    server.script({"names": [], "verdicts": []})
    assert judged(wiki) == []
    assert "1971" in server.sent
    lose_cache(wiki)
    assert judged(wiki) == []
    assert len(server.requests) == 1


def test_a_model_finds_what_the_rules_cannot(wiki, server):
    def responder(body):
        labels = re.findall(
            r"^([NW]\d+) .*(?:dropped|five years)", inside("statements", body), re.M
        )
        verdict = {
            "new": labels[0],
            "old": labels[1],
            "relation": "conflicts",
            "reason": "built or not",
        }
        return {"names": [], "verdicts": [verdict]}

    server.responder = responder
    wiki.write(NOTE, "Plans to build the Orvane barrage took years and were then dropped.\n")
    assert [f.message for f in judged(wiki)] == ["Orvane barrage: built or not?"]


def test_a_private_page_is_judged_by_rule_and_never_sent(wiki, server):
    wiki.write(NOTE, f"---\nprivate: true\n---\n{WRONG}")
    assert len(judged(wiki)) == 1
    assert server.requests == []


def test_the_rules_stand_in_while_the_model_is_away(wiki, server):
    wiki.write(NOTE, WRONG)
    server.script("401")
    assert len(judged(wiki)) == 1
    assert len(server.requests) == 1


def test_a_tick_strikes_only_the_disputed_sentence_of_a_passage(wiki):
    road = "The Orvane barrage carries a busy road."
    wiki.drop("Sea walls", f"{RIVAL}\n\n{road} It opened in 1971.\n")
    source, text = wiki.source("Sea walls"), f"{road} It opened in 1971."
    page = Page(wiki.read(source))
    for piece in page.blocks("c"):
        page.remove(piece.__eq__)
    page.put(len(page.pieces), claim_block("c-0123456789", Claim(text, text, ("Orvane barrage",))))
    wiki.save({source: str(page)})
    [loser] = wiki.ws.catalog.knowledge.statements_on(source)
    winner = next(
        s
        for s in wiki.ws.catalog.knowledge.statements_on(wiki.source("Orvane barrage"))
        if "1966" in s.claim.text
    )

    verdict = Verdict(loser.address, "conflicts with", winner.address, "1971 or 1966")
    wiki.ws.commit(lambda draft: record_verdicts(wiki.ws.view, draft, source, [verdict]))
    tick(wiki, *conflicts.recorded(wiki.ws.view), "Keep 1966")

    assert road in facts(wiki)
    assert "1971" not in facts(wiki)
    wiki.assert_sound()


@pytest.mark.parametrize(
    ("sentence", "stays"),
    [
        ("The Orvane barrage opened in 1971 with 31 sluices.", "opened in […] with 31 sluices."),
        ("Opened in 1971, the Orvane barrage shelters a marina.", "shelters a marina."),
        ("The Orvane barrage shelters a marina and was opened in 1971.", "shelters a marina and"),
    ],
)
def test_a_tick_keeps_what_else_the_disputed_sentence_says(wiki, sentence, stays):
    wiki.drop("The Orvane barrage", f"The **Orvane barrage** is a dam with a road.\n\n{sentence}")
    tick(wiki, *check(wiki, disputes), "Keep 1966")
    assert stays in facts(wiki)
    assert "1971" not in wiki.read(wiki.page("Orvane barrage"))
    assert check(wiki, disputes) == []
    assert ungrounded.findings(wiki.ws.view) == []
    wiki.assert_sound()


def test_a_tick_keeps_what_else_a_memory_says_with_its_links(wiki):
    wiki.write("wiki/concepts/Marina.md", "Boats.\n")
    remember(wiki.ws, "The Orvane barrage opened in 1971 and shelters the [[Marina]].")
    tick(wiki, *check(wiki, conflicts), "Keep 1966")
    [page] = wiki.pages("wiki/memory")
    [stays] = memories_on(page, wiki.read(page))
    assert stays.text == "The Orvane barrage opened in […] and shelters the Marina."
    [line] = (line for line in wiki.read(page).split("\n") if "[…" in line)
    assert "Marina]]" in line and "Orvane barrage]]" in line
    assert check(wiki, disputes) == []


def test_what_else_the_users_correction_says_stays_theirs(wiki):
    wiki.drop("Sea walls", RIVAL.replace("1967", "1966"))
    page = wiki.source("Sea walls")
    wiki.edit(page, "opened in 1966", "opened in 1971 and shelters a marina")
    tick(wiki, *check(wiki, disputes), "Keep 1966")
    [stays] = (s for s in wiki.ws.catalog.knowledge.statements_on(page) if "[…]" in s.claim.text)
    assert stays.corrected and "marina" in facts(wiki) and "1971" not in facts(wiki)


def test_a_tick_strikes_only_the_figure_in_a_sentence_of_the_users_that_says_more(wiki):
    text = "The [[Orvane barrage]] opened in **1971** and shelters a marina.\n"
    wiki.write(NOTE, text)
    tick(wiki, *check(wiki, disputes), "Keep 1966")
    assert wiki.read(NOTE) == text.replace("**1971**", "~~**1971**~~")
    assert check(wiki, disputes) == []


@pytest.mark.parametrize(
    ("loser", "winner", "figure", "stays"),
    [
        ("Velt is 12 km long.", "Velt stretches for 15 km.", "12 km", []),
        ("Velt has no port.", "Velt has a port.", "", []),
        ("Velt has no port, but a fine beach.", "Velt has a port.", "", ["[…], but a fine beach."]),
        (
            "Velt has 1,200 boats and 200 huts.",
            "Velt has 90 huts.",
            "200 huts",
            ["Velt has 1,200 boats and […]."],
        ),
        (
            "青川全长320公里，流经三个县。",
            "青川全长450公里。",
            "320公里",
            ["青川全长[…]，流经三个县。"],
        ),
    ],
)
def test_only_the_disputed_words_are_left_out(loser, winner, figure, stays):
    claims = (Claim(text, text, ("Velt", "青川")) for text in (loser, winner))
    kept = undisputed(*claims, figure)
    assert [claim.text for claim in kept] == stays
    assert all(claim.quote in loser for claim in kept)


def test_a_model_judges_the_doubtful_pairs_of_sources_that_were_read_offline(wiki, monkeypatch):
    wiki.drop(
        "Sea walls",
        "The **Orvane barrage** is a dam. The Orvane barrage needed nine years to build.",
    )
    assert judged(wiki) == []
    assert not JudgePairs.due(wiki.ws)  # An agent would read both sources again instead.

    def responder(body):
        new, old = re.findall(r"^([NW]\d+) .*years to build", inside("statements", body), re.M)
        verdict = {"new": new, "old": old, "relation": "conflicts", "reason": "five or nine years"}
        return {"names": [], "verdicts": [verdict], "overviews": []}

    with ClaudeServer(responder) as server:
        server.use(monkeypatch)
        wiki.restart()
        assert [f.message for f in judged(wiki)] == ["Orvane barrage: five or nine years?"]
        assert "disputed: true" in wiki.read(wiki.page("Orvane barrage"))
        judged(wiki)
        assert len(server.requests) == 1


def test_reading_a_source_of_format_1_again_drops_its_false_disputes_and_keeps_true_ones(disputed):
    pages = [disputed.source(title) for title in ("The Orvane barrage", "Orvane barrage")]
    ours, theirs = map(disputed.ws.catalog.knowledge.statements_on, pages)
    false = Verdict(ours[0].address, "conflicts with", theirs[0].address, "a dam or a station")
    disputed.ws.commit(lambda draft: record_verdicts(disputed.ws.view, draft, pages[0], [false]))
    assert len(check(disputed, disputes)) == 2

    disputed.edit(pages[0], "editor: offline", f"editor: {FIRST_EDITOR}")

    assert [f.message for f in check(disputed, disputes)] == ["Orvane barrage: 1967 or 1966?"]
