import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.catalogs import catalog_of, found
from tests.support.models import BASE_RERANKER, require_hub_files, reranker
from wikitend.catalog import Filters, chunks, words
from wikitend.core import kinds
from wikitend.core.document import Block, Document
from wikitend.markdown.blocks import block_id

SOWING = """Seeds need warmth, light and patience, whatever the crop.

## Calendar
| Crop | Sow indoors | Plant out |
|---|---|---|
| Leek | February | April |
| Squash | April | June |

## Tools
Bring these to the allotment:
- A dibber
- Twine
"""


def memory(number, text):
    return f"- {text} ^{block_id(f'm-{number:010}', text)}\n"


@pytest.mark.parametrize("path", ["raw/Sowing.md", "Sowing.md"])
def test_a_row_comes_with_its_header_and_an_item_with_its_lead_in(tmp_path, path):
    catalog = catalog_of(tmp_path, {path: SOWING})
    row = catalog.passages("When do I plant out squash?")[0]
    assert (row.text, row.headings) == ("Squash | April | June", ("Calendar",))
    assert row.context == "Crop | Sow indoors | Plant out"
    assert catalog.search("squash")[0].snippet == f"{row.context} … {row.text}"
    assert catalog.search("dibber")[0].snippet == "Bring these to the allotment: … A dibber"


def test_a_question_shows_whole_passages_and_the_best_few_even_of_one_file(tmp_path):
    answer = "Visitors wait. " * 25 + "The ferry leaves at dawn."
    files = {"raw/Ferry.md": f"Gulls.\n\n{answer}\n\nMud.\n\nIn winter the ferry leaves at noon.\n"}
    [hit] = catalog_of(tmp_path, files).search("When does the ferry leave?")
    assert answer in hit.snippet and "at noon" in hit.snippet


def test_the_turns_of_the_speaker_named_come_first(tmp_path):
    turns = ["Ines: I keep bees.", "Omar: I keep goats.", "Ines: Good for you.", "Omar: Thanks."]
    catalog = catalog_of(tmp_path, {"raw/Talk.md": "\n\n".join(turns)})
    assert catalog.passages("What does Omar keep?")[0].text == turns[1]
    assert catalog.passages("What does Ines keep?")[0].text == turns[0]


def test_a_source_goes_by_its_own_date_which_can_be_searched(tmp_path):
    files = {
        f"raw/{name}.md": f"---\npublished: {day}\ncreated: 2027-01-02\n---\nThe weir was mended."
        + name
        for name, day in (("a", "2023-05-03"), ("b", "2027-01-01"))
    }
    catalog = catalog_of(tmp_path, files)
    assert found(catalog, "weir", filters=Filters(since="2027")) == ["raw/b.md"]
    assert found(catalog, "weir", filters=Filters(until="2023")) == ["raw/a.md"]
    hit = catalog.search("weir May 2023")[0]
    assert (hit.path, hit.date) == ("raw/a.md", "2023-05-03")


@pytest.mark.parametrize(
    ("plain", "marked"),
    [
        ("mlyn", "młyn"),
        ("strasse", "Straße"),
        ("sore", "søre"),
        ("שלום", "שָׁלוֹם"),
        ("كتب", "كَتَبَ"),
        ("οδος", "οδός"),
        ("елка", "ёлка"),
    ],
)
def test_a_word_is_found_without_its_marks_and_the_exact_form_ranks_first(tmp_path, plain, marked):
    catalog = catalog_of(tmp_path, {"a.md": f"1 {marked} 2", "b.md": f"1 {plain} 2"})
    assert found(catalog, plain) == ["b.md", "a.md"]
    assert found(catalog, marked) == ["a.md", "b.md"]
    assert found(catalog, plain, limit=1) == ["b.md"]


def test_each_memory_is_a_hit_with_its_id_date_and_topic(tmp_path):
    shop = "## 2026-03-01\n" + memory(1, "~~The port is 80.~~") + memory(2, "The port is open.")
    files = {
        "wiki/memory/Shop.md": shop + "\n## 2027-01-02\n" + memory(3, "The port is 81."),
        "wiki/memory/Blog.md": "## 2027-01-02\n" + memory(4, "The port is 90."),
        "wiki/memory/Memories 2027-01.md": "## 2027-01-02\n" + memory(5, "Any port will do."),
    }
    catalog = catalog_of(tmp_path, files)

    def hits(**filters):
        hits = catalog.search("port", filters=Filters(**filters))
        return sorted((int(hit.block_id.split("-")[1]), hit.date[:4]) for hit in hits)

    assert hits() == [(2, "2026"), (3, "2027"), (4, "2027"), (5, "2027")]
    assert hits(topic="shop") == [(2, "2026"), (3, "2027"), (5, "2027")]
    assert hits(until="2026") == [(2, "2026")]


@pytest.mark.parametrize(
    ("kind", "line"), [(kinds.RELATED, "See also Saturn."), (kinds.TOPIC, "Saturn (entity)")]
)
def test_a_line_of_ours_that_only_points_to_other_pages_is_not_searched(tmp_path, kind, line):
    page = f"Dew forms at night.\n\n{line} ^{block_id(f'{kind}-0000000001', line)}\n"
    catalog = catalog_of(tmp_path, {"wiki/Dew.md": page})
    assert found(catalog, "night") == ["wiki/Dew.md"] and found(catalog, "Saturn") == []


def test_a_heading_with_nothing_under_it_is_found(tmp_path):
    files = {"a.md": "# Herons\n# Otters\nText.", "raw/b.md": "Some text.\n\n## Egrets\n"}
    catalog = catalog_of(tmp_path, files)
    assert found(catalog, "herons") == ["a.md"] and found(catalog, "egrets") == ["raw/b.md"]


@given(
    st.lists(st.sampled_from(["Word", " ", ". ", "。", "\n", "long" * 60, "e.g. "]), max_size=300),
    st.sampled_from(["paragraph", "code", "table"]),
)
def test_cutting_a_block_loses_nothing_and_keeps_each_part_short(pieces, kind):
    text = "".join(pieces)
    packed = chunks.chunks_of_document(Document("a", "A", "", (Block(kind, text),)))
    parts = [passage.text for chunk in packed for passage in chunks.decode(chunk.passages)]
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(part in text and len(part) <= 2 * chunks.LONGEST_PASSAGE for part in parts)


def test_the_reranker_prefers_an_answer_to_the_questions_words(tmp_path, monkeypatch):
    require_hub_files(BASE_RERANKER, "model.safetensors", "tokenizer.json", "config.json")
    files = {
        "1.md": "Many people like to visit Varo, and some people live to tell of it.",
        "2.md": "Varo has a population of 4,200 inhabitants.",
    }
    question = "How many people live in Varo?"
    assert found(catalog_of(tmp_path, files), question) == ["1.md", "2.md"]
    monkeypatch.setenv("WIKITEND_RERANK_MODEL", str(reranker()))
    catalog = catalog_of(tmp_path)
    assert found(catalog, question) == found(catalog, question, deep=True) == ["2.md", "1.md"]
    assert catalog.passages(question)[0].confidence > 0.9
    assert catalog.passages("Who painted the chapel of Varo?")[0].confidence < 0.4


@pytest.mark.parametrize(
    ("question", "is_english"),
    [
        ("Do seedlings need a fan?", True),
        ("Who runs the Café de la Paix?", True),
        ("Wann blüht Lauch?", False),
        ("Wie tief pflanzt man Lauch?", False),
        ("韭菜什么时候种？", False),
    ],
)
def test_only_an_english_question_is_for_the_reranker(question, is_english):
    assert words.is_english(question) == is_english


def test_a_broken_reranker_is_reported_once_and_done_without(tmp_path, monkeypatch):
    folder = tmp_path / "model"
    (folder / "onnx").mkdir(parents=True)
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (folder / name).write_text("damaged")
    monkeypatch.setenv("WIKITEND_RERANK_MODEL", str(folder))
    lines = []
    catalog = catalog_of(tmp_path / "vault", {"a.md": "Herons eat eels."}, lines.append)
    for _ in range(2):
        assert catalog.passages("What do herons eat?")[0].confidence > 0.5
    assert len(lines) == 1 and "cannot be loaded" in lines[0]
