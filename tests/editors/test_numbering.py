import re

from hypothesis import given
from hypothesis import strategies as st

from wikitend.core.document import Block
from wikitend.editors.model.numbering import NumberedText

BLOCKS = (
    Block("heading", "History"),
    Block("paragraph", "The mill opened in 1851.[2] It ground rye.  A flood closed it in 1904."),
    Block("item", "Oil the bearings every spring.", depth=1, number=1),
    Block("header", "Wheel | Width"),
    Block("table", "North wheel | 4 m. Or so", header=("Wheel", "Width")),
    Block("code", "turn(wheels[1])\nstop()", language="py"),
)
TEXT = NumberedText(BLOCKS)


def test_headings_sentences_rows_and_code_are_numbered():
    assert TEXT.shown.split("\n\n") == [
        "## [1] History",
        "[2] The mill opened in 1851.(2) [3] It ground rye. [4] A flood closed it in 1904.",
        "1. [5] Oil the bearings every spring.",
        "Columns: Wheel | Width",
        "[6] North wheel | 4 m. Or so",
        "[7] ```py\nturn(wheels[1])\nstop()\n```",
    ]


def quoted(*arguments):
    return [span.text for span in TEXT.cited(*arguments)]


def test_neighbouring_numbers_give_one_unbroken_quote():
    assert quoted([4, 3]) == ["It ground rye.  A flood closed it in 1904."]
    assert quoted([7]) == [BLOCKS[-1].text]
    assert quoted([0, 8, -1]) == []


def test_numbers_that_stand_apart_give_an_excerpt_each():
    assert quoted([5, 2, 4], "The mill of 1851 was oiled each spring until a flood.") == [
        "The mill opened in 1851.[2]",
        "A flood closed it in 1904.",
        "Oil the bearings every spring.",
    ]


def test_a_wrong_number_is_mended_if_the_sentence_is_clear_and_else_gives_no_quote():
    assert quoted([3], "A flood closed the mill in 1904.", "Mill") == ["A flood closed it in 1904."]
    assert quoted([3], "The mill is haunted by its last owner.", "Mill") == []


def test_a_translation_is_told_from_an_invention():
    assert not TEXT.is_language_of(["Agorodd y felin ym 1851.", "Roedd yn malu rhyg."])
    assert TEXT.is_language_of(["The mill is in a wood, and it stands empty."])


def test_a_claim_may_translate_a_passage_that_its_source_quotes_in_another_script():
    texts = ["手册是这样写的。", "A flood closed the mill.", "磨坊建在树林里。"]
    numbered = NumberedText([Block("paragraph", text) for text in texts])
    assert [span.text for span in numbered.cited([2], "洪水使它关闭。")] == [texts[1]]
    assert not numbered.cited([3], "洪水使它关闭。")


@given(st.lists(st.text("Ab 潮。.?[1]\n", max_size=60), max_size=5), st.lists(st.integers(-2, 30)))
def test_whatever_is_cited_the_quote_is_in_the_source(texts, numbers):
    numbered = NumberedText([Block("paragraph", text) for text in texts])
    spans = numbered.cited(numbers)
    assert all(span.text in texts[span.index] for span in spans)
    assert (not spans) == all(not 0 < number <= len(numbered) for number in numbers)
    shown = [int(number) for number in re.findall(r"\[(\d+)\]", numbered.shown)]
    assert shown == list(range(1, len(numbered) + 1))
