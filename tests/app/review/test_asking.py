import pytest

from tests.support.wiki import BARRAGE
from wikitend.app import review
from wikitend.core.layout import REVIEW


@pytest.fixture
def vault(vault):
    vault.drop("Orvane barrage", BARRAGE)
    vault.refresh()
    return vault


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_typed_question_is_answered_below_it_once(vault, newline):
    typed = vault.note + "- When did the Orvane barrage open?\nmy own note\n"
    vault.write(REVIEW, typed.replace("\n", newline))
    assert review.answer_questions(vault.ws) == 1
    answer = vault.note.partition("barrage open?")[2]
    assert "opened in 1966" in answer
    assert answer.endswith(f"{newline * 2}my own note{newline}")
    assert review.answer_questions(vault.ws) == 0
    vault.save({"wiki/Lone.md": "x\n"}).lint()
    assert vault.note.endswith(answer)
    vault.assert_sound()


def test_half_a_question_and_one_typed_elsewhere_are_left_alone(vault):
    vault.write(REVIEW, f"Is this right?\n{vault.note}When did the Orvane\n\n## Mine\nWhy?\n")
    assert review.answer_questions(vault.ws) == 0


def test_a_question_is_found_in_a_note_whose_lines_end_in_carriage_returns(vault):
    vault.write(REVIEW, f"{vault.note}When did the Orvane barrage open?\n".replace("\n", "\r"))
    assert review.answer_questions(vault.ws) == 1
    assert "opened in 1966" in vault.note.partition("barrage open?")[2]
