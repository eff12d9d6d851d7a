"""Answers the questions that the user types under the review note's Ask heading."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wikitend.jobs.workspace import Workspace


def answer_questions(ws: "Workspace") -> int:
    return 0
