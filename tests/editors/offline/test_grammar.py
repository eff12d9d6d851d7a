import pytest

from wikitend.editors.offline.grammar import class_named, main_clause
from wikitend.editors.offline.lexicon import look_up


@pytest.mark.parametrize(
    ("sentence", "subject"),
    [
        ("The sluice gate controls the flow.", "sluice gate"),
        ("Tide mills need a pond.", "Tide mills"),
        ("In 1966, the barrage opened to traffic.", "barrage"),
        ("When the tide falls, turbines turn slowly.", "turbines"),
        ("Across France, Spain and Wales, tidal power is rare.", "tidal power"),
        ("Ada Byron (1815–1852), a mathematician, wrote the notes.", "Ada Byron"),
        ("The method used in Brittany is older.", "method used in Brittany"),
        ("Gates, pumps and turbines are costly parts.", "Gates, pumps and turbines"),
    ],
)
def test_the_subject_is_found(sentence, subject):
    assert main_clause(sentence).subject == subject


@pytest.mark.parametrize(
    "fragment",
    [
        "Open the sluice before the tide turns.",
        "Now mix 50 g of flour into the water.",
        "Explains how turbines are sized.",
        "A view of the barrage at dusk.",
        "Quercus robur, found in Wales and France.",
    ],
)
def test_commands_and_captions_have_no_clause(fragment):
    assert main_clause(fragment) is None


@pytest.mark.parametrize(
    ("predicate", "named"),
    [
        ("is a small genus of trees.", "genus"),
        ("is a cheap, sturdy pump designed for wells.", "pump"),
        ("are small proteins that bind iron.", "proteins"),
        ("are used in wells.", ""),
        ("is a good idea.", ""),
        ("is the result of long neglect.", ""),
    ],
)
def test_a_definition_names_a_class(predicate, named):
    assert class_named(predicate, past=False) == named


def test_the_word_table_is_searched_from_end_to_end():
    assert look_up("abandons").verb == "abandon"
    assert look_up("zones").plural
    assert not look_up("zzzz").known
    assert not look_up("").known
