"""Has a backlog of sources read through Message Batches, one step at a time, in the background."""

from collections.abc import Iterator

from wikitend.app.model_queue.waiting_sources import WaitingSource, WaitingSources
from wikitend.app.workspace import Workspace
from wikitend.editors.model import ModelEditor
from wikitend.errors import Refused, Unreadable
from wikitend.llm.batches import Batches, Question
from wikitend.llm.faults import AccountBlocked, Invalid, TooLong, Unanswered

MOST_FAILED_BATCHES = 2  # Then a source is read live, where its fault is put into words.


class BatchReading:
    """Sends the sources that the user wants read in batches, and collects the results."""

    def __init__(self, ws: Workspace, model: ModelEditor, sources: list[WaitingSource]) -> None:
        self._ws = ws
        self._model = model
        self._sources = {source.digest: source for source in sources}
        self._waiting = WaitingSources(ws.root)
        self._batches = Batches(model.client)

    def step(self) -> bool:
        """Collects the batch that is running, or sends the next. True if one is still running."""
        if not self._batches.running:
            try:
                self._batches.send(self._questions())
            except Unanswered:  # One request spoils a batch, and only live calls tell which.
                self._go_live(self._sent())
            return False
        faults = self._batches.collect(self._unanswered)
        if self._batches.running:
            return True
        for source in self._sent():
            fault = faults.get(source.digest)
            source.tries += fault is not None and not isinstance(fault, AccountBlocked)
            if isinstance(fault, Unanswered) and not isinstance(fault, TooLong | Invalid):
                source.parked, source.reason = True, str(fault)
            gave_up = source.tries >= MOST_FAILED_BATCHES
            source.batched = gave_up or not self._unanswered(source.digest)
        self._waiting.save(self._sent())
        for fault in faults.values():
            if isinstance(fault, AccountBlocked):
                raise fault
        return False

    def _sent(self) -> list[WaitingSource]:
        return [source for source in self._sources.values() if source.conventions is not None]

    def _questions(self) -> Iterator[tuple[str, Question]]:
        """Reads each source only when the batch has room for it."""
        conventions = self._ws.gate.reading_conventions()
        for source in self._sources.values():
            if source.conventions is None:
                source.conventions = conventions
                self._waiting.save([source])
            if not (questions := self._unanswered(source.digest)):
                self._go_live([source])
            yield from ((source.digest, question) for question in questions)

    def _go_live(self, sources: list[WaitingSource]) -> None:
        for source in sources:
            source.batched = True
        self._waiting.save(sources)

    def _unanswered(self, digest: str) -> list[Question]:
        """Returns what reading a source would still ask: nothing, if it has changed or gone."""
        if (source := self._sources.get(digest)) is None:
            return []
        try:
            document = self._ws.catalog.document(source.path)
            reader = self._model.for_one_source(source.conventions).reader(document)
        except (Unreadable, Refused):
            return []
        return reader.unanswered() if document.digest == digest else []
