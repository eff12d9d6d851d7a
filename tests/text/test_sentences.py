import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikitend.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Okafor joined the U.S. Navy in 1966.", "She left in 1970."],
        ["Q. robur reaches 3.5 m in ten years.", "It tops out at 40 m.", "The bark is grey."],
        ["The shelf holds Quercus spp. and pines.", "iPods are elsewhere."],
        ['He said "Stop. Now."', "Then he left."],
        ["1. Open the sluice.", "2. Wait."],
        ["А. С. Пушкин родился в 1799 г. в Москве.", "Он поэт, т. е. писатель."],
        ["Das Werk öffnete am 26. November 1966.", "Es läuft noch."],
        ["It runs on .NET and ASP.NET Core.", ".NET is free.", "Edit the *.CSS files."],
        ["Call Console.WriteLine from ./Build.", "Start it with #!/bin/sh as usual."],
        ["Lee et al. [21]; this is $x_1,...,x_n .$ again.", "See README.MD."],
        ["서울은 도시이다.", "인구가 많다."],
        ["यह नदी है।", "वह पहाड़ है।"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_chinese_and_japanese_need_no_spaces():
    sentences = ["水坝建于河口。", "1966年开始发电！", "東京は首都（2020年。推計）である。"]
    assert split_sentences("".join(sentences)) == sentences


def test_a_long_text_is_cut_at_sentences_only():
    sentences = [f"The tide turned for the {count}th time." for count in range(1000)]
    assert split_sentences(" ".join(sentences)) == sentences


@given(
    st.text(st.sampled_from("Aab мЯ1.!?。「」\"'()\n中"), max_size=120), st.sampled_from([1, 90])
)
def test_nothing_is_lost_or_added(unit, times):
    text = unit * times
    sentences = split_sentences(text)
    assert all(sentence and sentence in text for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


def test_a_closing_quotation_mark_stays_with_its_sentence_though_one_was_never_closed():
    text = 'He said: "The sums are wrong. "They cannot be paid." Holt agreed. "It is so." Ida left.'
    sentences = split_sentences(text)
    assert "Holt agreed." in sentences and sentences[-1] == "Ida left."


def test_speech_without_punctuation_is_cut_where_the_speaker_starts_afresh():
    turns = [f"so the tide turned {'very ' * 40}slowly on day {day}" for day in range(60)]
    assert split_sentences(" ".join(turns)) == turns


def test_a_long_sentence_with_commas_stays_whole():
    sentence = "The shelf holds " + "oaks from the north, " * 90 + "and pines."
    assert split_sentences(sentence) == [sentence]
