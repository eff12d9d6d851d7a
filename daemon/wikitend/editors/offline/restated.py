"""Memories are mostly settings: a thing's name, place or owner. A second value is a conflict."""

import re

from wikitend.model.block import words
from wikitend.model.claim import Statement, Verdict
from wikitend.model.terms import terms_in

LONGEST_VALUE = 5  # Words.
_FILLER = re.compile(r"\b(?:now|actually|currently|still|really|always),? ", re.IGNORECASE)
_BE = r"(?:is|are|was|has been|will be)"
_SETTING = re.compile(
    rf"""(?P<subject>.+?)\s
    (?: (?:{_BE}\ (?:called|named|renamed(?:\ to)?))
      | (?P<verb>(?:lives?|resides?|runs?|listens?|works?|reports?|defaults?)\ (?:in|on|at|to)
          | {_BE}\ (?:based|located|hosted|stored|kept|owned|led|managed|due|scheduled|set)
            \ (?:in|on|at|by|to|for))
      | (?P<be>{_BE}(?:\ (?:in|on|at))?)
    )\s(?P<value>.+?)[.!]?""",
    re.VERBOSE | re.IGNORECASE,
)
# "The cat is black" and "the cat is old" both hold. "The default colour" has one value.
_ONE_VALUE = re.compile(
    r"\b(?:name|default|favou?rite|preferred|main|primary|current|owner|deadline|address)\b", re.I
)
_NAME_OR_CODE = re.compile(r"[A-Z]|\S*(?:\d|\w[_./@:]\w)")


def restated(new: Statement, old: Statement) -> Verdict | None:
    a, b = (_SETTING.fullmatch(_FILLER.sub("", said.claim.text)) for said in (new, old))
    if not a or not b or not (frame := _frame(a))[0] or frame != _frame(b):
        return None
    values = a["value"], b["value"]
    first, second = ({words(word).lower() for word in value.split()} for value in values)
    if max(len(first), len(second)) > LONGEST_VALUE or first <= second or second <= first:
        return None
    if "not" in first | second:
        return None
    if a["be"] and not (_ONE_VALUE.search(a["subject"]) or all(map(_NAME_OR_CODE.match, values))):
        return None
    return Verdict(new.address, "conflicts with", old.address, " or ".join(values))


def _frame(setting: re.Match[str]) -> tuple[list[str], list[str]]:
    subject = [term for term in terms_in(setting["subject"]) if term != "my"]
    return subject, terms_in(setting["verb"] or "")
