"""Asks questions at half price through Anthropic's Message Batches, one batch at a time.

A batch only fills the client's store of answers. Whoever asks those questions afterwards finds
them answered.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from wikitend.core.durable_store import Records
from wikitend.errors import ModelUnavailable
from wikitend.llm import transports
from wikitend.llm.client import Client, json_in
from wikitend.llm.faults import (
    AccountBlocked,
    CapReached,
    Interrupted,
    RateLimited,
    TooLong,
    Unanswered,
)
from wikitend.llm.request import Prompt, Reply, Request

PRICE_SHARE = 0.5
CAP_SHARE = 0.75  # Of what is left today. The rest serves live drops and questions.
MOST_REQUESTS = 1_000
MOST_BYTES = 50_000_000
_CURRENT = "current"


@dataclass(frozen=True)
class Question:
    """The arguments of `Client.structured`, for a call that has yet to be made."""

    prompt: Prompt
    shape: type[Struct]
    check: Callable[[Any], object]


class _Sent(Struct, frozen=True):
    digest: str  # Of the source that it is about.
    entry: int  # In the ledger.


class _Batch(Struct):
    asked: dict[str, _Sent]  # By the answer's key, which is also the request's id.
    made: float
    id: str = ""  # Empty until the service has confirmed it.


class Batches:
    """Sends and collects a vault's one running batch."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._stored = Records(client.root, "batches", _Batch)

    @property
    def running(self) -> bool:
        return self._stored.get(_CURRENT) is not None

    def send(self, questions: Iterable[tuple[str, Question]]) -> None:
        """Sends as many questions as the cap allows. Each comes with its source's digest."""
        batch, requests = self._reserved(questions)
        if not requests:
            return
        # It is recorded first, so that after a crash or a lost reply `collect` looks for it.
        self._stored.put(_CURRENT, batch)
        try:
            batch.id = transports.call("create_batch", self._client.endpoint, requests)
        except (Unanswered, AccountBlocked, RateLimited):  # No batch was made.
            self._end(batch)
            raise
        self._stored.put(_CURRENT, batch)
        self._client.answered_at = time.monotonic()

    def collect(
        self, questions_of: Callable[[str], Iterable[Question]]
    ) -> dict[str, ModelUnavailable]:
        """Keeps the answers if the batch has ended, and returns the faults by source's digest."""
        client = self._client
        if (batch := self._stored.get(_CURRENT)) is None:
            return {}
        if not batch.id:
            if not (
                found := transports.call(
                    "find_batch", client.endpoint, batch.made, len(batch.asked)
                )
            ):
                self._end(batch)
                return {}
            batch.id = found
            self._stored.put(_CURRENT, batch)
        results = transports.call("batch_results", client.endpoint, batch.id)
        client.answered_at = time.monotonic()
        if results is None:
            return {}
        digests = {sent.digest for sent in batch.asked.values()}
        questions = {client.key(x.prompt, x.shape): x for d in digests for x in questions_of(d)}
        faults: dict[str, ModelUnavailable] = {}
        for key, sent in batch.asked.items():
            result = results.get(key) or Interrupted("Claude left it out of a batch.")
            if isinstance(result, Reply):
                client.record_cost(sent.entry, result, price_share=PRICE_SHARE)
                fault = self._keep(key, result, questions.get(key))
            else:
                fault = result
            if fault:
                faults[sent.digest] = fault
        self._end(batch)
        return faults

    def _reserved(
        self, questions: Iterable[tuple[str, Question]]
    ) -> tuple[_Batch, dict[str, Request]]:
        client = self._client
        batch, requests = _Batch({}, time.time()), dict[str, Request]()
        dollars, room = client.ledger.left() * CAP_SHARE, MOST_BYTES
        for digest, question in questions:
            prompt = question.prompt
            if (key := client.key(prompt, question.shape)) in requests:
                continue
            request = client.request(prompt, question.shape)
            most = client.most_dollars(request) * PRICE_SHARE
            dollars -= most
            room -= request.text_bytes + sum(len(x.data) * 4 // 3 for x in prompt.pictures)
            if requests and (dollars < 0 or room < 0 or len(requests) == MOST_REQUESTS):
                break
            try:
                entry = client.ledger.reserve(most, "read in a batch", prompt.source)
            except CapReached:
                if requests:
                    break
                raise
            batch.asked[key], requests[key] = _Sent(digest, entry), request
        return batch, requests

    def _keep(self, key: str, reply: Reply, question: Question | None) -> ModelUnavailable | None:
        client = self._client
        if question is None:  # Its source is away or has changed, but the answer is paid for.
            if reply.ending == "finished":
                with suppress(ValueError):
                    client.answers.put(key, json_in(reply.text))
            return None
        try:
            client.accept(key, reply, question.shape, question.check)
        except (Unanswered, Interrupted) as fault:
            if isinstance(fault, TooLong):
                client.too_long.put(key, True)
            return fault
        return None

    def _end(self, batch: _Batch) -> None:
        self._client.ledger.release(*(sent.entry for sent in batch.asked.values()))
        self._stored.delete(_CURRENT)
