"""Judges two statements by rule."""

from wikitend.model.claim import Statement, Verdict
from wikitend.model.terms import terms_in


def compare(new: Statement, old: Statement) -> Verdict | None:
    if new.claim.text == old.claim.text and terms_in(new.claim.topic) == terms_in(old.claim.topic):
        return Verdict(new.address, "repeats", old.address)
    return None
