import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikitend.text.figures import figures_in, read_figures, unsupported_figures


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("seventeen, twenty-one and two hundred and five", {17, 21, 205}),
        ("the twenty-first of a dozen", {21, 12}),
        ("1,234.5 or 1.234,5 or 1 234,5", {1234.5}),
        ("2.5 million, $3m and 4 lakh", {2_500_000, 3_000_000, 400_000}),
        ("5–10 million", {5_000_000, 10_000_000}),
        ("1½ at −5 °C", {1.5, -5}),
        ("٣٤ ३४ ３４", {34}),
        ("二十一种, 3万5000人, 1.2억, 一九六六年, 5千米", {21, 35_000, 120_000_000, 1966, 5}),
        ("двадцать один вид и 2,5 млн", {21, 2_500_000}),
        ("one of the first to name H2O and COVID-19 in 四川", set()),
    ],
)
def test_numbers_are_read_however_they_are_written(text, figures):
    assert figures_in(text) == figures


@pytest.mark.parametrize(
    ("claim", "quote", "unsupported"),
    [
        ("It has 17 species.", "seventeen species", False),
        ("It has 21 species.", "seventeen species", True),
        ("It cost 2.5 million.", "cost 2,500,000", False),
        ("It cost 2.5 million.", "cost 2.5 billion", True),
        ("It cost 5.", "cost 5 million", True),
        ("It has 1,234 rooms.", "hat 1.234 Zimmer", False),
        ("It was built by 1966.", "built 1960–66", False),
        ("It opened on 1966-11-26.", "opened 26 November 1966", False),
        ("It opened in 1966.", "opened that year", True),
        ("Two towers fell.", "both towers fell", False),
        ("Nothing separates the two.", "skill and knowledge look alike", False),
        ("It upheld the two-year ban.", "upheld the five-year ban", True),
        ("Two skills look alike.", "skill and knowledge look alike", True),
        ("Lumen 3.5 is small.", "Lumen3.5 is small", False),
        ("Lumen 3.6 is small.", "Lumen3.5 is small", True),
    ],
)
def test_a_claims_figures_must_be_in_its_quote(claim, quote, unsupported):
    assert bool(unsupported_figures(claim, quote)) == unsupported


@given(st.integers(0, 10**12))
def test_grouping_never_changes_a_number(number):
    for separator in (",", "\u202f", "'", ""):
        assert figures_in(f"of {number:,} kg".replace(",", separator)) == {number}


PIECES = [*"0123456789.,- ½万千十二²٣", "million", "hundred", "two", "and", "to", "th", "$"]


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_text_supports_itself(text):
    assert all(0 <= figure.start < figure.end <= len(text) for figure in read_figures(text))
    assert not unsupported_figures(text, text)
    assert unsupported_figures("987654321987 cats", text) or "987654321987" in text
