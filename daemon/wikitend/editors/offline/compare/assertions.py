"""Reads a sentence as assertions about one thing: an attribute, and the value that it is given.

The attribute is all the other words of the value's clause. `words.toml` says which words mean the
same, and which add nothing.
"""

import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from wikitend.core.caches import cached
from wikitend.text.amounts import COUNT, DATE, Amount, amounts_in
from wikitend.text.terms import terms_in

Terms = frozenset[str]
PERSON, PLACE, TRUTH = "person", "place", "truth"  # Dimensions, beside those of amounts.


@cached(16384)
def terms_of(text: str) -> Terms:
    return frozenset(terms_in(text))


def any_of(pattern: str, flags: re.RegexFlag = re.IGNORECASE) -> re.Pattern[str]:
    """Compiles a pattern of `words.toml`, to match whole words."""
    return re.compile(rf"(?<![a-zа-я])(?:{pattern})(?![a-zа-я])".replace("\n", ""), flags)


WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
KINDS_OF_THING = terms_of(WORDS["kinds_of_thing"])
NAME = re.compile(r"(?!CEO )\b[A-ZÀ-ÞА-Я][\w.-]*(?: (?:de |van |von )?[A-ZÀ-ÞА-Я][\w-]*)*")
NEGATION = re.compile(r"\b(?:not|no(?: longer)?|never|cannot)\b(?! only)|n['’]t\b", re.IGNORECASE)
CHANGED = re.compile(r"\b(?:now|no longer|any ?more)\b|现已|теперь", re.IGNORECASE)

_FILLERS = terms_of(WORDS["fillers"])
_UNSPACED_FILLERS = re.compile(WORDS["unspaced_fillers"])
_OPPOSITES = {
    denied: min(terms_of(word))
    for word, denials in WORDS["opposites"].items()
    for denied in terms_of(denials)
}
_SORTS: dict[str, str] = {
    name: sort for sort, listed in WORDS["attributes"].items() for name in listed
}
_LISTED = any_of("|".join(f"(?P<{n}>{WORDS['attributes'][s][n]})" for n, s in _SORTS.items()))
# The same without groups and for text in lower case, which is searched five times as fast.
_ANY_LISTED = any_of(
    "|".join(WORDS["attributes"][s][n] for n, s in _SORTS.items()).lower(), re.NOFLAG
)
_LISTED_AS = re.compile("@[a-z_]+")
_IMPLIED = {"length": ("height", "length"), "area": ("area",), "power": ("capacity",)}

_PAST_FORMS = WORDS["past"].replace("\n", "")
_KIND = "|".join(WORDS["kinds_of_thing"].split())
# A word that stands for the name, or before it: "The tower is", "the genus Morwen".
_FOR_THE_NAME = re.compile(rf"^([Tt]he (?:[A-Z]\w+ )*)(?:{_KIND})(?! of)\b")
_BEFORE_THE_NAME = re.compile(rf"\b(?i:{_KIND}) (?=[A-ZА-Я])")
_SUBJECT = re.compile(
    r"(?:The )?(?:[a-z ]+ of (?:the )?)?((?:[\w'’.-]+ ){1,4}?)"
    rf"(?:is|are|has|have|does|can|cannot|\w+n['’]t|[a-z]+ed|[a-z]+s|{_PAST_FORMS}) "
)
# What only describes the subject: "X is a small firm based in Y" says that X is based in Y.
_DESCRIPTION = re.compile(
    r"(?:,| is| was) an? (?:(?!of |for |in |to |by )[\w-]+ ){1,5}?"
    r"(?:(with (?=\d|an? ))|that |which |(?=(?:\w+ed|born|built|written) (?:in|by|on) ))"
)
_ASIDE = re.compile(r" ?\([^()]*\)|(?<!\d), (?:which |who |an? |\w+ed |built |born )([^,]*),")
_CLAUSE_END = re.compile(
    r",? (?:and|but) (?![A-Z\0]|raised)|; |[，；]|(?P<comma>, (?!in |at |on |for |per ))"
)
_NARROWING = (
    "in|into|at|on|near|above|with|without|per|under|during|when|for|since|until|as|against|than"
)
# Such a phrase sets the scene, and picks no other height or opening: "across the fjord".
_SETTING = re.compile(
    r"(?:according|across|after|along|before|between|by|following|from|over|through|to|"
    r"with(?= \d| an? @)) "
)
_PHRASE = re.compile(rf",? (?=(?:{_NARROWING}) |{_SETTING.pattern})")
_OPENING = re.compile(rf"(?:{_NARROWING}|\w+ed|\w+ing|born|built) |{_SETTING.pattern}", re.I)
_PAST = re.compile(rf"(?<! an )(?<! a )\b(?:{_PAST_FORMS}|\w\w+[^e\W]ed)\b")
_PASSIVE = re.compile(
    r"\b(?:is|are|be)(?: not| \w+ly)? (?:\w+ed|sold|made)\b|\b(?:based|headquartered)\b"
)


class Value(NamedTuple):
    dimension: str
    meaning: Amount | Terms | bool
    start: int = 0
    end: int = 0


class Assertion(NamedTuple):
    attribute: Terms  # A listed attribute is one term, which begins with @.
    value: Value
    written: str  # The value, as the sentence has it.
    sentence: str
    when: Amount | None  # The date that the sentence opens with.
    is_past: bool  # It tells of something that happened, and may happen again.

    @property
    def name(self) -> str:
        """The attribute's name, if it is a listed one with no word beside it."""
        return _name_of(self.attribute)

    @property
    def sort(self) -> str:
        """Whether that happens `once` or `anew`, or is `fixed` or `changing`."""
        sort = _SORTS.get(self.name, "")
        is_event = self.value.dimension in (DATE, PERSON, PLACE)
        return "" if sort in ("once", "anew") and not is_event else sort


def subject_in(sentence: str) -> str:
    """Gives the words before a sentence's verb, if they are few."""
    return found[1].strip() if (found := _SUBJECT.match(sentence)) else ""


def has_listed(text: str) -> bool:
    return bool(_ANY_LISTED.search(text.lower()))


def content_terms(text: str, thing: Terms = frozenset()) -> Terms:
    """Gives the terms that tell of the thing, the same for each wording of a listed attribute."""
    listed: Terms = frozenset()
    if has_listed(text):
        listed = frozenset(f"@{found.lastgroup}" for found in _LISTED.finditer(text))
        text = _LISTED.sub(" ", text)
    rest = terms_of(text if text.isascii() else _UNSPACED_FILLERS.sub(" ", text))
    return listed | rest - thing - _FILLERS


@cached(4096)
def assertions_in(sentence: str, thing: Terms) -> list[Assertion]:
    text = re.sub(r" an? ([A-Z][\w ]*)-based .*", r" based in \1", sentence.rstrip(".。! "))
    when = next((a for a in amounts_in(text)[:1] if a.dimension == DATE), None)
    if when and text[: when.start].lower() in ("", "in ", "on ", "as of "):
        text = text[when.end :].lstrip(", ，")
    else:
        when = None
    if not thing <= terms_of(text):
        text = _FOR_THE_NAME.sub(r"\1", text)
    text = _BEFORE_THE_NAME.sub("", text)
    found = []
    for clause in _clauses(_DESCRIPTION.sub(lambda cut: " has " if cut[1] else " ", text), thing):
        is_past = bool(_PAST.search(_PASSIVE.sub("", clause)))
        found += [
            Assertion(attribute, value, clause[value.start : value.end], sentence, when, is_past)
            for attribute, value in _read(clause, thing)
        ]
    return found


def _clauses(text: str, thing: Terms) -> list[str]:
    """Gives the main clause and, if the thing is its subject, the others that tell of that."""
    others = [
        aside[0].strip(", ()")
        for aside in _ASIDE.finditer(text)
        if not content_terms(text[: aside.start()], thing)
    ]
    text, opening = _ASIDE.sub("", text), ""
    clauses: list[str] = []
    start = 0
    for end in _CLAUSE_END.finditer(_blanked(text, amounts_in(text))):
        clause, start = text[start : end.start()], end.end()
        if end["comma"] and not (clauses or opening) and _OPENING.match(clause):
            opening = clause[0].lower() + clause[1:]
            continue
        clauses.append(clause)
        if end["comma"]:  # What follows may be about anything before it.
            start = len(text)
            break
    main, *later = (*clauses, text[start:])
    if thing & terms_of(text) and not thing & terms_of(main):
        return []  # The main clause is about something else, or was not found.
    if _LISTED.search(opening):  # "Founded in 1998,". Any other opening limits what follows.
        others.append(opening)
    elif opening:
        main, *later = (f"{clause} {opening}" for clause in (main, *later) if clause or not later)
    subject = main[: found.end(1)] if (found := _SUBJECT.match(f"{main} ")) else main
    return [main] if content_terms(subject, thing) else [main, *others, *later]


def _blanked(text: str, spans: list[Amount] | list[Value]) -> str:
    for span in spans:
        text = text[: span.start].ljust(span.end, "\0") + text[span.end :]
    return text


def _read(clause: str, thing: Terms) -> Iterator[tuple[Terms, Value]]:
    """Takes each amount or name as a value. With no amount, the clause's truth is one too."""
    amounts, is_denied = amounts_in(clause), bool(NEGATION.search(clause))
    if not amounts and {*(stated := terms_in(CHANGED.sub("", NEGATION.sub("", clause))))} - thing:
        in_order = " ".join(_OPPOSITES.get(term, term) for term in stated)
        yield frozenset({in_order}), Value(TRUTH, is_denied == any(map(_OPPOSITES.get, stated)))
    if is_denied:
        return
    names = list(_names(_blanked(clause, amounts), thing))
    for value in (*(Value(a.dimension, a, a.start, a.end) for a in amounts), *names):
        attribute = _attribute(clause, value, names, thing)
        if value in names:
            is_alone = [name.dimension for name in names].count(value.dimension) == 1
            if is_alone and _name_of(attribute) in WORDS[value.dimension]:
                yield attribute, value
        elif value.dimension != COUNT or not re.search(r"\b[A-Z]\w+ $", clause[: value.start]):
            implied = (frozenset({f"@{name}"}) for name in _IMPLIED.get(value.dimension, ()))
            yield from ((each, value) for each in ([attribute] if attribute else implied))


def _names(clause: str, thing: Terms) -> Iterator[Value]:
    """Finds each name that stands where a place or the doer of a deed would."""
    for name in NAME.finditer(clause):
        terms, before = terms_of(name[0]), clause[: name.start()]
        is_listed = _LISTED.search(name[0]) or _LISTED.match(clause, name.start())
        if not terms or terms & thing or is_listed:
            continue
        if before.endswith((" in ", " in the ")):
            yield Value(PLACE, terms, *name.span())
        elif before.endswith((" by ", " is ", " was ", " CEO ")) or (
            not before and thing & terms_of(_PHRASE.split(clause)[0])
        ):
            yield Value(PERSON, terms, *name.span())


def _attribute(clause: str, value: Value, names: list[Value], thing: Terms) -> Terms:
    """Gives the words that say what a value is. Phrases that cannot narrow that are left out."""
    marked = _blanked(clause, [value])
    # Who did it makes a founding or a launch no other one.
    doer = next((n for n in names if not n.start and value.dimension in (DATE, PLACE)), None)
    plain = _LISTED.sub(lambda found: f"@{found.lastgroup} ", marked[doer.end if doer else 0 :])
    core: set[str] = set()
    beside = []
    for at, phrase in enumerate(_PHRASE.split(plain)):
        told = {*_LISTED_AS.findall(phrase)}
        rest = content_terms(_LISTED_AS.sub(" ", phrase), thing)
        if at and thing & terms_of(phrase) and not (told or clause.startswith("There ")):
            core.add("in it")  # "A museum opened in Velt" is not Velt's opening.
        if not at or "\0" in phrase or not rest:
            core |= told | rest
        else:
            beside.append((phrase, told | rest))
    sort = _SORTS.get(_name_of(frozenset(core)))
    for phrase, terms in () if sort == "once" else beside:
        if not (sort in ("anew", "fixed") and _SETTING.match(f"{phrase} ")):
            core |= terms
    if not sort:  # "Rose by 5%" is not "rose to 40%".
        core |= {f"{word} …" for word in re.findall(r"\b(by|to|from|every) +\0", plain)}
    return frozenset(core)


def _name_of(attribute: Terms) -> str:
    return min(attribute)[1:] if len(attribute) == 1 and min(attribute).startswith("@") else ""
