"""Editors read sources and return data. They never write pages."""

from typing import Protocol

from wikitend.model.claim import Reading
from wikitend.model.docket import Docket, Rulings
from wikitend.model.document import Document


class Editor(Protocol):
    name: str
    # True for a model: it is asked about names and overviews, and sees nothing private.
    is_model: bool

    def read(self, document: Document, steer: str = "") -> Reading: ...

    def reconcile(self, docket: Docket) -> Rulings: ...
