"""Lets the user's agent answer the questions in the review note that got only quoted passages."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from wikitend.app.ask import ask
from wikitend.app.model_queue.jobs import Job
from wikitend.app.workspace import Workspace
from wikitend.core import actions
from wikitend.core.durable_store import Records
from wikitend.core.layout import REVIEW
from wikitend.core.wording import counted
from wikitend.llm.client import Client
from wikitend.llm.faults import Invalid
from wikitend.markdown.inert import link_to
from wikitend.pages.ask_section import is_answered, with_better_answer
from wikitend.pages.draft import Draft


def keep_for_agent(ws: Workspace, question: str, line: str) -> None:
    """Remembers a question that no model has answered. Deleting its line withdraws it."""
    _questions(ws.root).put(question, line)


class AnswerQuestion(Job, frozen=True):
    """The job of answering one question from the review note, and filing the answer."""

    question: str
    line: str

    @classmethod
    def due(cls, ws: Workspace) -> Iterable[Self]:
        kept = _questions(ws.root).all()
        note = ws.view.text(REVIEW) if kept else ""
        return [cls((REVIEW,), *each) for each in kept.items() if is_answered(note, each[1])]

    @classmethod
    def counted(cls, jobs: list[Self]) -> str:
        return f"{counted(len(jobs), 'question')} to answer"

    def ask(self, ws: Workspace, client: Client) -> Client | None:
        """Returns the client that now knows a sound answer, or None if the wiki holds none."""
        answer = ask(ws, self.question, file=False, client=client)
        if answer.kind == "passages":
            raise Invalid(
                client.endpoint.who,
                "no sentence passed the check: each must stand on a line of its own, end with "
                "the numbers that prove it, as in [4], and give figures only as those do",
            )
        return client if answer.kind == "answer" else None

    def commit(self, ws: Workspace, result: Client | None, agent: str) -> str:
        page = ask(ws, self.question, file=True, agent=agent, client=result).page if result else ""

        def plan(draft: Draft) -> None:
            words = f"Your agent's answer: {link_to(page)}"
            draft.write(REVIEW, with_better_answer(draft.read(REVIEW) or "", self.line, words))
            draft.describe(actions.NOTE, "Answer a question", logged=False)

        if page:
            ws.commit(plan, agent)
        _questions(ws.root).delete(self.question)
        return page and f"Filed the answer as {page}"


def _questions(root: Path) -> Records[str]:
    return Records(root, "questions for an agent", str)
