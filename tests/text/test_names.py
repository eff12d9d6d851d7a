from hypothesis import given
from hypothesis import strategies as st

from wikitend.pages.linking import keys_of
from wikitend.text.names import mentions_in, name_key, word_keys

WORDS = (
    "The",
    "City",
    "cities",
    "Café",
    "cafes",
    "CO",
    "COs",
    "C++",
    "box",
    "boxes",
    "潮",
    "Straße",
)
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)


@given(phrases, st.lists(phrases, max_size=3).map(", ".join))
def test_the_quick_test_misses_no_mention(name, text):
    key = name_key(name)
    assert f" {key} " in keys_of(text) or not list(mentions_in(text, {key}, {key.split()[0]}))


@given(st.text(st.sampled_from("aZ9_ -+#’—…é青")))
def test_plain_text_is_cut_into_the_same_words_as_any_other(text):
    assert word_keys(f"{text} é") == [*word_keys(text), "e"]
