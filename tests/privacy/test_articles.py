"""On a page that cites by footnotes, each sentence is shown or withheld by what it cites."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pages.test_formatters import FORMATTERS
from wikitend.markdown.note import parse_note
from wikitend.markdown.splice import Wanted
from wikitend.privacy.redaction import Exposure, redact

HEAD = "---\ntype: place\naliases: [Hush haven]\nopened: hush day\nsources: 2\n---\n"
NOTES = "".join(
    f"[^{label}]: [[wiki/sources/{source}#^c-{label:010}-0000|{source}]]: “{source} says so”\n"
    for label, source in ((1, "Tides"), (2, "Hush"), (3, "Charts"))
)


def block(kind, body, bullet=False):
    return Wanted(f"{kind}-{len(body):010}", body, bullet=bullet).piece().text + "\n"


def shown(body, head=HEAD, notes=NOTES, formatter=str, private="Hush"):
    def exposure(reference):
        if private not in reference.target:
            return Exposure.SHARED
        return Exposure.PRIVATE if "sources" in reference.target else Exposure.UNNAMED

    return redact(
        parse_note("wiki/entities/Quay.md", head + formatter(body + notes)), exposure
    ).text


ARTICLE = "".join(
    [
        block("p", "The quay is long.[^1] It hides hush.[^2] Hush, too.[^1][^2] It is old.[^3]"),
        "## Hush matters\n",
        block("p", "Only hush.[^2]"),
        "## Tides\n",
        block("p", "| Place | Hush | Depth |\n| --- | --- | --- |\n| Pier | hush[^2] | 4 m[^1] |"),
        block("b", "| Boat | Berth |\n| --- | --- |\n| Petrel | 7[^1] |\n| Hush | 9[^2] |"),
        block("b", "To hush it:\n1. Hush once.[^2]\n2. Hush twice.[^2]"),
        block("f", "*Hush code*[^2]\n```\n- hush\n\n# hush\n```"),
        block("f", "*Open code*[^1]\n```\nx[^2] = 1\n\n- y\n```"),
        block("f", "It dries out.[^1][^2] (**disputed**[^2])", bullet=True),
        block("f", "It is hush.[^2][^1]", bullet=True),
        "## Connections\n",
        block("n", "[[wiki/entities/Hush cove|Hush cove]]: lies beside it.[^1]", bullet=True),
        block("n", "[[wiki/entities/Pier|Pier]]: a hush twin.[^2]", bullet=True),
        block("n", "[[wiki/entities/Mole|Mole]]: shelters it.[^3]", bullet=True),
        "## Open questions\n",
        block("q", "Who pays the hush money?", bullet=True),
    ]
)


@pytest.mark.parametrize("formatter", [str, *FORMATTERS], ids=lambda each: each.__name__)
def test_only_what_rests_on_a_private_source_goes(formatter):
    text = " ".join(shown(ARTICLE, formatter=formatter).split())
    assert "hush" not in text.lower() and "disputed" not in text and "sources: 2" not in text
    kept = ("The quay is long.[^1] It is old.[^3]", "| Pier | 4 m[^1] |", "| Petrel | 7[^1] |")
    kept += ("x[^2] = 1", "It dries out.[^1] ^f", "shelters it", "Charts says so", "type: place")
    assert [words for words in kept if words not in text] == []
    assert "Open" not in text.replace("Open code", "")


def test_an_article_with_nothing_private_is_shown_whole():
    assert shown(ARTICLE, private="Nothing") == HEAD + ARTICLE + NOTES


def test_a_paragraph_that_the_user_reworded_goes_whole():
    paragraph = block("p", "It is long.[^1] It hides hush.[^2]").replace("long", "long on hush")
    assert "hush" not in shown(paragraph).lower()


@pytest.mark.parametrize("kind", "pfb")
def test_words_whose_footnote_or_mark_was_deleted_are_withheld(kind):
    body = block("p", "The quay is long.[^1]") + block(kind, "It hides hush.[^2]")
    without_note = re.sub(r"\[\^2\]: .*\n", "", NOTES)
    for text in (shown(body, notes=without_note), shown(body.replace("[^2]", ""))):
        assert "long" in text and "hush" not in text.lower()


@given(st.lists(st.sets(st.sampled_from([1, 2, 3]), min_size=1), min_size=1, max_size=6))
def test_exactly_the_sentences_that_cite_a_private_source_go(citations):
    sentences = [
        f"Sentence {n}, i.e. 3.5 m." + "".join(f"[^{label}]" for label in sorted(labels))
        for n, labels in enumerate(citations)
    ]
    text = shown(block("p", " ".join(sentences)), head="")
    public = [sentence for sentence in sentences if "[^2]" not in sentence]
    assert text.partition(" ^p-")[0] == " ".join(public)
    assert "Hush" not in text


def test_a_columns_name_goes_with_the_source_that_it_cites():
    table = "| Boat | Hush fee[^2] |\n| --- | --- |\n| Petrel | 7[^1] |\n| Tern | 9[^2] |"
    text = shown(block("p", table), head="")
    assert "hush" not in text.lower() and "| Petrel | 7[^1] |" in text


def test_a_pointer_does_not_name_a_withheld_page():
    links = "[[wiki/entities/Hush cove|Hush cove]], [[wiki/entities/Mole|Mole]]"
    text = shown(block("p", f"The quay is long. → {links}[^1]"), head="")
    assert "The quay is long." in text and "|Mole]]" in text and "Hush cove" not in text
