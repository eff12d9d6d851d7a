"""Has a model judge the pairs of statements that lint could not decide by rule."""

from collections.abc import Iterable
from functools import partial
from itertools import islice
from typing import Self

from msgspec import msgpack

from wikitend.app.model_queue.jobs import Job
from wikitend.app.workspace import Workspace
from wikitend.checks.last_lint import LastLint
from wikitend.checks.own_words import is_handwritten
from wikitend.checks.pairs import Pair, doubtful_pairs, judged_pairs, mark
from wikitend.core import actions
from wikitend.core.caches import one_request
from wikitend.core.claim import DISPUTING, Verdict
from wikitend.core.reconcile import Comparison, ReconcileRequest
from wikitend.core.wording import counted
from wikitend.editors.model import ModelEditor
from wikitend.llm.client import Client
from wikitend.pages.draft import Draft
from wikitend.plans.page_changes import record_verdicts

_MEMO = "pairs to judge 1"
_PAIRS_A_CALL = 40
_PAIRS_A_LINT = 200


def queue_doubtful_pairs(ws: Workspace) -> None:
    """Chooses the pairs that `JudgePairs` will ask about, in place of the last lint's."""
    is_for_agent = ws.config.editor != "offline" and ws.catalog.knowledge.has_sources()
    # An agent first reads the sources again, and compares their claims as it does.
    is_wanted = ws.model or is_for_agent
    doubtful = doubtful_pairs(ws.view, with_sources=bool(ws.model)) if is_wanted else ()
    with one_request(), ws.catalog.one_state():
        sendable = islice(filter(partial(_may_send, ws), doubtful), _PAIRS_A_LINT)
        chosen = {pair.key: msgpack.encode(pair) for pair in sendable}
    ws.catalog.lint.keep_memos(_MEMO, dict.fromkeys(ws.catalog.lint.memos(_MEMO)) | chosen)


def _may_send(ws: Workspace, pair: Pair) -> bool:
    """Tells whether both statements still stand as they did, and a model may see them."""
    ends = (pair.first, pair.second)
    standing = ws.view.statements(said.address for said in ends)
    return all(
        ws.gate.allows(said)
        and (
            is_handwritten(said)
            or (
                (now := standing.get(said.address))
                and mark(now) == mark(said)
                and not now.superseded
            )
        )
        for said in ends
    )


class JudgePairs(Job, frozen=True):
    keys: tuple[str, ...]

    @classmethod
    def due(cls, ws: Workspace) -> Iterable[Self]:
        keys = sorted(ws.catalog.lint.memos(_MEMO))
        return [
            cls((), tuple(keys[at : at + _PAIRS_A_CALL]))
            for at in range(0, len(keys), _PAIRS_A_CALL)
        ]

    @classmethod
    def counted(cls, jobs: list[Self]) -> str:
        return f"{counted(sum(len(job.keys) for job in jobs), 'pair')} of statements to compare"

    def ask(self, ws: Workspace, client: Client) -> list[tuple[Pair, Verdict]]:
        queued = ws.catalog.lint.memos(_MEMO, self.keys)
        pairs = [msgpack.decode(queued[key], type=Pair) for key in sorted(queued)]
        if not (pairs := [pair for pair in pairs if _may_send(ws, pair)]):
            return []
        comparisons = tuple(Comparison(pair.first, (pair.second,)) for pair in pairs)
        request = ReconcileRequest("Statements from across the wiki", comparisons=comparisons)
        told = {
            frozenset(v.ends): v for v in ModelEditor(client, ws.gate).reconcile(request).verdicts
        }
        ends = [(pair.first.address, pair.second.address) for pair in pairs]
        return [
            (pair, told.get(frozenset((a, b))) or Verdict(a, "is compatible with", b))
            for pair, (a, b) in zip(pairs, ends, strict=True)
        ]

    def commit(self, ws: Workspace, result: list[tuple[Pair, Verdict]], agent: str) -> str:
        """Stores the verdicts. A dispute between two claims also goes on a source page."""
        disputes = [row for row in result if row[1].relation in DISPUTING]

        def plan(draft: Draft) -> None:
            for pair, verdict in disputes:
                if not (pair.first.is_users or pair.second.is_users):
                    record_verdicts(ws.view, draft, pair.first.path, [verdict])
            draft.describe(actions.LINT, f"A model found {counted(len(disputes), 'dispute')}")

        ws.commit(plan, agent)
        judged_pairs(ws.view).put_many({pair.key: _by_marks(pair, v) for pair, v in result})
        ws.catalog.lint.keep_memos(_MEMO, dict.fromkeys(self.keys))
        if last_lint := LastLint.load(ws.view):
            last_lint.due_checks.add("conflicts")
            last_lint.save(ws.view)
        pairs, found = counted(len(result), "pair"), counted(len(disputes), "dispute")
        return f"Compared {pairs} of statements, and found {found}" if result else ""


def _by_marks(pair: Pair, verdict: Verdict) -> Verdict:
    first = pair.first if verdict.first == pair.first.address else pair.second
    return Verdict(mark(first), verdict.relation, "", verdict.reason)
