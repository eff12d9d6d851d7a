"""Articles: what a model's prose may say, and how it follows its evidence and the user's edits."""

import html
import json
import re
from contextlib import closing
from functools import partial

import pytest

from tests.app.test_agent_tasks import reply_to
from tests.support.claude_vault import ModelVault
from tests.support.wiki import clip
from wikitend import Wiki
from wikitend.editors.model.reply_markdown import lines_of
from wikitend.markdown.blocks import blocks_of
from wikitend.markdown.properties import read_properties
from wikitend.markdown.splice import Page

SOURCES = {
    "Skerry": "Skerry is a lighthouse off the cape. Skerry has been lit since 1866. "
    "Skerry has a lamp of 40 kW. Skerry has a tower of grey granite.",
    "Keepers": "Skerry has had no keeper since 1991. Skerry has a foghorn that is never used. "
    "Norhaven is a harbour that supplies Skerry. Norhaven has a stone quay. "
    "Norhaven has a fish market.",
}
PAINT = "Skerry has white paint. Skerry has a red door. Skerry has a tabby cat."
PAGE = "wiki/entities/Skerry.md"
ARTICLE = {
    "lead": "Skerry is a lighthouse off the cape.[off the cape] "
    "Lit since 1866, it has a 40 kW lamp on a granite tower.[1866][40 kW][granite]",
    "sections": [
        {
            "heading": "Automation",
            "text": "Skerry lost its keeper in 1991.[no keeper] Its lamp gives 40 kW.[40 kW]",
        }
    ],
    "connections": [{"page": "Norhaven", "reason": "The harbour that supplies it.[supplies]"}],
    "questions": ["Why is the foghorn never used?[foghorn]"],
}


class Writer:
    """Answers tasks as the user's agent. An article cites by words, which become numbers here."""

    def __init__(self, vault, wiki):
        self.vault, self.wiki, self.briefs = vault, wiki, []
        self.replacements, self.mendings, self.relation = [], [], "conflicts"
        self.summary = ""

    def tend(self, **article):
        """Gives the article once. If the page is due again, the reply changes nothing."""
        earlier = len(self.briefs)
        while task := self.wiki.task_next().task:
            reply = reply_to(task)
            if task.kind == "read":
                for claim in reply["claims"]:
                    claim["topics"] += ["Skerry"] * ("supplies" in claim["text"])
                for topic in reply["topics"]:
                    topic["main"] = topic["name"] != "Keepers"
                reply["cite"] = "Holt"
                if self.summary:  # It is shown only with claims in a model's own words.
                    reply["summary"] = self.summary
                    for claim in reply["claims"]:
                        claim["text"] = claim["text"].replace(" has a ", " has one ")
                for number in re.findall(r"\[(\d+)\] ```", task.material):
                    reply["claims"] += [reply["claims"][0] | {"sentences": [number], "text": ""}]
            elif task.kind == "reconcile":
                for verdict in (x for x in reply["verdicts"] if x["relation"] == "conflicts"):
                    verdict["relation"] = self.relation
            elif "<failed>" in task.material:
                self.mendings.append(task.material)
                given = enumerate(self.replacements, 1)
                reply["replacements"] = [{"failed": n, "text": text} for n, text in given]
            elif task.kind == "write":
                self._write(task, reply, {"lead": ""} if self.briefs[earlier:] else article)
            submitted = self.wiki.task_submit(task.id, json.dumps(reply))
            assert submitted.outcome == "accepted", submitted
        self.vault.ws.catalog.refresh()

    def _write(self, task, reply, article):
        if not (found := re.search(r"(?s)Page (\d+): Skerry\n.*?</page>", task.material)):
            return
        told = task.material.partition("</statements>")[0] + found[0]
        self.briefs.append(told)

        def numbered(words):
            listed = re.search(rf"(?m)^(\[\d+\]) .*{re.escape(words[1])}", told)
            return (listed or re.search(rf"{re.escape(words[1])}[^\[]*(\[\d+\])", told))[1]

        if article:
            cited = re.sub(r"(?<!\[)\[([\w :]+)\]", numbered, json.dumps(article))
            cited = re.sub(r"\{\[(\d+)\]\}", r"{\1}", cited)
            empty = {"lead": "", "sections": [], "page": int(found[1])}
            reply["pages"][int(found[1]) - 1] |= empty | json.loads(cited)


@pytest.fixture
def vault(tmp_path):
    vault = ModelVault(tmp_path / "vault")
    for title, text in SOURCES.items():
        vault.write(f"raw/{title}.md", clip(title, text, published="2009-05-04"))
    yield vault
    vault.ws.close()


@pytest.fixture
def writer(vault):
    with closing(Wiki(vault.root)) as wiki:
        yield Writer(vault, wiki)


@pytest.fixture
def written(vault, writer):
    writer.tend(**ARTICLE)
    return vault


def prose(vault):
    return " ".join(vault.said(PAGE, "p"))


def add_to_clip(vault, more):
    vault.write("raw/Skerry.md", clip("Skerry", SOURCES["Skerry"] + more))


def bullets(vault):
    return vault.said(PAGE, "fd")


def test_an_article_has_footnotes_and_leaves_only_uncovered_claims_as_bullets(written, writer):
    text = written.read(PAGE)
    headings = ["Automation", "Connections", "Open questions", "More facts", "Sources"]
    assert re.findall(r"(?m)^## (.*)", text) == headings
    assert re.search(r"granite tower\.(\[\^\d+\]){3} \^p-", text)
    assert re.search(r"(?m)^\[\^\d+\]: \[\[.*#\^c-.*\|Holt 2009\]\]: “Skerry has been lit", text)
    assert "- [[wiki/entities/Norhaven|Norhaven]]: The harbour that supplies it.[^" in text
    assert bullets(written) == ["Skerry has a foghorn that is never used."]
    assert writer.wiki.task_next().task is None
    written.assert_sound()


@pytest.mark.parametrize(
    "sentence",
    [
        "Skerry has been lit since 1867.[1866]",
        "Skerry has a lamp that `lamp --force` lights.[40 kW]",
        "Skerry was built by Ida Yarrow.[granite]",
        "Skerry has a tower by one firm - Yarrow.[granite]",
        "Norhaven lost its keeper in 1991.[1866]",
        "Skerry is loved by all.",
        "Bananas ripen quickly.[granite]",
        "Its keeper called it “the loneliest rock in the whole sea”.[no keeper]",
    ],
)
def test_a_sentence_that_its_claims_do_not_bear_is_dropped_and_counted(vault, writer, sentence):
    writer.tend(**ARTICLE | {"lead": f"{ARTICLE['lead']} {sentence}"})
    assert vault.said(PAGE, "p")[0].endswith("granite tower.")
    assert "1 sentence failed the check" in vault.read("wiki/log.md")


def test_a_sentence_may_give_the_year_and_author_of_its_source(vault, writer):
    writer.tend(lead="In May 2009, Holt called Skerry a lighthouse.[off the cape]")
    assert prose(vault) == "In May 2009, Holt called Skerry a lighthouse."


@pytest.mark.parametrize("change", ["correct", "strike", "delete"])
def test_only_the_sentences_that_cite_a_changed_claim_go(written, writer, change):
    source, claim = written.source("Skerry"), "has been lit since 1866."
    text = written.read(source)
    [line] = [line for line in text.splitlines() if claim in line]
    said, _, rest = line.removeprefix("- ").partition(" %%")
    changed = {"correct": line.replace("1866", "1865"), "strike": f"- ~~{said}~~ %%{rest}"}
    written.edit(source, f"{line}\n", f"{changed[change]}\n" if change in changed else "")
    written.catch_up()
    assert prose(written).startswith("Skerry is a lighthouse off the cape. Skerry lost its keeper")
    assert "1866" not in written.read(PAGE)
    assert "Skerry has a tower of grey granite." in bullets(written)
    assert ("Skerry has been lit since 1865." in bullets(written)) == (change == "correct")
    assert writer.wiki.task_next().task.kind == "write"


def test_prose_written_after_a_correction_stays(written, writer):
    written.edit(written.source("Skerry"), "since 1866", "since 1865")
    written.catch_up()
    writer.tend(lead="Skerry was lit in 1865.[1865]")
    written.drop("Paint", "Skerry has a coat of white paint.")
    assert "Skerry was lit in 1865." in prose(written)


def test_forgetting_a_source_takes_its_sentences_footnotes_and_properties(vault, writer):
    vault.write("wiki/types/Light.md", "A lighthouse.\n\n- `automated`: The year.\n")
    writer.tend(**ARTICLE)
    vault.edit(PAGE, "type: entity", "type: light")
    vault.drop("Paint", "Skerry has white paint. Skerry has a red door. Skerry has a tabby cat.")
    writer.tend(properties=[{"name": "automated", "value": "1991 [1991]"}])
    assert "automated: The year." in writer.briefs[-1]
    assert read_properties(vault.read(PAGE))[0]["automated"] == 1991
    writer.wiki.forget("raw/Keepers.md")
    text = vault.read(PAGE)
    assert not any(gone in text for gone in ("1991", "foghorn", "Norhaven", "## Open questions"))
    assert "Its lamp gives 40 kW." in prose(vault)
    vault.assert_sound()


def test_a_private_source_is_in_no_brief_and_its_sentences_are_withheld(written, writer):
    written.edit(written.source("Keepers"), "type: source\n", "type: source\nprivate: true\n")
    written.drop("Paint", "Skerry has white paint. Skerry has a red door. Skerry has a tabby cat.")
    shown = writer.wiki.read(PAGE).text
    assert "Its lamp gives 40 kW." in shown
    writer.tend()
    assert not any(word in shown + writer.briefs[-1] for word in ("1991", "foghorn", "Keepers"))


def test_a_revision_is_told_only_what_is_new_and_leaves_other_sections(written, writer):
    lead = next(block.text for block in blocks_of(written.read(PAGE)))
    written.drop("Paint", PAINT)
    section = {"heading": "Looks", "text": "It is white, with a red door.[white][door]"}
    writer.tend(sections=[section])
    assert "Task: revise" in writer.briefs[-1] and "grey granite" not in writer.briefs[-1]
    text = written.read(PAGE)
    assert lead in text and "lost its keeper" in text
    assert text.index("## Automation") < text.index("## Looks") < text.index("## Connections")


def test_a_reviser_is_shown_the_links_that_stand(vault, writer):
    writer.tend(lead=f"{ARTICLE['lead']} [[Norhaven|A harbour]] supplies it.[supplies]")
    vault.drop("Paint", PAINT)
    writer.tend()
    assert " [[Norhaven|A harbour]] supplies it.[" in writer.briefs[-1]


@pytest.mark.parametrize(("year", "is_dropped"), [(1991, True), (1992, False)])
def test_a_revision_drops_a_section_unless_what_replaces_it_fails(
    written, writer, year, is_dropped
):
    written.drop("Paint", PAINT)
    text = (
        f"It is white, with a red door.[white][door] Skerry lost its keeper in {year}.[its keeper]"
    )
    writer.tend(sections=[{"heading": "Automation", "text": "-"}, {"heading": "Now", "text": text}])
    page = written.read(PAGE)
    assert "## Now" in page and ("## Automation" not in page) == is_dropped
    assert prose(written).count("lost its keeper in 1991") == 1


@pytest.mark.parametrize(("relation", "is_marked"), [("conflicts", True), ("supersedes", False)])
def test_prose_may_give_the_later_state_alone_but_not_one_side(vault, writer, relation, is_marked):
    writer.relation = relation
    vault.write("raw/Zenith.md", clip("Zenith", "Skerry has a lamp of 90 kW."))
    writer.tend(lead="Skerry is a lighthouse.[off the cape] Its lamp gives 90 kW.[90 kW]")
    assert "Its lamp gives 90 kW." in prose(vault)
    assert any(fact.startswith("Skerry has a lamp of 90") for fact in bullets(vault)) == is_marked
    assert any(fact.startswith("Skerry has a lamp of 40") for fact in bullets(vault))


@pytest.mark.parametrize(
    ("drawn", "is_kept"),
    [
        ("Norhaven ──→ Skerry\n             └─ lamp, 40 kW", True),
        ("Norhaven ──→ Skerry\n             └─ lamp, 50 kW", False),
        ("Norhaven ──→ Skerry, by way of Orsk", False),
        ("Norhaven ──→ Skerry --force", False),
        ("reboot the lamp", False),
        ("Norhaven ──→ /lamp", False),
    ],
)
def test_a_drawing_is_held_to_its_evidence_and_goes_with_it(vault, writer, drawn, is_kept):
    text = f"Supplies go like this:[supplies][40 kW]\n```\n{drawn}\n```"
    writer.tend(**ARTICLE | {"sections": [*ARTICLE["sections"], {"heading": "Way", "text": text}]})
    page = vault.read(PAGE)
    assert (drawn in page) == ("*Supplies go like this:*[^" in page) == is_kept
    writer.wiki.forget("raw/Keepers.md")
    assert "──" not in vault.read(PAGE)


def test_one_new_fact_arrives_at_once_and_waits_for_more(written, writer):
    written.drop("Paint", "Skerry has a coat of white paint.")
    writer.tend()
    assert len(writer.briefs) == 1 and "Skerry has a coat of white paint." in bullets(written)


def test_a_waiting_fact_is_written_in_with_the_next_call(written, writer):
    written.drop("Bell", "Skerry has a bell of bronze.")
    writer.tend()
    assert len(writer.briefs) == 1
    written.drop("Ness", "Ness is a headland of chalk. Ness has a small chapel.")
    writer.tend(sections=[{"heading": "Bell", "text": "Its bell is of bronze.[bronze]"}])
    assert "Its bell is of bronze." in prose(written) and "bell" not in str(bullets(written))


def test_the_users_paragraphs_stay_and_what_they_deleted_stays_away(written, writer):
    written.edit(PAGE, "Lit since", "Shining since")
    written.edit(PAGE, re.search(r"Skerry lost its keeper.*?\] ", written.read(PAGE))[0], "")
    written.delete_line(PAGE, "The harbour that supplies it")
    written.catch_up()
    theirs = [block.text for block in blocks_of(written.read(PAGE)) if not block.ours]
    written.drop("Paint", " ".join(f"Skerry has a shed number {n}." for n in range(9)))
    connection = {"page": "Norhaven", "reason": "It has a shed.[number 1]"}
    writer.tend(lead="Skerry has sheds.[number 2]", connections=[connection])
    text = written.read(PAGE)
    assert len(theirs) == 2 and all(block in text for block in theirs)
    assert "1991" not in text + writer.briefs[-1] and "Norhaven]]: " not in text
    assert "(The owner's, which stays) Skerry is a lighthouse" in writer.briefs[-1]


def test_undoing_an_article_brings_the_facts_back_and_it_is_not_written_again(written, writer):
    written.write(PAGE, written.read(PAGE) + "\nMy own note.\n")
    writer.wiki.undo()
    assert not prose(written) and len(bullets(written)) == 7
    assert "My own note." in written.read(PAGE) and "## Automation" not in written.read(PAGE)
    assert writer.wiki.task_next().task is None
    written.assert_sound()


def test_renumbered_and_moved_footnotes_change_nothing(written, writer):
    text, _, notes = written.read(PAGE).partition("\n[^")
    head, heading, rest = text.partition("## Automation")
    shuffled = f"{head}[^{notes}\n{heading}{rest}"
    written.write(PAGE, re.sub(r"\[\^(\d+)\]", lambda mark: f"[^{99 - int(mark[1])}]", shuffled))
    written.catch_up()
    assert all(block.ours for block in blocks_of(written.read(PAGE)))
    writer.wiki.forget("raw/Keepers.md")
    assert "1991" not in written.read(PAGE) and "granite tower" in prose(written)
    written.assert_sound()


def test_a_block_with_the_users_own_footnote_is_theirs(written, writer):
    written.edit(PAGE, "in 1991.", "in 1991.[^77]")
    written.write(PAGE, written.read(PAGE) + "[^77]: I met him.\n")
    writer.wiki.forget("raw/Keepers.md")
    text = written.read(PAGE)
    assert "in 1991.[^77]" in text and "[^77]: I met him." in text
    assert "has had no keeper" not in text


def test_a_table_loses_only_the_cells_of_a_forgotten_source(vault, writer):
    table = (
        "| Part | State | Remark |\n|---|---|---|\n"
        "| Lamp | 40 kW [40 kW] | no keeper [no keeper] |\n| Foghorn | never used [foghorn] | — |"
    )
    writer.tend(lead=ARTICLE["lead"], sections=[{"heading": "Parts", "text": table}])
    assert re.search(r"\| Foghorn \| never used \| —\[\^\d+\] \|\n\n\^p-", vault.read(PAGE))
    writer.wiki.forget("raw/Keepers.md")
    assert re.search(r"\| Part \| State \|\n.*\n\| Lamp \| 40 kW\[\^\d+\] \|\n\n", vault.read(PAGE))


def test_a_columns_name_does_not_outlive_the_source_of_its_figure(vault, writer):
    table = "| Part since 1866 | State in 1991 |\n|---|---|\n| Lamp | 40 kW [40 kW] |"
    writer.tend(lead=ARTICLE["lead"], sections=[{"heading": "Parts", "text": table}])
    assert "| Part since 1866 | State in 1991[^" in vault.read(PAGE)
    writer.wiki.forget("raw/Keepers.md")
    assert "1991" not in vault.read(PAGE) and "| Lamp | 40 kW[^" in vault.read(PAGE)


def test_a_block_that_a_note_links_to_outlives_the_writing(vault, writer):
    while (task := writer.wiki.task_next().task).kind != "write":
        writer.wiki.task_submit(task.id, json.dumps(reply_to(task)))
    [fact] = [block for block in blocks_of(vault.read(PAGE)) if "granite" in block.body]
    vault.write("Journal.md", f"See [[wiki/entities/Skerry#^{fact.id}]].\n")
    while task := writer.wiki.task_next(take_over=True).task:
        writer.wiki.task_submit(task.id, json.dumps(reply_to(task)))
    assert "granite" in prose(vault) and fact.id in vault.read(PAGE)


def test_a_writer_cannot_make_anything_act(vault, writer):
    hostile = (
        "- [x] Skerry has granite ![x](http://a.example/a.png) <%* a %> `$= Skerry` %%b%% #tag "
        "^p-0123456789-abcd.[granite]\n\n```dataviewjs\nrun()\n```\n"
    )
    article = {"lead": "Skerry is a lighthouse.[off the cape]", "sections": []}
    original = writer._write

    def with_hostile_section(task, reply, _article):
        original(task, reply, article)
        for page in reply["pages"]:
            page["sections"] = [
                {"heading": "[[a]] #b", "text": hostile.replace("[granite]", "[1]")}
            ]
            page["sections"][0]["text"] = page["sections"][0]["text"].replace(
                "0123456789", "a" * 10
            )

    writer._write = with_hostile_section
    writer.tend()
    text = vault.read(PAGE).partition("Drawn from")[0]
    assert "has granite" in text
    assert not re.search(r"- \[x\]|!\[|<%|`\$=|%%|\s#tag|dataviewjs|\[\[a|\s\^p-a{10}", text)


def test_a_page_that_the_offline_editor_named_and_placed_moves_when_a_model_knows_better(
    tmp_path,
):
    vault = ModelVault(tmp_path / "offline first")
    vault.drop("Yarrow", "Yarrow is a mayor of Keld. Yarrow has a house on the quay.")
    [guess] = vault.pages()
    with closing(Wiki(vault.root)) as wiki:
        while task := wiki.task_next().task:
            reply = reply_to(task)
            if task.kind == "read":
                person = {"name": "Ida Yarrow", "kind": "person", "aliases": ["Yarrow"]}
                reply["topics"] = [person | {"main": True}]
            wiki.task_submit(task.id, json.dumps(reply))
    assert "Ida" not in guess and vault.pages() == ["wiki/entities/Ida Yarrow.md"]
    assert read_properties(vault.read(*vault.pages()))[0]["type"] == "person"
    assert vault.read("wiki/index.md").count("wiki/entities/") == 1
    vault.assert_sound()
    vault.ws.close()


def test_sentences_and_cells_with_the_same_evidence_share_their_marks(vault, writer):
    table = "| Part | Power | Since |\n|---|---|---|\n| Lamp | 40 kW | 1866 [40 kW][1866] |"
    lead = "Skerry is a lighthouse.[off the cape] It is off the cape.[off the cape]"
    writer.tend(
        lead=lead, sections=[{"heading": "", "text": table + "\n| Tower | 90 m | [granite] |"}]
    )
    text = vault.read(PAGE)
    assert re.search(r"Skerry is a lighthouse\. It is off the cape\.\[\^\d+\] \^p-", text)
    assert re.search(r"\| Lamp \| 40 kW \| 1866(\[\^\d+\]){2} \|\n\n", text) and "90 m" not in text
    vault.edit(vault.source("Skerry"), "lamp of 40 kW", "lamp of 45 kW")
    vault.catch_up()
    assert "40 kW" not in vault.read(PAGE) and "It is off the cape." in prose(vault)


def test_a_page_that_the_text_names_is_not_also_a_connection(vault, writer):
    writer.tend(**ARTICLE | {"lead": "Norhaven supplies Skerry.[supplies]"})
    assert "## Connections" not in vault.read(PAGE) and "|Norhaven]] supplies" in vault.read(PAGE)


@pytest.mark.parametrize("change", ["correct", "private"])
def test_an_article_may_cite_background_for_as_long_as_that_stands(vault, writer, change):
    writer.tend(lead="Skerry is a lighthouse.[off the cape] Norhaven has a quay.[stone quay]")
    assert "stone quay" in writer.briefs[0]
    assert prose(vault).endswith("Norhaven has a quay.")
    edit = {"correct": ("stone quay", "pier"), "private": ("source\n", "source\nprivate: true\n")}
    vault.edit(vault.source("Keepers"), *edit[change])
    vault.catch_up()
    shown = writer.wiki.read(PAGE).text
    assert "Skerry is a lighthouse." in shown and "quay" not in shown
    assert not any("pier" in fact or "fish" in fact for fact in bullets(vault))


def test_words_between_two_short_quotations_are_no_quotation(vault, writer):
    lead = 'Skerry, a "lighthouse", stands on a tower that is made of "granite".[cape][granite]'
    writer.tend(lead=lead)
    assert "tower that is made of" in prose(vault)


def test_a_tilde_marks_an_inference_but_keeps_its_meaning_before_a_figure(vault, writer):
    writer.tend(lead="~Skerry is an old light.[1866] ~40 kW is what its lamp gives.[40 kW]")
    assert "*Skerry is an old light.*" in vault.read(PAGE) and " ~40 kW is" in prose(vault)


def test_a_lead_in_needs_no_word_of_its_evidence(vault, writer):
    writer.tend(lead="Either of these will do:[40 kW]\n- Its lamp gives 40 kW.[40 kW]")
    assert prose(vault) == "Either of these will do: Its lamp gives 40 kW."


def test_a_sentence_that_fails_the_check_is_asked_for_once_more_and_keeps_its_place(vault, writer):
    writer.replacements = ["[[wiki/entities/Norhaven|Norhaven]] supplies it.", "Lit in 1868."]
    lead = (
        "[[Norhaven]] sent 9 boats.[supplies] Skerry was lit in 1867.[1866] It is granite.[granite]"
    )
    writer.tend(lead=lead)
    [asked] = writer.mendings
    assert "1867" in asked and "since 1866" in asked and "granite" not in asked
    assert prose(vault) == "Norhaven supplies it. It is granite."
    assert "|Norhaven]] supplies it.[^1]" in vault.read(PAGE)


def test_footnotes_of_a_new_article_count_from_one_in_reading_order(written):
    text, _, notes = written.read(PAGE).partition("\n[^1]: ")
    marks = list(dict.fromkeys(re.findall(r"\[\^(\d+)\]", text)))
    assert marks == [str(number) for number in range(1, len(marks) + 1)]
    assert re.findall(r"(?m)^\[\^(\d+)\]:", notes) == marks[1:]


def test_a_save_from_before_the_article_still_cites_what_it_did(vault, writer):
    while (task := writer.wiki.task_next().task).kind != "write":
        writer.wiki.task_submit(task.id, json.dumps(reply_to(task)))
    old = vault.read(PAGE)
    writer.wiki.task_next = partial(writer.wiki.task_next, take_over=True)
    writer.tend(lead="Its foghorn is never used.[foghorn] Skerry has no keeper.[no keeper]")
    vault.write(PAGE, old.replace("of grey granite.", "of pink granite."))
    vault.catch_up()
    page = Page(vault.read(PAGE))
    [theirs] = [piece for piece in page.pieces if "pink granite" in piece.text]
    [said] = vault.ws.view.statements(page.footnotes.cited(theirs.text)).values()
    assert "granite" in said.claim.text and "foghorn is never used" in prose(vault)


def test_a_link_may_have_other_words_and_leads_only_to_a_page_that_was_offered(vault, writer):
    lead = "[[Norhaven|A harbour]] supplies Skerry from [[Diary|a cape]].[supplies][off the cape]"
    vault.write("Diary.md", "Mine.\n")
    writer.tend(lead=lead)
    assert "[[wiki/entities/Norhaven|A harbour]] supplies Skerry from a cape." in vault.read(PAGE)


def test_asides_keep_what_the_text_leaves_out_off_the_list_of_facts(vault, writer):
    asides = "- The foghorn is never used.[foghorn]\n- Its lamp gives 40 kW.[40 kW]"
    writer.tend(**ARTICLE | {"asides": asides})
    folded = "> [!quote]- Also in the sources\n> "
    assert f"{folded}The foghorn is never used.[^" in vault.read(PAGE).partition("## Sources")[2]
    assert not bullets(vault) and all(block.ours for block in blocks_of(vault.read(PAGE)))
    writer.wiki.forget("raw/Keepers.md")
    assert f"{folded}Its lamp gives 40 kW.[^" in vault.read(PAGE)
    vault.assert_sound()


def test_a_list_on_one_claim_has_one_mark_and_goes_with_it(vault, writer):
    listed = "The lamp:\n- Its lamp gives 40 kW.[40 kW]\n- Run `lamp | kW`.[40 kW]"
    writer.tend(lead=ARTICLE["lead"], sections=[{"heading": "Three parts", "text": listed}])
    assert re.search(
        r"Three parts\nThe lamp:.*\n+- Its lamp gives 40 kW\.\n- Run `lamp \| kW`\.\[\^\d\]\n",
        vault.read(PAGE),
    )
    vault.edit(vault.source("Skerry"), "lamp of 40 kW", "lamp of 45 kW")
    vault.catch_up()
    assert "Three parts" not in vault.read(PAGE)


def test_text_under_a_heading_that_fails_the_check_is_kept(vault, writer):
    section = {"heading": "Since 1702", "text": "Its lamp gives 40 kW.[40 kW]"}
    writer.tend(lead="Skerry is a lighthouse.[off the cape]", sections=[section])
    assert "1702" not in vault.read(PAGE) and "Its lamp gives 40 kW." in prose(vault)


def test_code_is_copied_under_the_sentence_that_introduces_it(vault, writer):
    code = "lamp:\n  power: high"
    add_to_clip(vault, f"\n\n```yaml\n{code}\n```")
    writer.tend(lead="Skerry is a lighthouse.[off the cape]\n\nTo set its lamp:\n{[lamp:]}")
    text = vault.read(PAGE)
    assert re.search(rf"To set its lamp:\[\^\d\]\n```yaml\n{code}\n```", text)
    assert text.count("power: high") == 1


LAMP = "lamp:\n  # as shipped\n  power: high\n  colour: white  # or red\n  flash: slow\nhorn: off"


@pytest.mark.parametrize(
    ("typed", "copied"),
    [
        ("power:  high\n\nflash: slow", "power: high\ncolour: white  # or red\nflash: slow"),
        ("colour: white", "colour: white  # or red"),
        ("horn: off", "horn: off"),
        ("power: high\nflash: fast", None),
        ("flash: slow\npower: high", None),
        ("power: low", None),
    ],
)
def test_code_that_a_writer_types_is_shown_only_as_a_source_has_it(vault, writer, typed, copied):
    add_to_clip(vault, f"\n\n```yaml\n{LAMP}\n```")
    writer.tend(lead=f"{ARTICLE['lead']}\n\nTo set its lamp:\n\n```js\n{typed}\n```\n")
    article = vault.read(PAGE).partition("## ")[0]
    assert re.findall(r"(?s)```yaml\n(.*?)\n```", article) == [copied] * bool(copied)
    assert ("To set its lamp" in article) == bool(copied) and "```js" not in article


@pytest.mark.parametrize(
    ("typed", "is_shown"), [("horn --off /all", True), ("horn --off /", False)]
)
def test_a_command_in_a_quoted_sentence_may_be_shown_as_code(vault, writer, typed, is_shown):
    said = "Skerry has a horn that `horn --off /all` silences."
    add_to_clip(vault, f" {said}")
    writer.tend(
        lead=f"{ARTICLE['lead']}\n\n**At night.** Silence the horn - so:\n```\n{typed}\n```"
    )
    shown = rf"\*\*At night\.\*\* Silence the horn - so:\[\^\d\]\n```\n{typed}\n```"
    assert bool(re.search(shown, vault.read(PAGE))) == is_shown == ("```" in vault.read(PAGE))


def test_an_inference_keeps_its_bold_words(vault, writer):
    writer.tend(lead=f"{ARTICLE['lead']} ~It is *now* **an unmanned light**.[no keeper]")
    assert "*It is now **an unmanned light**.*[^" in vault.read(PAGE)


def test_links_after_an_arrow_point_onward_and_go_with_their_sentence(vault, writer):
    items = (
        "- Skerry has granite.[granite] → [[Norhaven]].\n- Lit.[1866] → [[Norhaven|Hit in 1999]]"
    )
    writer.tend(lead=f"{ARTICLE['lead']}\n\n{items}")
    assert "1999" not in vault.read(PAGE)
    assert "- Skerry has granite. → [[wiki/entities/Norhaven|Norhaven]][^" in vault.read(PAGE)
    Wiki(vault.root).forget("raw/Skerry.md")
    assert "→" not in vault.read(PAGE)


def test_a_pointer_does_not_outlive_its_page(vault, writer):
    writer.tend(lead=f"{ARTICLE['lead']}\n\n- Skerry has granite.[granite] → [[Norhaven]]")
    writer.wiki.forget("raw/Keepers.md")
    assert "- Skerry has granite.[^" in vault.read(PAGE) and "Norhaven" not in vault.read(PAGE)


@pytest.mark.parametrize(
    "step",
    ["Build it in 1702.[granite] → [[Norhaven]]", "Switch it off:\n   ```\n   power: none\n   ```"],
)
def test_steps_go_together_when_one_fails(vault, writer, step):
    steps = f"1. Find the lamp.[40 kW]\n2. {step}\n3. Sound the foghorn.[foghorn]"
    writer.tend(**ARTICLE | {"sections": [*ARTICLE["sections"], {"heading": "Do", "text": steps}]})
    assert "lost its keeper" in prose(vault) and "## Do" not in vault.read(PAGE)


@pytest.mark.parametrize(
    ("written_as", "shown", "is_shown"),
    [
        ("- **Log:** ~/lamp/log holds it.[its log]", "~/lamp/log holds", True),
        ("~So run `rm logs/*` often.[its log]", "`rm logs/*`", True),
        ("To clear its log, run `rm -r ~/*`.[its log]", "rm -r", False),
        ("```horn: off```\n\nSkerry lost its keeper.[no keeper]", "lost its keeper", True),
        ("| A | B |\n|-|-|\n| Lamp | 40 kW [40 kW] |\n\n```\nhorn: off\n```", "\n| Lamp |", True),
        ("Its lamp is rated so:\n{[40 kW]}", "\n```\nSkerry has a lamp of 40 kW.\n```", True),
        ("Its log is kept `by_day`.[its log]", "`by_day`", True),
        ("Set its lamp:\n{1:0:3}", "```", False),
    ],
)
def test_commands_and_paths_are_shown_as_they_were_checked(
    vault, writer, written_as, shown, is_shown
):
    log = "Skerry has its log in ~/lamp/log, by_day/by_night, which `rm logs/*` clears."
    code = f"```yaml\n{LAMP}\n```"
    add_to_clip(vault, f" {log}\n\n{code}")
    writer.tend(lead=f"{ARTICLE['lead']}\n\n{written_as}", sections=ARTICLE["sections"])
    assert (shown in vault.read(PAGE).partition("## ")[0]) == is_shown


def test_a_mender_is_shown_the_passage_that_has_what_a_sentence_lacks(vault, writer):
    writer.tend(lead=f"{ARTICLE['lead']} Skerry had its lamp in 1991.[40 kW]")
    assert "figure or date 1991" in writer.mendings[0] and "no keeper" in writer.mendings[0]
    assert "granite" not in writer.mendings[0].partition("</passages>")[0]


@pytest.mark.parametrize("marks", [("1.", "2.", "3."), ("-", "-", "-")])
def test_a_list_may_give_its_numbers_once_at_its_end(vault, writer, marks):
    items = ("Find the lamp.", "Check that it gives 40 kW.", "Light the lamp.[40 kW]")
    text = "\n".join(("To light it:", "", *map(" ".join, zip(marks, items, strict=True))))
    writer.tend(**ARTICLE | {"sections": [{"heading": "Lighting", "text": text}]})
    assert f"{marks[0]} Find the lamp.\n{marks[1]} Check that" in vault.read(PAGE)
    assert not writer.mendings


def test_a_small_word_of_a_title_is_no_name(vault, writer):
    rule = "Skerry has a motto, Lit Like This."
    add_to_clip(vault, f" {rule}")
    writer.tend(lead=f"{ARTICLE['lead']} This granite tower is grey.[granite]")
    assert "This granite tower is grey." in prose(vault)


@pytest.mark.parametrize(("cited", "is_shown"), [("[lamp:]", True), ("[40 kW]", False)])
def test_rearranged_code_is_shown_whole_if_it_is_what_was_cited(vault, writer, cited, is_shown):
    add_to_clip(vault, f"\n\n```yaml\n{LAMP}\n```")
    writer.tend(lead=f"{ARTICLE['lead']}\n\nSet it so:{cited}\n```\nflash: slow; power: high\n```")
    assert (LAMP in vault.read(PAGE).partition("## ")[0]) == is_shown


def test_a_loose_list_keeps_its_lead_in_when_its_first_item_fails(vault, writer):
    text = "It has these:[granite]\n\n- A bell of 1702.[granite]\n\n- A granite tower.[granite]"
    writer.tend(**ARTICLE | {"sections": [{"heading": "Parts", "text": text}]})
    assert "It has these:" in prose(vault) and "1702" not in vault.read(PAGE)


def test_an_index_in_code_is_no_number_for_the_step_before():
    steps = lines_of("1. Open the script.\n2. Read `argv[1]`.[7]")
    assert steps[0] == "1. Open the script.[7]"


@pytest.mark.parametrize("sign", [">", "> ", ">=", "<", "≥", "~", "#", "±", "+", "= "])
def test_a_figure_keeps_its_sign_in_a_cell_a_columns_name_and_a_sentence(vault, writer, sign):
    table = f"| Part | {sign}40 kW |\n|-|-|\n| Lamp | {sign}40 kW[40 kW] |"
    text = f"{table}\n\nIt is strong.[40 kW] {sign}40 kW is what its lamp gives.[40 kW]"
    writer.tend(**ARTICLE | {"sections": [{"heading": "Parts", "text": text}]})
    shown = html.unescape(vault.read(PAGE)).replace("\\", "").replace("\u200b", "")
    assert shown.count(f"{sign}40 kW") == 3


def test_a_cell_may_be_a_tick_or_stars(vault, writer):
    table = "| Part | In use | Rating |\n|-|-|-|\n| Foghorn | ❌ | ★★[foghorn] |"
    writer.tend(**ARTICLE | {"sections": [{"heading": "Parts", "text": table}]})
    assert "| Foghorn | ❌ | ★★[^" in vault.read(PAGE)


def test_a_mender_is_told_every_name_that_lacks_evidence(vault, writer):
    writer.tend(lead=f"{ARTICLE['lead']} Its lamp was lit by Ida Yarrow.[40 kW]")
    assert "it names Ida, Yarrow, and" in writer.mendings[0]


def test_a_sentence_without_numbers_is_mended_with_the_passage_most_like_it(vault, writer):
    writer.tend(lead=f"{ARTICLE['lead']}\n\nIts foghorn is never used.")
    assert "Skerry has a foghorn that is never used." in writer.mendings[0]


@pytest.mark.parametrize(
    "failing", ["1. Build it in 1702.[granite]\n2. Paint it.[granite]", "```\n1702 → Skerry\n```"]
)
def test_a_lead_in_goes_with_what_it_introduces(vault, writer, failing):
    text = f"The tower is of granite.[granite] It was built like this:[granite]\n{failing}"
    writer.tend(**ARTICLE | {"sections": [*ARTICLE["sections"], {"heading": "Way", "text": text}]})
    assert "The tower is of granite." in prose(vault) and "like this" not in vault.read(PAGE)


def test_a_name_with_figures_and_hyphens_has_no_negative_number(vault, writer):
    lamp = "Skerry has a lens of the Lux-4-Scout-17B kind."
    add_to_clip(vault, f" {lamp}")
    writer.tend(lead=f"{ARTICLE['lead']} Its lens is a Lux-4-Scout-17B.[a lens]")
    assert "Its lens is a Lux-4-Scout-17B." in prose(vault)


@pytest.mark.parametrize(("mark", "is_kept"), [("~", True), ("", False)])
def test_only_a_remark_may_take_a_name_from_a_sources_summary(vault, writer, mark, is_kept):
    writer.summary = "A leaflet from Trinity House."
    writer.tend(lead=f"{ARTICLE['lead']} {mark}The lamp is rated by Trinity House.[40 kW]")
    assert ("Trinity House" in prose(vault)) == is_kept
    assert is_kept or "It follows: Lit since 1866" in writer.mendings[0]


def test_a_reviser_is_shown_an_inference_as_it_would_write_one(vault, writer):
    inferred = "~**It is still needed.**[1866] It is **lit.**[1866] ~It is **old**, then.[granite]"
    writer.tend(lead=f"{ARTICLE['lead']} {inferred}", sections=ARTICLE["sections"])
    writer.wiki.forget("raw/Keepers.md")
    writer.tend()
    shown = re.sub(r"\[\d+\]", "", writer.briefs[-1])
    assert " ~**It is still needed.** It is **lit.** ~It is **old**, then." in shown


def test_an_inference_may_follow_a_label(vault, writer):
    writer.tend(lead=f"{ARTICLE['lead']}\n\n- **Keeper?** ~Skerry needs none.[no keeper]")
    assert "- ***Keeper?** Skerry needs none.*[^" in vault.read(PAGE)


def test_a_revision_is_shown_the_lines_of_code_that_stand_and_whose_its_numbers_are(vault, writer):
    add_to_clip(vault, f"\n\n```yaml\n{LAMP}\n```")
    horn = {"heading": "Horn", "text": "Set `horn`:\n```\nhorn: off\n```"}
    writer.tend(**ARTICLE | {"sections": [*ARTICLE["sections"], horn]})
    Wiki(vault.root).forget("raw/Keepers.md")
    writer.tend()
    assert re.search(r"Set `horn`:\[\d+\]\n```yaml\nhorn: off\n```", writer.briefs[-1])
    assert re.search(r"# Holt\nAlready cited: \d", writer.briefs[-1])


def test_a_reader_is_told_the_shared_topics_of_the_wiki_and_may_answer_later(written, writer):
    written.drop("Boats", "Boats from the harbour supply the lighthouse, and use the stone quay.")
    task = writer.wiki.task_next().task
    assert "Norhaven" in task.material.partition("<wiki>")[2]
    written.edit(written.source("Keepers"), "type: source\n", "type: source\nprivate: true\n")
    again = writer.wiki.task_next(take_over=True).task
    assert again.id == task.id and "Norhaven" not in again.material


@pytest.mark.parametrize(
    ("said", "year", "passes"), [("", 2008, True), ("", 2006, False), (" 2009", 2008, False)]
)
def test_a_month_may_be_given_a_year_next_to_its_sources(vault, writer, said, year, passes):
    text = f"{SOURCES['Skerry']} Skerry has been dark since October{said}."
    vault.write("raw/Skerry.md", clip("Skerry", text, published="2009-01-04"))
    writer.tend(lead=f"{ARTICLE['lead']} It went dark in October {year}.[dark]")
    assert (f"October {year}" in prose(vault)) == passes


@pytest.mark.parametrize(("month", "passes"), [("June", True), ("March", False)])
def test_a_date_in_numbers_may_be_given_with_its_months_name(vault, writer, month, passes):
    text = f"{SOURCES['Skerry']} Skerry has been dark since 25/06/2001."
    vault.write("raw/Skerry.md", clip("Skerry", text))
    writer.tend(lead=f"{ARTICLE['lead']} It went dark on 25 {month} 2001.[dark]")
    assert (f"25 {month} 2001" in prose(vault)) == passes


def test_a_name_may_be_cut_short(vault, writer):
    writer.tend(
        lead="Ships call at Norh for Skerry.[supplies] Ships call at Nord for Skerry.[supplies]"
    )
    assert prose(vault) == "Ships call at Norh for Skerry."


def test_a_warning_is_a_callout_whose_title_goes_with_any_sentence(vault, writer):
    warning = "> No keeper\n> Skerry lost its keeper.[no keeper] Its lamp gives 40 kW.[40 kW]"
    writer.tend(lead=ARTICLE["lead"], sections=[{"heading": "", "text": warning}])
    assert "> [!warning] No keeper\n> Skerry lost its keeper.[^" in vault.read(PAGE)
    writer.wiki.forget("raw/Keepers.md")
    assert "> [!warning]\n> Its lamp gives 40 kW.[^" in vault.read(PAGE)
    vault.assert_sound()


def test_no_task_is_handed_out_while_no_reply_could_be_committed(vault, writer):
    vault.write(".git/MERGE_HEAD", "0" * 40 + "\n")
    following = writer.wiki.task_next()
    assert following.task is None and "merge" in following.advice


def test_a_writer_is_not_told_a_private_sources_title_over_the_users_words(written, writer):
    written.write(
        "raw/Diary.md", clip("Quillon diary", "Skerry has a hidden door.", private="true")
    )
    written.edit(PAGE, "## Connections", "## Quillon diary\nI must go there.\n\n## Connections")
    written.drop("Paint", "Skerry has white paint. Skerry has a red door. Skerry has a tabby cat.")
    writer.tend()
    assert "I must go there" in writer.briefs[-1] and "## Automation" in writer.briefs[-1]
    assert "Quillon" not in writer.briefs[-1]


def test_a_writer_is_not_shown_prose_that_links_to_a_private_page(vault, writer):
    connection = {"page": "Norhaven", "reason": "It has a granite tower too.[granite]"}
    writer.tend(**ARTICLE | {"connections": [connection]})
    assert "Norhaven]]: It has" in vault.read(PAGE)
    vault.edit("wiki/entities/Norhaven.md", "type: entity\n", "type: entity\nprivate: true\n")
    vault.drop("Paint", "Skerry has white paint. Skerry has a red door. Skerry has a tabby cat.")
    writer.tend()
    standing = writer.briefs[-1].partition("As it stands")[2]
    assert "lost its keeper" in standing and "Norhaven" not in standing


def test_a_cited_first_line_of_a_warning_goes_with_its_own_evidence(vault, writer):
    warning = "> Skerry lost its keeper in 1991.[no keeper]\n> Its lamp gives 40 kW.[40 kW]"
    writer.tend(lead=ARTICLE["lead"], sections=[{"heading": "", "text": warning}])
    assert "lost its keeper in 1991." in vault.read(PAGE)
    writer.wiki.forget("raw/Keepers.md")
    assert "1991" not in vault.read(PAGE) and "> Its lamp gives 40 kW.[^" in vault.read(PAGE)


def test_code_with_a_pipe_cannot_leave_its_cell(vault, writer):
    writer.replacements = ["`lamp | #kW`"]
    table = "| Part | State |\n|---|---|\n| Lamp | 41 kW [40 kW] |"
    writer.tend(lead=ARTICLE["lead"], sections=[{"heading": "Parts", "text": table}])
    assert "| Lamp | `lamp \\| #kW`[^" in vault.read(PAGE)


def test_footnotes_are_renumbered_after_code_that_holds_a_fence(vault, writer):
    code = '```\nlamp:\n  mark: "```"\n```\n\n```\nhorn:\n  power: low\n```'
    add_to_clip(vault, f"\n\n{code}")
    writer.tend(
        lead="To set its lamp:\n{[lamp:]}\n\nSkerry has no keeper.[no keeper]\n\n"
        "To set its horn:\n{[horn:]}"
    )
    page = Page(vault.read(PAGE))
    [piece] = [piece for piece in page.pieces if piece.body.startswith("Skerry has no keeper.")]
    [note] = page.footnotes.of(piece.body)
    assert "no keeper" in note.body and "power: low" in str(page)


def test_a_rows_name_is_held_to_the_evidence_of_its_row(vault, writer):
    table = "| Part | Power |\n|---|---|\n| Lamp | 40 kW [40 kW] |\n"
    table += "| Lamp of Norhaven | 40 kW [40 kW] |"
    writer.tend(lead=ARTICLE["lead"], sections=[{"heading": "Parts", "text": table}])
    assert "| Lamp | 40 kW" in vault.read(PAGE) and "Lamp of" not in vault.read(PAGE)
